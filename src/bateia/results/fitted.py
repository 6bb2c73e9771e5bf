"""What a segmentation is made from, and the notes that its groups call for."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from bateia.clustering.kmeans import ROWS_FOR_STARTS
from bateia.clustering.methods import ROW_LIMITS, Toolbox
from bateia.clustering.rows import distinct_rows
from bateia.clustering.sampling import EXACT_ROWS
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.workers import Workers
from bateia.selection.candidates import splits_the_bulk
from bateia.selection.choice import Choice, Search
from bateia.selection.verdict import Evidence
from bateia.tables.preparation import Preparation
from bateia.text import Message


@dataclass(frozen=True)
class Fitted:
    preparation: Preparation
    values: pl.DataFrame
    """The columns in use, in the user's units."""
    rows: Floats
    tools: Toolbox
    evidence: Evidence
    search: Search
    choice: Choice
    table_notes: list[Message]
    as_pandas: bool
    dash: str
    threads: int | None

    def refit(self, rows: Floats, workers: Workers) -> Codes:
        k = distinct_rows(self.tools.metric.embed(rows), self.choice.partition.k)
        return self.choice.fit(rows, k, workers).labels

    def notes(self) -> list[Message]:
        partition, notes = self.choice.partition, self.table_notes + self.search.notes
        sizes, rows = np.bincount(partition.labels), len(self.rows)
        if self.choice.has_islands:
            notes.append(Message("groups.islands", sample=len(self.evidence.positions)))
        elif sample := partition.searched_rows:
            method = self.choice.method
            details = {"sample": sample, "rows": rows, "limit": ROW_LIMITS[method]}
            notes.append(Message("groups.method_sampled", method=method, **details))
        if self.choice.method in ("kmeans", "central-medoid") and rows > ROWS_FOR_STARTS:
            notes.append(Message("groups.starts_sampled", sample=ROWS_FOR_STARTS, rows=rows))
        if not partition.converged:
            notes.append(Message("groups.not_converged", max_iter=self.tools.settings.max_iter))
        if len(sizes) == 1:
            notes.append(Message("groups.one_group"))
        elif not splits_the_bulk(sizes):
            notes.append(Message("groups.only_outliers", rows=int(sizes[1:].sum())))
        if rows > EXACT_ROWS:
            notes.append(Message("groups.silhouette_sampled", sample=EXACT_ROWS, rows=rows))
        if len(self.preparation.features) == 1:
            notes.append(Message("groups.one_feature"))
        return notes
