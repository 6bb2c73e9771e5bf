"""The map of the groups, and its small copies with other groups."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from bateia.drawing.chart import Axis, Plot, plainly
from bateia.drawing.colours import tint
from bateia.facts.pictures import Direction, Dots, GroupMap
from bateia.runtime.arrays import Floats
from bateia.tables.inference.dates import as_date
from bateia.tables.preparing.features import NumericFeature
from bateia.text import say
from bateia.text.figures import figure, percent
from bateia.text.labels import ShortLabels, short_labels

AXIS_LETTERS = 26
"""A judgement of how long a name may be where an axis lists several."""


def main_map(found: GroupMap, short: ShortLabels | None = None) -> Plot:
    """Draw the dots, and each group's number at its centre unless another covers it."""
    listed = (name for one in found.axes if isinstance(one, Direction) for name, _ in one.columns)
    short = short or ShortLabels(listed, AXIS_LETTERS)
    title = ShortLabels((one.name for one in found.axes if not isinstance(one, Direction)), 80)
    axes = [
        _along(axis, along, short)
        if isinstance(axis, Direction)
        else _in_units(axis, along, title(axis.name))
        for axis, along in zip(found.axes, found.dots.points.T, strict=False)
    ]
    x, y, *_ = *axes, Axis(say("map.spread"), -1.2, 1.2)
    plot = _scatter(Plot(x, y), found.dots)
    for group, (left, bottom) in enumerate(found.centres):
        plot.pin_if_clear(left, bottom, figure(group), f"badge {tint(group)}")
    return plot


def small_map(dots: Dots, main: Plot) -> Plot:
    """Draw other dots on the main map's axes, without their titles."""
    x, y = (replace(axis, title="", ticks=()) for axis in (main.x, main.y))
    return _scatter(Plot(x, y), dots)


def _along(direction: Direction, along: Floats, short: ShortLabels) -> Axis:
    traits = [
        short(name)
        if rises is None
        else say("map.more" if rises else "map.less", column=short(name))
        for name, rises in direction.columns
    ]
    title = say("map.direction", traits=traits, share=percent(direction.share))
    return replace(Axis.over(title, along), ticks=())


def _scatter(plot: Plot, dots: Dots) -> Plot:
    points, labels = dots
    tints = np.array([tint(label) for label in labels])
    for style in dict.fromkeys(tints[np.argsort(labels)]):
        xs, ys = points[tints == style].T
        plot.dots(xs, ys, style)
    return plot


def _in_units(feature: NumericFeature, along: Floats, title: str) -> Axis:
    """Space an axis as the fit saw the column, and label it with round values of the user's."""
    values = feature.decode(np.linspace(along.min(), along.max(), 6)[:, None]).to_numpy()
    if order := feature.answers:
        named = zip(order.held.tolist(), short_labels(order.words, 16).values(), strict=True)
        ticks = list(named)[:: 1 + len(order.words) // 7]
    elif feature.scaling.log_unit:
        rounded = np.unique([float(f"{value:.1g}") for value in values[1:]])
        ticks = [(float(value), plainly(value)) for value in rounded]
    else:
        ticks = list(Axis.over("", values, step=feature.is_whole).ticks)
    if feature.holds_years:
        ticks = [(year, f"{year:.0f}") for year, _ in ticks]
    if feature.is_date:
        ticks = [(days, figure(as_date(days))) for days, _ in ticks[::2]]
    slack = 1e-9 * np.ptp(values)
    placed = [
        (feature.encode(pl.Series([value])).item(), text)
        for value, text in ticks
        if values[0] - slack <= value <= values[-1] + slack
    ]
    return replace(Axis.over(title, along), ticks=placed, decode=partial(_decoded, feature))


def _decoded(feature: NumericFeature, places: Floats) -> Floats:
    return feature.decode(places[:, None]).to_numpy()
