"""Axes with the room around them, and the text that every plot has: title, labels and caption.

Every style is set on the artist itself, so that nothing of the user's other figures changes.
"""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from bateia.drawing.colours import INK, RULE, SOFT
from bateia.errors import InputError
from bateia.text import Message
from bateia.text.labels import short_labels
from bateia.text.screens import printable

# A dollar sign in a user's text is no formula.
AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}

# A slide is 16 to 9, and as a PNG it is 1920 by 1080 pixels.
_WIDTH, _HEIGHT, _DPI = 12.0, 6.75, 160
_FIGURE: dict[str, Any] = {"figsize": (_WIDTH, _HEIGHT), "facecolor": "white"}
_MARGINS = {"w_pad": 0.2, "h_pad": 0.15}
_POINTS_AN_INCH = 72
_FONT, _LEAST_FONT = 13.0, 7.0
# The mean width of a letter, the height of a line, and the part of a slide's height that its
# axes take. They are estimates, on the safe side.
_LETTER, _LINE, _AXES_SHARE = 0.58, 1.25, 0.68


class Slide:
    """Axes to draw on. `width` and `height` are the room for them and their text, in points."""

    def __init__(self, ax: Axes) -> None:
        self.ax = ax
        box, place = ax.figure.bbox, ax.get_subplotspec()
        across, down = ax.get_position().size
        if place:
            rows, columns = place.get_gridspec().get_geometry()
            across, down = len(place.colspan) / columns, len(place.rowspan) / rows
        self.width = float(across * box.width / ax.figure.dpi * _POINTS_AN_INCH)
        self.height = float(down * box.height / ax.figure.dpi * _POINTS_AN_INCH)
        self.scale = min(1, self.width / _WIDTH / _POINTS_AN_INCH)
        self.font = max(_LEAST_FONT, _FONT * self.scale**0.6)
        ax.set_facecolor("white")
        ax.set_axisbelow(True)
        ax.grid(False)
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["left", "bottom"]].set_color(RULE)
        ax.tick_params(length=0, pad=6, labelcolor=INK, labelsize=self.font)

    def fitted(self, text: object, share: float, lines: int = 1, font: float = 0) -> str:
        """Wrap text to a share of the width, shortened if it would pass so many lines."""
        return self.all_fitted([text], share, lines, font)[0]

    def all_fitted(
        self, texts: Iterable[object], share: float, lines: int, font: float
    ) -> list[str]:
        """Wrap labels that are read together, and keep the words in which they differ."""
        return wrapped(texts, self.letters(share, font), lines)

    def letters(self, share: float, font: float = 0) -> int:
        """Say how many letters fit in a share of the width."""
        return max(4, int(share * self.width / (_LETTER * (font or self.font))))

    def row_text(self, rows: float) -> tuple[float, int]:
        """Give the font, and the lines of it, that each of so many rows has room for."""
        room = _AXES_SHARE * self.height / rows
        font = min(self.font, room / 1.1)
        return font, max(1, min(5, int(room / (_LINE * font))))

    def title(self, text: str, share: float = 0.6) -> None:
        """Write the title. `share` is that of the width which the axes are sure to have."""
        font = 1.4 * self.font
        self.ax.set_title(
            self.fitted(text, 0.9 * share, 3, font),
            loc="center",  # which is where `get_title` looks
            x=0,
            ha="left",
            pad=self.font,
            fontsize=font,
            fontweight="bold",
            color=INK,
            **AS_TEXT,
        )

    def axis_titles(self, x: str, y: str) -> None:
        """Say what each axis measures."""
        font = self.font if max(len(x), len(y)) < self.letters(0.4) else 0.85 * self.font
        style = {"fontsize": font, "color": SOFT, "labelpad": 0.6 * font, **AS_TEXT}
        upright = _AXES_SHARE * self.height / self.width
        self.ax.set_xlabel(self.fitted(x, 0.6, 3, font), **style)
        self.ax.set_ylabel(self.fitted(y, 1.1 * upright, 3, font), **style)

    def ticks(self, axis: Axis, ticks: Sequence[tuple[float, str]], font: float = 0) -> None:
        """Put these texts, and no others, along an axis."""
        places, texts = [at for at, _ in ticks], [text for _, text in ticks]
        axis.set_ticks(places, texts, fontsize=font or self.font, **AS_TEXT)
        axis.set_ticks([], minor=True)

    def write(self, x: float, y: float, text: str, shift: float = 0, **style: Any) -> None:
        """Write at a point of the data, or `shift` points to its right."""
        style = {"fontsize": self.font, "color": INK, "va": "center", **AS_TEXT, **style}
        self.ax.annotate(text, (x, y), (shift, 0), textcoords="offset points", **style)

    def legend(self, entries: Sequence[tuple[Artist, str]], font: float = 0) -> None:
        """List the entries to the right of the axes."""
        handles = [handle for handle, _ in entries]
        legend = self.ax.legend(
            handles,
            ["-"] * len(entries),
            loc="upper left",
            bbox_to_anchor=(1.02, 1),
            borderaxespad=0,
            borderpad=0,
            frameon=False,
            fontsize=font or self.font,
            labelcolor=INK,
            handlelength=1.2,
            labelspacing=0.7 if len(entries) <= 12 else 0.25,
        )
        # Set afterwards, since a legend drops a label that starts with an underscore.
        for label, (_, text) in zip(legend.get_texts(), entries, strict=True):
            label.set(text=text, **AS_TEXT)

    def caption(self, how: str, notes: Sequence[str]) -> None:
        """Say what was sampled or left out and, where there is room, how to read the plot."""
        said = " ".join(filter(None, [how if self.scale > 0.6 else "", *notes]))
        font = 0.8 * self.font
        self.ax.annotate(
            self.fitted(said, 1, 20, font),
            (0, 0),
            (0, -font),
            xycoords=partial(_with_labels, self.ax),
            textcoords="offset points",
            va="top",
            fontsize=font,
            color=SOFT,
            annotation_clip=False,
            **AS_TEXT,
        )


Painter = Callable[[Slide], None]


def drawn(paint: Painter, ax: object) -> Axes:
    """Paint on the axes given, or else on a new figure of pyplot's, which a notebook shows."""
    if ax is None:
        from matplotlib import pyplot

        ax = _axes_of(pyplot.figure(**_FIGURE))
    if not isinstance(ax, Axes):
        raise InputError(Message("plot.not_axes", kind=type(ax).__name__))
    paint(Slide(ax))
    return ax


def write_image(paint: Painter, path: Path, image_format: str) -> None:
    """Paint a slide into a file. This needs no display, and leaves pyplot alone."""
    figure = Figure(**_FIGURE)
    paint(Slide(_axes_of(figure)))
    figure.savefig(path, format=image_format, dpi=_DPI)


def wrapped(texts: Iterable[object], letters: int, lines: int) -> list[str]:
    """Break each text into at most so many lines of so many letters, with nothing unprintable."""
    wholes = [" ".join(printable(str(text)).split()) for text in texts]
    done: dict[str, list[str]] = {}
    # Wrapping wastes the ends of lines, so a text may have to be shorter than the room.
    for most in range(letters * lines, letters - 1, -1):
        for whole, form in short_labels(wholes, most).items():
            parts = textwrap.wrap(form, letters, break_on_hyphens=False)
            if len(parts) <= lines and parts not in done.values():
                done.setdefault(whole, parts)
        if len(done) == len(set(wholes)):
            break
    return ["\n".join(done.get(whole, [whole[:letters]])) for whole in wholes]


def _axes_of(figure: Figure) -> Axes:
    figure.set_layout_engine("constrained", **_MARGINS)
    return figure.add_subplot()


def _with_labels(ax: Axes, renderer: RendererBase) -> Bbox:
    """The box around the axes, their ticks and their titles."""
    boxes = (axis.get_tightbbox(renderer) for axis in (ax.xaxis, ax.yaxis))
    return Bbox.union([ax.bbox, *(box for box in boxes if box is not None)])
