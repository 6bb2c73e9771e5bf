"""The work on a fit of Bateia's own: its verdict, its rivals, and other cuts of its tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from bateia.analysis.groups import GroupAnalysis
from bateia.analysis.outcomes import separation
from bateia.analysis.scores.fitted import FittedScores
from bateia.clustering.base import FitConfig
from bateia.clustering.mixture.predictor import covariance_of
from bateia.clustering.partition import Partition
from bateia.clustering.rows import require_distinct_rows, without_columns
from bateia.errors import InputError
from bateia.explanation.inputs import ExplanationInput, Grouping
from bateia.explanation.rows_in_memory import Placement, Placer
from bateia.facts.groups import OtherView
from bateia.facts.lineage import Lineage
from bateia.models.scores.scorer import ScoreBasis, ScoreCounts
from bateia.runtime.arguments import not_negative, whole_number
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.workers import Workers
from bateia.selection.candidates import splits_the_bulk
from bateia.selection.choice import COMPARED_ROWS, ModelSelector, SelectedFit
from bateia.selection.refits import Refits
from bateia.selection.structure.verdict import Finding, StructureTests, Verdict
from bateia.selection.ties import tie_notes
from bateia.tables.preparing.centers import group_centers
from bateia.tables.preparing.features import NumericFeature
from bateia.tables.preparing.preparation import Prepared
from bateia.tables.surveys.order import AnswerOrder
from bateia.text import Message

# A judgement: beside a group with less than this share of the rows, the rest are not outliers.
_BULK = 0.75


@dataclass(frozen=True, kw_only=True)
class FitAnalysis:
    """Works out each field of `FitFacts` on first use."""

    table: Prepared
    config: FitConfig
    tests: StructureTests
    selector: ModelSelector
    choice: SelectedFit
    placer: Placer
    dash: str
    threads: int | None
    lineage: Lineage | None = None

    @cached_property
    def placement(self) -> Placement:
        return self.placer(self.table, self.choice.partition, self.choice.method, self.config)

    @property
    def partition(self) -> Partition:
        return self.placement.partition

    def groups(self) -> GroupAnalysis:
        """Start the analysis of the groups themselves."""
        table, partition, all_rows, _ = self.placement
        grouping = Grouping(table.rows, partition.labels)
        config = self.config
        return GroupAnalysis(
            inputs=ExplanationInput(
                table,
                grouping,
                config.metric,
                self._refit,
                config.seed,
                all_rows,
                refit_notes=tuple(self._refits.notes),
                has_light_refits=self.choice.method.uses_starts,
            ),
            predictor=partition.predictor,
            fit_notes=self._notes(),
            dash=self.dash,
            limits=config.limits,
            threads=self.threads,
            given_names=self.lineage.kept_names if self.lineage else {},
            has_own_names=bool(self.lineage and self.lineage.has_own_names),
        )

    @property
    def method(self) -> str:
        return self.choice.method.name

    @property
    def covariance(self) -> str | None:
        return covariance_of(self.partition.predictor)

    @property
    def reason(self) -> Message | None:
        return self.choice.reason

    @cached_property
    def agreement(self) -> float | None:
        with Workers(self.threads) as workers:
            return self.selector.support(self.partition, workers)

    @property
    def close_call(self) -> bool:
        return bool(self.choice.is_close)

    @cached_property
    def verdict(self) -> Verdict:
        return self.tests.verdict(self.partition.labels)

    @cached_property
    def evidence(self) -> tuple[Message, bool]:
        return self._finding.statement, self.tests.is_borderline

    @property
    def all_apart(self) -> bool:
        return self._finding.all_apart

    @cached_property
    def _finding(self) -> Finding:
        features = self.table.preparation.features
        has_categories = not all(isinstance(one, NumericFeature) for one in features)
        return self.tests.finding(self.partition.labels, has_categories)

    @cached_property
    def inertia(self) -> float:
        return self.placement.all_rows.inertia

    @cached_property
    def centers(self) -> pl.DataFrame:
        features = self.table.preparation.features
        return group_centers(features, self.placement.all_rows.center_tallies)

    @cached_property
    def scores(self) -> FittedScores:
        return FittedScores(self.placement, self.config)

    @property
    def score_basis(self) -> ScoreBasis:
        return self.scores.basis

    @cached_property
    def score_counts(self) -> ScoreCounts:
        return self.scores.counts

    @property
    def medoids(self) -> Ints | None:
        medoids = self.partition.medoids
        return None if medoids is None else self.placement.all_rows.positions(medoids)

    @cached_property
    def medoid_rows(self) -> pl.DataFrame | None:
        if self.partition.medoids is None:
            return None
        dates = [name for name, kind in self.centers.schema.items() if kind == pl.Date]
        rows = self.table.values[self.partition.medoids]
        rows = rows.with_columns(
            order.in_words(rows[name])
            for name, order in self.table.answers.items()
            if isinstance(order, AnswerOrder) and name in rows.columns
        )
        return rows.with_columns(rows[name].cast(pl.Int32).cast(pl.Date) for name in dates)

    @property
    def linkage(self) -> Floats | None:
        """The tree, unless it would have to be grown further and nobody has asked for that."""
        hierarchy = self.partition.hierarchy
        is_at_hand = "whole_linkage" in vars(self) or (hierarchy and hierarchy.is_complete)
        return self.whole_linkage if is_at_hand else None

    @cached_property
    def whole_linkage(self) -> Floats | None:
        hierarchy = self.partition.hierarchy
        with Workers(self.threads) as workers:
            return hierarchy.linkage(workers) if hierarchy else None

    @cached_property
    def alternatives(self) -> dict[str, OtherView | None]:
        with Workers(self.threads) as workers:
            found = self.selector.alternatives(self._placed_choice, workers)
        return {
            name: OtherView(method=one.method, k=one.k, silhouette=one.silhouette) if one else None
            for name, one in zip(("coarser", "finer"), found, strict=True)
        }

    @cached_property
    def candidates(self) -> pl.DataFrame:
        with Workers(self.threads) as workers:
            found = self.selector.candidates(self._placed_choice, workers)
        if self.selector.has_no_rivals and len(self.table.rows) > COMPARED_ROWS:
            # With nothing to compare it with, the fit is given its own figures, not a sample's.
            counts = self.placement.all_rows.counts
            smallest, silhouette = float(counts[1:].min() / counts.sum()), self.groups().silhouette
            found = [
                replace(found[0], silhouette=silhouette, inertia=self.inertia, smallest=smallest)
            ]
        names = "method", "k", "silhouette", "inertia", "smallest", "support"
        columns = {name: [getattr(one, name) for one in found] for name in names}
        table = pl.DataFrame(columns, schema_overrides={"support": pl.Float64})
        if (outcomes := self.table.outcomes) is None:
            return table
        positions = self.placement.all_rows.positions(self.selector.compared_rows)
        shares = [separation(outcomes, positions, one.labels) for one in found]
        return table.with_columns(separation=pl.Series(shares, dtype=pl.Float64))

    def cut(self, k: int | None, height: float | None) -> "FitAnalysis":
        """Cut the same hierarchy into `k` groups, or at a `height`."""
        rows, hierarchy = self.table.rows, self.partition.hierarchy
        if hierarchy is None:
            raise InputError(Message("groups.no_tree", method=self.method))
        if (k is None) == (height is None):
            raise InputError(Message("groups.k_or_height"))
        with Workers(self.threads) as workers:
            if height is not None:
                k = hierarchy.groups_at(not_negative("height", height), workers)
            k = whole_number("k", k)
            require_distinct_rows(self.config.metric.embed(rows), k)
            if k > (sample := len(hierarchy.leaves)):
                raise InputError(Message("groups.past_the_sample", k=k, sample=sample))
            choice = SelectedFit(self.choice.method, self.choice.fit, hierarchy.cut(k, workers))
        selector = ModelSelector(rows, k, [choice.method], self.config, self.tests)
        return replace(self, selector=selector, choice=choice, lineage=None)

    @property
    def _placed_choice(self) -> SelectedFit:
        return replace(self.choice, partition=self.partition)

    def _notes(self) -> list[Message]:
        notes = self.table.notes + self.tests.notes + self.selector.notes + self.placement.notes
        sizes = self.placement.all_rows.counts[1:]
        if ungrouped := int(self.placement.all_rows.counts[0]):
            rows = ungrouped + int(sizes.sum())
            notes.append(Message("groups.ungrouped", count=ungrouped, rows=rows))
        notes += self.lineage.news if self.lineage else []
        notes += self.partition.notes
        if self.config.covariance != "auto" and self.covariance is None:
            notes.append(Message("no_effect.covariance"))
        if self.config.centers is not None:
            notes.append(Message("given_centers.ran_once", k=len(self.config.centers)))
        if not self.partition.converged:
            notes.append(Message("groups.not_converged", max_iter=self.config.max_iter))
        is_lopsided = sizes.max() >= _BULK * sizes.sum()
        if len(sizes) > 1 and is_lopsided and not splits_the_bulk(sizes):
            notes.append(Message("groups.only_outliers", rows=int(sizes[1:].sum())))
        with Workers(self.threads) as workers:
            return notes + tie_notes(self.table.rows, self.partition, workers)

    def _refit(self, rows: Floats, dropped: Sequence[int], workers: Workers) -> Grouping:
        space = without_columns(rows, dropped)
        return Grouping(space, self._refits.labels(space, dropped, workers))

    @cached_property
    def _refits(self) -> Refits:
        return Refits(self._placed_choice, self.config, self.tests.order)
