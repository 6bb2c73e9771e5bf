"""Numbers as a reader wants them, in the current language."""

import math

from bateia.text import number


def figure(value: object) -> str:
    """Three or so significant digits, but never fewer than the whole part has."""
    if not isinstance(value, int | float):
        return "" if value is None else str(value)
    size = abs(value)
    if size and not 1e-4 <= size < 1e15:
        return number(value, ".3g")
    decimals = 0 if value == round(value) else max(0, 2 - math.floor(math.log10(size)))
    return number(value, f",.{decimals}f")


def percent(share: float) -> str:
    decimals = 0 if abs(share) >= 0.1 or not share else 1 if abs(share) >= 0.001 else 3
    return number(share, f".{decimals}%")
