"""A chart that the page also shows, painted on axes whose coordinates are the user's own values."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from scipy.interpolate import make_interp_spline

from bateia.drawing.chart import Axis, Mark, Pin, Plot
from bateia.drawing.colours import GRID, INK, STYLES
from bateia.plots.slide import Slide, wrapped
from bateia.runtime.arrays import Floats

GUIDE: dict[str, Any] = {"color": INK, "gapcolor": "white", "linewidth": 1.3, "dashes": (5, 4)}

_SCALE_STEPS = 512
_TICK_LETTERS = 24


def paint_chart(slide: Slide, chart: Plot) -> None:
    """Paint the axes, marks and pins. A chart with a height has rows, and no grid across."""
    ax, x, y = slide.ax, chart.x, chart.y
    dots = sum(len(mark.xs) for mark in chart.marks if mark.shape == "dots")
    for mark in chart.marks:
        _paint_mark(slide, mark._replace(xs=x.values(mark.xs), ys=y.values(mark.ys)), dots)
    for axis, own, set_scale in (x, ax.xaxis, ax.set_xscale), (y, ax.yaxis, ax.set_yscale):
        if functions := _uneven_scale(axis):
            set_scale("function", functions=functions)
        texts = [(at, wrapped([text], _TICK_LETTERS, 1)[0]) for at, text in axis.ticks]
        slide.ticks(own, [(float(axis.values([at])[0]), text) for at, text in texts])
    ax.set_xlim(*x.values([x.start, x.end]))
    ax.set_ylim(*y.values([y.start, y.end]))
    ax.grid(True, axis="x" if chart.height else "both", color=GRID, linewidth=1)
    slide.axis_titles(x.title, y.title)
    for pin in chart.pins:
        _paint_pin(slide, chart, pin)


def swatch(style: str, marker: str = "o", size: float = 9) -> Line2D:
    """Make a legend's sign for a style."""
    return Line2D([], [], color=STYLES[style][0], marker=marker, markersize=size, linestyle="")


def _colours(style: str) -> tuple[str, str]:
    return next((STYLES[word] for word in style.split() if word in STYLES), STYLES["lead"])


def _paint_mark(slide: Slide, mark: Mark, dots: int) -> None:
    """Paint one mark. The more `dots` a chart has, the smaller each is."""
    ax, (colour, _) = slide.ax, _colours(mark.style)
    if mark.shape == "dots":
        area = np.clip(900 / dots**0.55, 10, 80) * slide.scale
        alpha = 0.8 if dots > 50 else 1
        ax.scatter(mark.xs, mark.ys, area, color=colour, alpha=alpha, linewidths=0, zorder=2)
    elif mark.shape == "area":
        ax.fill(mark.xs, mark.ys, color=colour, linewidth=0)
    else:
        style = GUIDE if mark.style == "guide" else {"color": colour, "linewidth": 2}
        ax.plot(mark.xs, mark.ys, **style)


def _paint_pin(slide: Slide, chart: Plot, pin: Pin) -> None:
    x, y = chart.x.value_at(pin.left / 100), chart.y.value_at(pin.bottom / 100)
    colour, ink = _colours(pin.style)
    if pin.style == "ring":
        slide.ax.scatter([x], [y], 420 * slide.scale, facecolor="none", edgecolor=INK, linewidth=2)
        return
    font = slide.font if len(chart.pins) <= 12 else 0.7 * slide.font
    if "tiny" in pin.style:
        font = 0.65 * slide.row_text(len(chart.y.ticks))[0]
    badge = {"boxstyle": "circle,pad=0.25", "facecolor": colour, "edgecolor": "white"}
    slide.write(
        x,
        y,
        pin.text,
        ha="center",
        va="center_baseline",
        bbox=badge,
        color=ink,
        fontsize=font,
        fontweight="bold",
        annotation_clip=False,
    )


def _uneven_scale(axis: Axis) -> tuple[Callable[[Floats], Floats], ...] | None:
    """Give the functions from values to places and back, unless the values are evenly spaced."""
    places = np.linspace(axis.start, axis.end, _SCALE_STEPS)
    values = axis.values(places)
    steps = np.diff(values)
    if np.allclose(steps, steps.mean(), rtol=1e-3, atol=0) or not (steps > 0).all():
        return None
    return make_interp_spline(values, places, k=1), make_interp_spline(places, values, k=1)
