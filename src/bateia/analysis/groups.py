"""The work on groups that needs their rows. It is done only on demand, and then once."""

from collections.abc import Mapping
from copy import copy
from dataclasses import MISSING, dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeVar

import numpy as np
import polars as pl

from bateia.analysis.outcomes import outcome_table
from bateia.clustering.partition import means_as_landmarks
from bateia.clustering.quality.sampling import EXACT_ROWS, Sample, silhouettes_in, stratified_sample
from bateia.explanation.importance import Importance, leave_one_out
from bateia.explanation.inputs import ExplanationInput
from bateia.explanation.names.given_names import with_names
from bateia.explanation.names.naming import name_groups
from bateia.explanation.profiles import lone_driver, only_raters, profile
from bateia.explanation.radii import radii_of
from bateia.explanation.screening import MOST_FEATURES, MOST_REFITS, is_screened
from bateia.explanation.stability import RESAMPLED_ROWS, Stability, resample
from bateia.explanation.trees.tree import GROWN_ON_ROWS, ThresholdRules, grow_rules
from bateia.facts.outcomes.summary import OutcomeFacts
from bateia.models.drift.reference import Reference, reference_of
from bateia.models.groups import Assigner, GroupModel, spread_notes
from bateia.runtime.arrays import Floats
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.text import Message

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Facts = TypeVar("Facts", bound="DataclassInstance")


def gathered(kind: type[Facts], source: object, in_full: bool) -> Facts:
    """Fill a record of facts from an analysis, which has a property for each of its fields.

    Unless `in_full`, a costly fact is taken only if it was already worked out.
    """
    wanted = (f for f in fields(kind) if in_full or f.default is MISSING or f.name in vars(source))
    return kind(**{one.name: getattr(source, one.name) for one in wanted})


@dataclass(frozen=True, kw_only=True)
class GroupAnalysis:
    """Works out each field of `GroupFacts` on first use."""

    inputs: ExplanationInput
    predictor: Assigner | None
    fit_notes: list[Message]
    dash: str
    limits: Limits
    threads: int | None
    units: Floats | None = None
    """What the prepared columns are divided by in a margin, if they are not scaled already."""
    given_names: Mapping[int, Message] = field(default_factory=dict)
    has_own_names: bool = False
    explains: bool = True
    """If not, importance, stability and the rule tree are skipped."""

    def renamed(self, names: Mapping[int, Message]) -> Self:
        """Make a copy in which some groups have these names. It keeps the work already done."""
        other = copy(self)
        vars(other).update(given_names={**self.given_names, **names}, has_own_names=True)
        vars(other).pop("names", None)
        return other

    @cached_property
    def model(self) -> GroupModel:
        table = self.inputs.table
        landmarks = self.predictor.landmarks if self.predictor else None
        return GroupModel(
            preparation=table.preparation,
            predictor=self.predictor,
            landmarks=landmarks or means_as_landmarks(table.rows, self.inputs.labels),
            units=np.ones(table.rows.shape[1]) if self.units is None else self.units,
            radii=radii_of(self.inputs),
            dash=self.dash,
            limits=self.limits,
            threads=self.threads,
        )

    @cached_property
    def rows(self) -> int:
        return int(self.inputs.all_rows.counts.sum())

    @cached_property
    def sizes(self) -> list[int]:
        return [int(size) for size in self.inputs.all_rows.counts[1:]]

    @cached_property
    def shares(self) -> list[float]:
        weights = self.inputs.table.row_weights
        if weights is None:
            return [size / self.rows for size in self.sizes]
        return list((np.bincount(self.inputs.labels + 1, weights)[1:] / weights.sum()).tolist())

    @cached_property
    def sample(self) -> Sample:
        """The rows whose silhouettes are measured."""
        drawn = stratified_sample(self.inputs.labels, self.inputs.seed)
        return drawn.standing_for(self.inputs.all_rows.fitted_counts)

    @cached_property
    def silhouettes(self) -> Floats:
        space, labels = self.inputs.grouping
        drawn = self.sample.rows
        with Workers(self.threads) as workers:
            return silhouettes_in(self.inputs.metric, space[drawn], labels[drawn], workers)

    @property
    def silhouette(self) -> float:
        return self.sample.mean(self.silhouettes)

    @property
    def silhouette_interval(self) -> tuple[float, float] | None:
        return self.sample.interval(self.silhouettes)

    @cached_property
    def profiles(self) -> pl.DataFrame:
        weights = self.inputs.table.row_weights
        return self._profiled[0] if weights is None else profile(self.inputs, weights)[0]

    @property
    def explained(self) -> dict[str, float]:
        return self._profiled[1]

    @cached_property
    def names(self) -> list[Message]:
        found = name_groups(self.profiles, self.inputs.table.preparation, self.inputs.k)
        return with_names(found, self.given_names)

    @cached_property
    def reference(self) -> Reference:
        table = self.inputs.table
        blank_rows = 0 if table.blank_rows is None else len(table.blank_rows)
        return reference_of(table.preparation.features, table.values, blank_rows)

    @cached_property
    def outcomes(self) -> OutcomeFacts | None:
        if (columns := self.inputs.table.outcomes) is None:
            return None
        table = outcome_table(columns, self.inputs.all_rows.labels(), self.inputs.k)
        return OutcomeFacts(columns.names, columns.value, table)

    @cached_property
    def stability(self) -> Stability | None:
        if self.inputs.refit is None or not self.explains:
            return None
        with Workers(self.threads) as workers:
            return resample(self.inputs, workers)

    @cached_property
    def importance(self) -> list[Importance] | None:
        if self.stability is None:
            return None
        noise = self.stability.noise
        with Workers(self.threads) as workers:
            return leave_one_out(
                self.inputs, self.sample, self.silhouettes, noise, self.explained, workers
            )

    @cached_property
    def rule_set(self) -> ThresholdRules | None:
        if not self.explains:
            return None
        with Workers(self.threads) as workers:
            return grow_rules(self.inputs, workers)

    @cached_property
    def own_notes(self) -> list[Message]:
        notes = lone_driver(*self._profiled) + spread_notes(self.model)
        notes += only_raters(self.inputs, *self._profiled, self.sizes)
        notes += self.outcomes.notes if self.outcomes else []
        if self.inputs.k == 1:
            notes.append(Message("groups.one_group"))
        if len(self.inputs.table.preparation.features) == 1:
            notes.append(Message("groups.one_feature"))
        if self.rows > EXACT_ROWS:
            notes.append(Message("groups.silhouette_sampled", sample=EXACT_ROWS, rows=self.rows))
        if not self.explains:
            return [*notes, Message("no_explain.note")]
        if self.inputs.refit and is_screened(self.inputs):
            notes.append(Message("wide.screened", features=MOST_FEATURES, refits=MOST_REFITS))
        notes += self.inputs.refit_notes
        if self.rows > RESAMPLED_ROWS and self.inputs.refit:
            notes.append(Message("explain.resampled", sample=RESAMPLED_ROWS))
        if self.rows > GROWN_ON_ROWS:
            notes.append(self.inputs.all_rows.tree_note(GROWN_ON_ROWS))
        return notes

    @cached_property
    def _profiled(self) -> tuple[pl.DataFrame, dict[str, float]]:
        return profile(self.inputs)
