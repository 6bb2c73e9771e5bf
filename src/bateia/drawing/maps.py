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
from bateia.text.labels import clip


def main_map(found: GroupMap) -> Plot:
    """Draw the dots, and each group's number at its centre unless another covers it."""
    axes = [
        _along(axis, along) if isinstance(axis, Direction) else _in_units(axis, along)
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


def _along(direction: Direction, along: Floats) -> Axis:
    traits = [
        clip(name, 26)
        if rises is None
        else say("map.more" if rises else "map.less", column=clip(name, 26))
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


def _in_units(feature: NumericFeature, along: Floats) -> Axis:
    """Space an axis as the fit saw the column, and label it with round values of the user's."""
    values = feature.decode(np.linspace(along.min(), along.max(), 6)[:, None]).to_numpy()
    if order := feature.answers:
        named = zip(order.held.tolist(), order.words, strict=True)
        ticks = [(step, clip(word, 16)) for step, word in named][:: 1 + len(order.words) // 7]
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
    return replace(
        Axis.over(clip(feature.name), along), ticks=placed, decode=partial(_decoded, feature)
    )


def _decoded(feature: NumericFeature, places: Floats) -> Floats:
    return feature.decode(places[:, None]).to_numpy()
