"""Numbers, bars and histograms that fit in a table cell."""

import re
from collections.abc import Sequence

from bateia.text.labels import short_labels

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


def shortened(values: Sequence[str], width: int) -> str:
    """List as much of these values as fits the width."""
    text = ", ".join(short_labels(values, width * 2 // 3).values())
    return text if len(text) <= width else text[: width - 1].rstrip("…") + "…"


def fitted_cells(cells: Sequence[str], width: int) -> list[str]:
    """Shorten cells so that different ones still differ. A closing figure in brackets is kept."""
    if max(map(len, cells)) <= width:
        return list(cells)
    tails = ["".join(re.findall(r" \([-\d.,]{1,6}\)$", cell)) for cell in cells]
    texts = list(map(str.removesuffix, cells, tails))
    forms = short_labels(texts, width - max(map(len, tails)))
    return [forms[text] + tail for text, tail in zip(texts, tails, strict=True)]
