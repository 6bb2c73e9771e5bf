"""The steps of k-means, as a row of small maps."""

import textwrap
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from bateia.drawing.chart import Plot
from bateia.drawing.colours import INK, SOFT, STYLES, tint
from bateia.drawing.maps import main_map, small_map
from bateia.errors import InputError
from bateia.facts.kmeans_steps import StepFacts
from bateia.facts.pictures import Direction, Dots
from bateia.plots.charts import paint_chart
from bateia.plots.slide import AS_TEXT, Slide
from bateia.runtime.arrays import Floats
from bateia.text import Message, say

# Judgements: the most maps in a row, the size of the row in inches, and the letters that an inch
# of its caption holds.
_MOST_MAPS = 4
_MAP_WIDTH, _LEAST_WIDTH, _HEIGHT = 3.4, 6.0, 4.2
_FONT = 10.0
_LETTERS_AN_INCH = 12


def drawn_steps(facts: StepFacts, given: object) -> list[Axes]:
    """Paint the first iterations and the last, on the axes given or else on a new figure."""
    count = len(facts.iterations)
    axes = _new_row(facts, min(count, _MOST_MAPS)) if given is None else _checked(given)[:count]
    frame = _frame(facts)
    for ax, at in zip(axes, [*range(len(axes) - 1), count - 1], strict=True):
        _paint_iteration(Slide(ax), facts, at, frame)
    for ax in axes[1:]:
        ax.set_ylabel("")
    return axes


def _new_row(facts: StepFacts, maps: int) -> list[Axes]:
    from matplotlib import pyplot

    width = max(_LEAST_WIDTH, maps * _MAP_WIDTH)
    figure = pyplot.figure(figsize=(width, _HEIGHT), facecolor="white", layout="constrained")
    said = [say("kmeans_steps.plot_how")]
    if maps < len(facts.iterations):
        said.append(say("kmeans_steps.plot_skips", count=len(facts.iterations) - maps))
    found = facts.iterations[0].map
    said += [say("kmeans_steps.plot_flat")] * isinstance(found.axes[0], Direction)
    said += [say("map.nudged")] * found.is_nudged
    if (dots := len(found.dots.labels)) < len(facts.positions):
        said.append(say("map.sampled", dots=dots, rows=len(facts.positions)))
    caption = textwrap.fill(" ".join(said), int(width * _LETTERS_AN_INCH))
    figure.supxlabel(caption, x=0.01, ha="left", fontsize=_FONT, color=SOFT, **AS_TEXT)
    return [figure.add_subplot(1, maps, place + 1) for place in range(maps)]


def _checked(given: object) -> list[Axes]:
    axes = list(np.ravel(np.asarray(given, object)))
    if not axes or not all(isinstance(ax, Axes) for ax in axes):
        raise InputError(Message("plot.not_axes", kind=type(given).__name__))
    return axes


def _frame(facts: StepFacts) -> Plot:
    """Make a map whose axes hold every dot and every centre, for all the iterations to share."""
    found = facts.iterations[0].map
    points = np.vstack([found.dots.points, *(one.map.centres for one in facts.iterations)])
    return main_map(found._replace(dots=Dots(points, np.zeros(len(points), np.int32))))


def _paint_iteration(slide: Slide, facts: StepFacts, at: int, frame: Plot) -> None:
    """Paint the rows in their groups, the centres, and an arrow to where each goes next."""
    iteration, ax = facts.iterations[at], slide.ax
    slide.font, slide.scale = _FONT, max(slide.scale, 0.6)
    paint_chart(slide, replace(small_map(iteration.map.dots, frame), x=frame.x, y=frame.y))
    title = say("kmeans_steps.plot_title", number=at + 1, inertia=iteration.written_inertia)
    ax.set_title(title, x=0, ha="left", fontsize=1.1 * _FONT, fontweight="bold", color=INK)
    centres = _in_values(iteration.map.centres, frame)
    colours = [STYLES[tint(group)][0] for group in range(len(centres))]
    xs, ys = centres.T
    ax.scatter(xs, ys, 170, colours, marker="X", edgecolors=INK, linewidths=1, zorder=3)
    for later in facts.iterations[at + 1 : at + 2]:
        arrow = {"arrowstyle": "-|>", "color": INK, "shrinkA": 0, "shrinkB": 0}
        for start, end in zip(centres, _in_values(later.map.centres, frame), strict=True):
            if (start != end).any():
                ax.annotate("", tuple(end), tuple(start), arrowprops=arrow, zorder=4)


def _in_values(places: Floats, frame: Plot) -> Floats:
    return np.column_stack([frame.x.values(places[:, 0]), frame.y.values(places[:, 1])])
