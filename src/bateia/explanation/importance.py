"""What each feature does for the groups, found by fitting again without it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bateia.clustering.quality.joint_silhouettes import joint_silhouettes
from bateia.clustering.quality.sampling import Sample, silhouettes_in
from bateia.explanation.correlation import correlated_sets
from bateia.explanation.inputs import Columns, ExplanationInput
from bateia.explanation.screening import Screen, is_screened, silhouette_slopes
from bateia.runtime import progress
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.blocks import spans
from bateia.runtime.workers import Workers
from bateia.text import Message

# Judgements of where one reading ends and the next begins. The first two are on importance, and
# the others on the share of variance explained.
_LEAST_FLOOR = 0.05
_DRIVES = 0.3
_DIFFERS = 0.25
_ALIKE = 0.05
# Bounds the memory of the groupings that share a pass over the pairs of rows.
_LABELS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Importance:
    """Holds one feature's figures. None stands where no column would be left to refit on."""

    feature: str
    impact: float | None
    importance: float | None
    noise: float
    impact_full: float | None
    explained: float
    group: int
    group_importance: float | None
    impact_margin: float | None
    """Half of the 95% interval, where silhouettes are sampled."""
    estimated: bool = False
    """Whether the figures come from the screen of a wide table, and not from a refit."""

    @property
    def floor(self) -> float:
        """The importance up to which a change counts as noise."""
        return max(self.noise, _LEAST_FLOOR)

    @property
    def matters(self) -> bool:
        return self.importance is None or self.importance > self.floor

    def reading(self, has_partners: bool) -> Message:
        if self.importance is None:
            return Message("effect.only")
        if self.matters:
            return Message("effect.drives" if self.importance >= _DRIVES else "effect.shapes")
        together = 1.0 if self.group_importance is None else self.group_importance
        if self.explained >= _ALIKE and has_partners and together > self.floor:
            return Message("effect.covered")
        if self.explained >= _DIFFERS and self.noise < _DRIVES:
            return Message("effect.covered")
        if self.explained < _ALIKE and (self.impact or 0) < 0:
            return Message("effect.adds_noise")
        return Message("effect.within_noise")


def leave_one_out(
    inputs: ExplanationInput,
    sample: Sample,
    silhouettes: Floats,
    noise: float,
    explained: Mapping[str, float],
    workers: Workers,
) -> list[Importance]:
    """Fit again without each feature, and without each set of correlated ones.

    `silhouettes` are those of `sample`, which serves for every feature.
    """
    rows, features = inputs.table.rows, inputs.table.preparation.matrix_columns()

    def columns_of(names: list[str]) -> Columns:
        return tuple(column for name in names for column in features[name])

    sets = correlated_sets(rows, features, inputs.seed)
    wanted = dict.fromkeys(map(columns_of, [*sets, *([name] for name in features)]))
    possible = [columns for columns in wanted if 0 < len(columns) < rows.shape[1]]
    drops = _Drops(inputs, sample, silhouettes, possible, max(noise, _LEAST_FLOOR), workers)
    found = {}
    with progress.task(Message("progress.importance"), len(features)) as advance:
        for group, names in enumerate(sets):
            together = drops.change(columns_of(names)) if len(names) > 1 else None
            for name in names:
                drop = drops.measure(columns_of([name]))
                found[name] = Importance(
                    feature=name,
                    impact=drop.impact,
                    importance=drop.change,
                    noise=noise,
                    impact_full=None if drop.change is None else 0.0,
                    explained=explained.get(name, 0.0),
                    group=group,
                    group_importance=together if len(names) > 1 else drop.change,
                    impact_margin=drop.margin,
                    estimated=drop.is_estimate,
                )
                advance()
    for name, row in found.items():
        if (in_full := drops.impacts_in_full.get(columns_of([name]))) is not None:
            # An estimate has yet to count the rows that move.
            impact = (row.impact or 0) + in_full if row.estimated else row.impact
            found[name] = replace(row, impact=impact, impact_full=in_full)
    return [found[name] for name in features]


class _Drop(NamedTuple):
    """What happens without a feature."""

    change: float | None = None
    impact: float | None = None
    margin: float | None = None
    is_estimate: bool = False


class _Drops:
    """Drops sets of matrix columns: by a refit, or in a wide table mostly by an estimate."""

    def __init__(
        self,
        inputs: ExplanationInput,
        sample: Sample,
        silhouettes: Floats,
        possible: list[Columns],
        floor: float,
        workers: Workers,
    ) -> None:
        self._inputs, self._sample, self._workers = inputs, sample, workers
        self._silhouettes = silhouettes
        self._in_full = possible
        if is_screened(inputs):
            self._in_full = self._screen.worth_refitting(possible, floor)
        self._refitted = inputs.all_rows.refitter(inputs, self._in_full, workers)
        self._regrouped: dict[Columns, Codes] = {}

    def change(self, dropped: Columns) -> float | None:
        """How much the groups change, or None if no column would be left."""
        if len(dropped) == self._inputs.table.rows.shape[1]:
            return None
        if dropped in self._in_full:
            return self._refitted(dropped).change
        return self._screen.change(dropped) if dropped else 0.0

    def measure(self, dropped: Columns) -> _Drop:
        """Measure the change in the groups and in the silhouette."""
        sample = self._sample
        if len(dropped) == self._inputs.table.rows.shape[1]:
            return _Drop()
        if not dropped:
            return _Drop(0.0, 0.0, sample.margin(np.zeros(len(sample.rows))))
        if dropped not in self._in_full:
            if change := self._screen.change(dropped):
                self._regrouped[dropped] = self._screen.labels(dropped)[sample.rows]
            return _Drop(change, float(self._slopes[list(dropped)].sum()), is_estimate=True)
        refit, change = self._refitted(dropped)
        labels = refit.labels[sample.rows]
        own = silhouettes_in(self._inputs.metric, refit.space[sample.rows], labels, self._workers)
        if change:
            self._regrouped[dropped] = labels
        impact = sample.mean(self._silhouettes) - sample.mean(own)
        return _Drop(change, impact, sample.margin(self._silhouettes - own))

    @cached_property
    def impacts_in_full(self) -> dict[Columns, float]:
        """What the silhouette on all the columns loses, for each measured drop that moved rows."""
        if not self._regrouped:
            return {}
        metric, sample, impacts = self._inputs.metric, self._sample, []
        space = metric.embed(self._inputs.grouping.space[sample.rows])
        groupings, whole = list(self._regrouped.values()), sample.mean(self._silhouettes)
        for some in spans(len(groupings), _LABELS_AT_ONCE // len(space)):
            labels = np.stack(groupings[some])
            found = joint_silhouettes(space, labels, self._workers, metric.form_name)
            impacts += [whole - sample.mean(values) for values in found]
        return dict(zip(self._regrouped, impacts, strict=True))

    @cached_property
    def _screen(self) -> Screen:
        return Screen(self._inputs)

    @cached_property
    def _slopes(self) -> Floats:
        return silhouette_slopes(self._inputs, self._sample, self._workers)
