"""Long names, made short enough for a label."""


def clip(text: object, letters: int = 80) -> str:
    """Names often differ only in their last letters, so a long one loses its middle."""
    whole, tail = str(text), letters // 4
    return whole if len(whole) <= letters else f"{whole[: letters - tail - 1]}…{whole[-tail:]}"
