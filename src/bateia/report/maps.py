"""The rows on two axes, coloured by their groups and by other ways to group them."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.optimize import linear_sum_assignment

from bateia.clustering.quality.sampling import stratified_sample
from bateia.clustering.rows import distinct_rows, sample_positions
from bateia.explanation.inputs import ExplanationInput
from bateia.report.plots import Axis, Plot, plainly, tint
from bateia.report.rendering import clip
from bateia.results.fitted import Fitted
from bateia.runtime.arrays import Codes, Floats, frozen_floats
from bateia.runtime.workers import Workers
from bateia.selection.candidates import fit_each
from bateia.tables.inference.dates import as_date
from bateia.tables.preparing.features import NumericFeature
from bateia.text import say
from bateia.text.figures import figure, percent

_DOTS = 2_000
_SMALL_DOTS = 600
_REFITTED_ROWS = 5_000
_MOST_CENTRES = 60
_NUDGE = 0.012
_RELATED = 0.4


class SmallMap(NamedTuple):
    title: str
    plot: Plot


class Maps:
    """One or two numeric columns are their own axes; more give way to principal components."""

    def __init__(self, inputs: ExplanationInput) -> None:
        self._inputs = inputs
        drawn = stratified_sample(inputs.labels, inputs.seed, _DOTS).rows
        self._drawn = np.random.default_rng(inputs.seed).permutation(drawn)[: 2 * _DOTS]
        self._labels = inputs.labels[self._drawn]
        self._fitted_on = sample_positions(inputs.table.rows, _REFITTED_ROWS, inputs.seed)
        features = inputs.table.preparation.features
        self._numbers = [one for one in features if isinstance(one, NumericFeature)]
        self.is_exact = len(self._numbers) == len(features) <= 2
        self.dots, self.small_dots = len(self._drawn), _SMALL_DOTS
        self.refitted_rows = len(self._fitted_on)

    @property
    def shown(self) -> float:
        """The share of the variance that the two axes hold."""
        return float(self._components[2].sum())

    @cached_property
    def is_nudged(self) -> bool:
        """Whether so many dots coincide that they are drawn slightly apart."""
        distinct = np.unique(self._project(self._drawn).round(6), axis=0)
        return len(distinct) < self.dots / 2

    @cached_property
    def main(self) -> Plot:
        points = self._spread(self._drawn)
        plot = _scatter(Plot(*self._axes(points)), points, self._labels)
        for group in range(min(self._inputs.k, _MOST_CENTRES)):
            members = np.flatnonzero(self._inputs.labels == group)
            centre = self._project(members[:: 1 + len(members) // _REFITTED_ROWS]).mean(axis=0)
            x, y = centre.clip(points.min(axis=0), points.max(axis=0))
            plot.pin(x, y, figure(group), f"badge {tint(group)}")
            if any(plot.pins[-1].covers(other) for other in plot.pins[:-1]):
                plot.pins.pop()
        return plot

    def at_other_k(self, fitted: Fitted, wanted: list[int], workers: Workers) -> list[SmallMap]:
        rows = self._refitted
        distinct = distinct_rows(self._inputs.metric.embed(rows), max(wanted))
        ks = [k for k in wanted if k <= min(distinct, _REFITTED_ROWS // 10)]
        return [
            self._small(say("map.at_k", k=found.k, method=fitted.choice.method), found.labels)
            for found in fit_each(fitted.choice.fit, rows, ks, workers)
        ]

    def without(self, feature: str, workers: Workers) -> SmallMap:
        dropped = list(self._inputs.table.preparation.matrix_columns()[feature])
        labels = self._inputs.refit(self._refitted, dropped, workers).labels
        return self._small(say("map.without", column=clip(feature, 40)), labels)

    @cached_property
    def _refitted(self) -> Floats:
        return frozen_floats(self._inputs.table.rows[self._fitted_on])

    def _small(self, title: str, labels: Codes) -> SmallMap:
        labels = renumbered_like(labels, self._inputs.labels[self._fitted_on])
        some = np.random.default_rng(self._inputs.seed).permutation(len(labels))[:_SMALL_DOTS]
        x, y = (replace(axis, title="", ticks=()) for axis in (self.main.x, self.main.y))
        points = self._spread(self._fitted_on[some])
        return SmallMap(title, _scatter(Plot(x, y), points, labels[some]))

    @cached_property
    def _components(self) -> tuple[Floats, Floats, Floats]:
        """The mean, the two directions of most variance, and their shares of it."""
        points = self._inputs.metric.embed(self._inputs.grouping.space[self._fitted_on])
        points = points[:: 1 + points.size // 2_000_000]
        mean = points.mean(axis=0)
        centred = points - mean
        _, spreads, directions = np.linalg.svd(centred, full_matrices=False)
        if len(spreads) < 2:
            spreads, directions = np.r_[spreads, 0], np.r_[directions, 0 * directions]
        directions = directions[:2]
        directions *= np.sign(directions[[0, 1], np.abs(directions).argmax(axis=1)])[:, None]
        variances = (spreads / (spreads[0] or 1)) ** 2
        return mean, directions, variances[:2] / (variances.sum() or 1)

    def _project(self, positions: np.ndarray) -> Floats:
        if self.is_exact:
            rows = self._inputs.table.rows[positions]
            return np.column_stack([rows, np.zeros(len(rows))])[:, :2]
        mean, directions, shares = self._components
        points = self._inputs.metric.embed(self._inputs.grouping.space[positions])
        return np.asarray((points - mean) @ directions.T * (shares > 1e-12))

    def _spread(self, positions: np.ndarray) -> Floats:
        points, random = self._project(positions), np.random.default_rng(self._inputs.seed)
        ranges = np.ptp(points, axis=0)
        if self.is_nudged:
            points = points + random.normal(size=points.shape) * _NUDGE * ranges
        if not ranges[1]:
            points[:, 1] = random.uniform(-1, 1, len(points))
        return points

    def _axes(self, points: Floats) -> tuple[Axis, Axis]:
        if self.is_exact:
            axes = [_in_units(one, points[:, at]) for at, one in enumerate(self._numbers)]
        else:
            shares = self._components[2]
            axes = [
                replace(Axis.over(self._direction(share, along), along), ticks=())
                for share, along in zip(shares, points.T, strict=True)
                if share > 1e-12 or share == shares[0]
            ]
        return axes[0], axes[1] if len(axes) > 1 else Axis(say("map.spread"), -1.2, 1.2)

    def _direction(self, share: float, along: Floats) -> str:
        """Named after the columns that follow it most closely."""
        rows, along = self._inputs.table.rows[self._drawn], along - along.mean()
        scales = rows.std(axis=0) * along.std() * len(rows)
        correlations = along @ (rows - rows.mean(axis=0)) / np.where(scales > 0, scales, np.inf)
        numbers, traits = {one.name for one in self._numbers}, []
        for name, columns in self._inputs.table.preparation.matrix_columns().items():
            closest = max(correlations[columns], key=abs, default=0)
            key = "map.more" if closest > 0 else "map.less"
            trait = say(key, column=clip(name, 26)) if name in numbers else clip(name, 26)
            traits.append((abs(closest), trait))
        traits.sort(reverse=True)
        named = [traits[0][1], *(trait for close, trait in traits[1:2] if close >= _RELATED)]
        return say("map.direction", traits=named, share=percent(share))


def renumbered_like(labels: Codes, known: Codes) -> Codes:
    """Each group takes the number of the known group that it shares most rows with, if free."""
    k, grouped = int(labels.max()) + 1, (labels >= 0) & (known >= 0)
    shared = np.zeros((k, max(k, int(known.max()) + 1)))
    np.add.at(shared, (labels[grouped], known[grouped]), 1)
    numbers = np.r_[linear_sum_assignment(shared, maximize=True)[1], -1]
    return np.asarray(numbers[labels], np.int32)


def _scatter(plot: Plot, points: Floats, labels: Codes) -> Plot:
    tints = np.array([tint(label) for label in labels])
    for style in dict.fromkeys(tints[np.argsort(labels)]):
        xs, ys = points[tints == style].T
        plot.dots(xs, ys, style)
    return plot


def _in_units(feature: NumericFeature, along: Floats) -> Axis:
    """Spaced as the fit saw the column, and labelled with round values of the user's."""
    values = feature.decode(np.linspace(along.min(), along.max(), 6)[:, None]).to_numpy()
    if feature.scaling.log_unit:
        rounded = np.unique([float(f"{value:.1g}") for value in values[1:]])
        ticks = [(float(value), plainly(value)) for value in rounded]
    else:
        ticks = list(Axis.over("", values, step=feature.is_whole).ticks)
    if feature.is_date:
        ticks = [(days, str(as_date(days))) for days, _ in ticks[::2]]
    slack = 1e-9 * np.ptp(values)
    placed = [
        (feature.encode(pl.Series([value])).item(), text)
        for value, text in ticks
        if values[0] - slack <= value <= values[-1] + slack
    ]
    return replace(Axis.over(clip(feature.name), along), ticks=placed)
