"""What each feature does for the groups, found by fitting again without it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from bateia.clustering.quality.joint_silhouettes import joint_silhouettes
from bateia.clustering.quality.sampling import Sample, silhouettes_in
from bateia.explanation.correlation import correlated_sets
from bateia.explanation.inputs import ExplanationInput, Refitted
from bateia.runtime import progress
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.workers import Workers
from bateia.text import Message

# Judgements of where one reading ends and the next begins. The first two are on importance, and
# the others on the share of variance explained.
_LEAST_FLOOR = 0.05
_DRIVES = 0.3
_DIFFERS = 0.25
_ALIKE = 0.05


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
    regrouped: dict[str, Codes] = {}

    def columns_of(names: list[str]) -> tuple[int, ...]:
        return tuple(column for name in names for column in features[name])

    sets = correlated_sets(rows, features, inputs.seed)
    wanted = dict.fromkeys(map(columns_of, [*sets, *([name] for name in features)]))
    possible = [columns for columns in wanted if 0 < len(columns) < rows.shape[1]]
    refitted = inputs.all_rows.refitter(inputs, possible, workers)

    def without(names: list[str]) -> Refitted | tuple[None, None]:
        if len(dropped := columns_of(names)) == rows.shape[1]:
            return None, None
        return refitted(dropped) if dropped else Refitted(inputs.grouping, 0.0)

    def measure(name: str, group: int, partners: list[str], together: float | None) -> Importance:
        refit, importance = without([name])
        impact = impact_full = margin = None
        if refit is not None:
            labels = refit.labels[sample.rows]
            own = silhouettes_in(inputs.metric, refit.space[sample.rows], labels, workers)
            impact, impact_full = sample.mean(silhouettes) - sample.mean(own), 0.0
            if importance:
                regrouped[name] = labels
            margin = sample.margin(silhouettes - own)
        together = together if len(partners) > 1 else importance
        share = explained.get(name, 0.0)
        return Importance(
            name, impact, importance, noise, impact_full, share, group, together, margin
        )

    found = {}
    with progress.task(Message("progress.importance"), len(features)) as advance:
        for group, names in enumerate(sets):
            together = without(names)[1] if len(names) > 1 else None
            for name in names:
                found[name] = measure(name, group, names, together)
                advance()
    if regrouped:
        space = inputs.metric.embed(inputs.grouping.space[sample.rows])
        form = inputs.metric.form_name
        in_full = joint_silhouettes(space, np.stack(list(regrouped.values())), workers, form)
        for name, values in zip(regrouped, in_full, strict=True):
            impact_full = sample.mean(silhouettes) - sample.mean(values)
            found[name] = replace(found[name], impact_full=impact_full)
    return [found[name] for name in features]
