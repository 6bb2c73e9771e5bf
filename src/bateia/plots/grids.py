"""A table of coloured cells, each with its figure."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import ListedColormap

from bateia.plots.slide import Slide

# Judgements: the share of the width that the rows' names take, the rows that have room for two
# lines each, and the smallest part of the usual font that a column's name may have.
_NAMES_SHARE, _FEW, _SMALLEST = 0.27, 12, 0.7


class Tile(NamedTuple):
    """A cell's text, and its colour with the ink that reads on it."""

    text: str
    colours: tuple[str, str]


def paint_grid(
    slide: Slide,
    tiles: Sequence[Sequence[Tile]],
    rows: Sequence[str],
    columns: Sequence[str],
    share: float = 0.66,
) -> None:
    """Paint the tiles, by row and then by column. They take about this `share` of the width."""
    ax, each = slide.ax, share / len(columns)
    colours = list(dict.fromkeys(tile.colours[0] for row in tiles for tile in row))
    codes = [[colours.index(tile.colours[0]) for tile in row] for row in tiles]
    edges = (np.arange(len(names) + 1) - 0.5 for names in (columns, rows))
    limits: dict[str, Any] = {"vmin": -0.5, "vmax": len(colours) - 0.5}
    palette = ListedColormap(colours)
    ax.pcolormesh(*edges, codes, cmap=palette, edgecolors="white", linewidth=1, **limits)
    ax.set_ylim(len(rows) - 0.5, -0.5)
    ax.spines[:].set_visible(False)

    _name_rows(slide, rows)
    _name_columns(slide, columns, each)
    font, lines = slide.row_text(1.2 * len(rows))
    for y, row in enumerate(tiles):
        for x, (text, (_, ink)) in enumerate(row):
            fits = len(text) <= slide.letters(each, font)
            size, most = (font, 1) if fits else (0.75 * font, lines + (len(rows) <= _FEW))
            if text:
                text = slide.fitted(text, each, most, size)
                slide.write(x, y, text, ha="center", color=ink, fontsize=size)


def _name_rows(slide: Slide, names: Sequence[str]) -> None:
    font, lines = slide.row_text(1.2 * len(names))
    if lines == 1 and max(map(len, names)) > slide.letters(_NAMES_SHARE, font):
        is_few = len(names) <= _FEW
        font, lines = (slide.row_text(2.5 * len(names))[0], 2) if is_few else (0.75 * font, 1)
    texts = slide.all_fitted(names, _NAMES_SHARE, lines, font)
    slide.ticks(slide.ax.yaxis, list(enumerate(texts)), font)


def _name_columns(slide: Slide, names: Sequence[str], share: float) -> None:
    """Write names level, in a font that breaks no word, or else at a slant."""
    longest = max(len(word) for name in names for word in [*name.split(), "-"])
    size = min(0.9, slide.letters(share) / (longest + 1))
    is_level = size >= _SMALLEST
    font = slide.font * (size if is_level else 0.85)
    texts = slide.all_fitted(names, *((share, 6) if is_level else (0.18, 2)), font)
    slide.ticks(slide.ax.xaxis, list(enumerate(texts)), font)
    for label in () if is_level else slide.ax.get_xticklabels():
        label.set(rotation=35, ha="right", rotation_mode="anchor")
