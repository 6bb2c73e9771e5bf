"""What a segmentation is made from, and the notes that its groups call for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from bateia.clustering.base import FitConfig
from bateia.clustering.kmeans.fitting import ROWS_FOR_STARTS
from bateia.clustering.methods import ROW_LIMITS
from bateia.clustering.partition import means_as_landmarks
from bateia.clustering.predictors import Nearest
from bateia.clustering.rows import distinct_rows
from bateia.explanation.inputs import ExplanationInput, FullDataStats, Grouping
from bateia.results.model import Model
from bateia.runtime.arrays import Floats, frozen_floats
from bateia.runtime.workers import Workers
from bateia.selection.candidates import splits_the_bulk
from bateia.selection.choice import ModelSelector, SelectedFit
from bateia.selection.ties import tie_notes
from bateia.selection.verdict import StructureTests
from bateia.tables.preparing.preparation import Prepared
from bateia.text import Message


@dataclass(frozen=True)
class Fitted:
    table: Prepared
    config: FitConfig
    evidence: StructureTests
    search: ModelSelector
    choice: SelectedFit
    as_pandas: bool
    dash: str
    threads: int | None
    full_stats: FullDataStats | None = None
    recount: "Callable[[Fitted, Workers], Fitted] | None" = None
    """Takes the census again, after another choice."""

    def model(self) -> Model:
        rows, partition = self.table.rows, self.choice.partition
        predictor = landmarks = partition.predictor
        if not isinstance(landmarks, Nearest):
            landmarks = means_as_landmarks(rows, partition.labels)
        units, settings = np.ones(rows.shape[1]), (self.dash, self.config.limits, self.threads)
        return Model(self.table.preparation, predictor, landmarks, units, *settings)

    def inputs(self) -> ExplanationInput:
        grouping = Grouping(self.table.rows, self.choice.partition.labels)
        metric, seed = self.config.metric, self.config.settings.seed
        return ExplanationInput(self.table, grouping, metric, self._refit, seed, self.full_stats)

    def notes(self) -> list[Message]:
        partition, method = self.choice.partition, self.choice.method
        full_stats, notes = self.full_stats, self.evidence.notes + self.search.notes
        sizes = full_stats.sizes if full_stats else np.bincount(partition.labels)
        rows = int(sizes.sum())
        if full_stats:
            of_all = (note.but(rows=rows) if "rows" in note.arguments else note for note in notes)
            notes = [*full_stats.notes, *of_all]
        notes = self.table.notes + notes
        if self.choice.has_islands:
            notes.append(Message("groups.islands", sample=len(self.evidence.positions)))
        elif not full_stats and (sample := partition.searched_rows):
            details = {"sample": sample, "rows": rows, "limit": ROW_LIMITS[method]}
            notes.append(Message("groups.method_sampled", method=method, **details))
        if not full_stats and method in ("kmeans", "central-medoid") and rows > ROWS_FOR_STARTS:
            notes.append(Message("groups.starts_sampled", sample=ROWS_FOR_STARTS, rows=rows))
        if not partition.converged:
            notes.append(Message("groups.not_converged", max_iter=self.config.settings.max_iter))
        if len(sizes) > 1 and not splits_the_bulk(sizes):
            notes.append(Message("groups.only_outliers", rows=int(sizes[1:].sum())))
        with Workers(self.threads) as workers:
            return notes + tie_notes(self.table.rows, partition, workers)

    def _refit(self, rows: Floats, dropped: Sequence[int], workers: Workers) -> Grouping:
        space = frozen_floats(np.delete(rows, dropped, axis=1))
        k = distinct_rows(self.config.metric.embed(space), self.choice.partition.k)
        return Grouping(space, self.choice.fit(space, k, workers).labels)
