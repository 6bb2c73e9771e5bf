"""A table of coloured cells, each with its figure."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.colors import ListedColormap

from bateia.plots.slide import Slide

# The share of the width that the rows' names take.
_NAMES_SHARE = 0.27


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
    limits = {"vmin": -0.5, "vmax": len(colours) - 0.5}
    palette = ListedColormap(colours)
    ax.pcolormesh(*edges, codes, cmap=palette, edgecolors="white", linewidth=1, **limits)
    ax.set_ylim(len(rows) - 0.5, -0.5)
    ax.spines[:].set_visible(False)

    font, lines = slide.row_text(1.2 * len(rows))
    if lines == 1 and len(rows) <= 12 and max(map(len, rows)) > slide.letters(_NAMES_SHARE, font):
        font, lines = slide.row_text(2.5 * len(rows))[0], 2
    slide.ticks(ax.yaxis, _placed(slide, rows, _NAMES_SHARE, lines, font), font)
    small = _font_for_words(slide, columns, each)
    slide.ticks(ax.xaxis, _placed(slide, columns, each, 5, small), small)

    font, lines = slide.row_text(1.2 * len(rows))
    for y, row in enumerate(tiles):
        for x, (text, (_, ink)) in enumerate(row):
            fits = len(text) <= slide.letters(each, font)
            size, most = (font, 1) if fits else (0.75 * font, lines + (len(rows) <= 12))
            if text:
                text = slide.fitted(text, each, most, size)
                slide.write(x, y, text, ha="center", color=ink, fontsize=size)


def _placed(
    slide: Slide, names: Sequence[str], share: float, lines: int, font: float
) -> list[tuple[float, str]]:
    return [(at, slide.fitted(name, share, lines, font)) for at, name in enumerate(names)]


def _font_for_words(slide: Slide, names: Sequence[str], share: float) -> float:
    """Choose a font in which the longest word need not be broken, if that can still be read."""
    longest = max(len(word) for name in names for word in [*name.split(), "-"])
    return slide.font * min(0.9, max(0.68, slide.letters(share) / (longest + 1)))
