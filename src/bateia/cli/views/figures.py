"""Numbers, bars and histograms that fit in a table cell."""

import re
from collections.abc import Iterable, Sequence

from bateia.text.figures import items_text

_HEIGHTS = "▁▂▃▄▅▆▇█"


def bar(share: float, width: int = 16) -> str:
    """Draw a share as a bar of up to `width` blocks."""
    return "█" * round(min(max(share, 0), 1) * width)


def histogram(counts: Sequence[int]) -> str:
    """Draw a block a bin. An empty bin is a space, and any other is at least the lowest block."""
    top = max(counts, default=0)
    return "".join(
        _HEIGHTS[(len(_HEIGHTS) * count - 1) // top] if count else " " for count in counts
    )


def shortened(text: str, width: int) -> str:
    """Cut text to this width with an ellipsis. A figure in brackets at its end is kept."""
    if len(text) <= width:
        return text
    tail = "".join(re.findall(r" \([-\d.,]{1,6}\)$", text))
    return text[: width - 1 - len(tail)] + "…" + tail


def listed(items: Iterable[object]) -> str:
    """Join items with plus signs."""
    return items_text(items)
