"""Numbers, bars and histograms that fit in a table cell."""

import math
from collections.abc import Iterable, Sequence

_HEIGHTS = "▁▂▃▄▅▆▇█"


def figure(value: object) -> str:
    """Three or so significant digits, but never fewer than the whole part has."""
    if not isinstance(value, int | float):
        return "" if value is None else str(value)
    size = abs(value)
    if size and not 1e-4 <= size < 1e15:
        return f"{value:.3g}"
    decimals = 0 if value == round(value) else max(0, 2 - math.floor(math.log10(size)))
    return f"{value:,.{decimals}f}"


def percent(share: float) -> str:
    return (
        f"{share:.0%}"
        if share >= 0.1 or not share
        else f"{share:.1%}"
        if share >= 0.001
        else f"{share:.3%}"
    )


def bar(share: float, width: int = 16) -> str:
    return "█" * round(min(max(share, 0), 1) * width)


def histogram(counts: Sequence[int]) -> str:
    """An empty bin is a space, and any other is at least the lowest block."""
    top = max(counts, default=0)
    return "".join(
        _HEIGHTS[(len(_HEIGHTS) * count - 1) // top] if count else " " for count in counts
    )


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def listed(items: Iterable[object]) -> str:
    return " + ".join(map(str, items))
