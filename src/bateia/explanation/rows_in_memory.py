"""A fit carried to all the rows, and the rows of a table that is held in memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.partition import Partition, group_means, label_counts, squared_errors
from bateia.clustering.rows import without_columns
from bateia.explanation.inputs import AllRows, Columns, ExplanationInput, Grouping, Refitted
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.workers import Workers
from bateia.tables.preparing.centers import center_tallies
from bateia.tables.preparing.preparation import Prepared
from bateia.text import Message


class Placement(NamedTuple):
    """A fit of the rows at hand, carried to all the rows. Its notes say what was sampled."""

    table: Prepared
    partition: Partition
    all_rows: AllRows
    notes: list[Message]


Placer = Callable[[Prepared, Partition, Method, FitConfig], Placement]


def place_in_memory(
    table: Prepared, partition: Partition, method: Method, config: FitConfig
) -> Placement:
    """Take the fit as it is, since the rows at hand are all the rows."""
    rows, notes = len(table.rows), []
    if partition.searched_rows:
        notes.append(method.sampling_note(partition.searched_rows, rows))
    if config.centers is None and rows > (method.rows_for_starts or rows):
        notes.append(Message("groups.starts_sampled", sample=method.rows_for_starts, rows=rows))
    return Placement(table, partition, RowsInMemory(table, partition.labels), notes)


@dataclass(frozen=True)
class RowsInMemory:
    """Implements `AllRows` for a table that is wholly at hand."""

    table: Prepared
    groups: Codes

    @property
    def counts(self) -> Ints:
        return label_counts(self.groups)

    @property
    def fitted_counts(self) -> Ints:
        return label_counts(self.groups)

    @property
    def inertia(self) -> float:
        return float(squared_errors(self.table.rows, self.groups).sum())

    @property
    def center_tallies(self) -> list[np.ndarray]:
        features, k = self.table.preparation.features, int(self.groups.max()) + 1
        return center_tallies(features, self.table.values, self.groups, k)

    @property
    def extents(self) -> tuple[Floats, Floats]:
        farthest = np.zeros(self.groups.max() + 1)
        np.maximum.at(farthest, self.groups, squared_errors(self.table.rows, self.groups))
        return group_means(self.table.rows, self.groups, len(farthest)), np.sqrt(farthest)

    def labels(self) -> Codes:
        return self.groups

    def row(self, position: int) -> tuple[pl.DataFrame, Floats, int]:
        return self.table.values[position], self.table.rows[position], int(self.groups[position])

    def positions(self, at_hand: Ints) -> Ints:
        return at_hand

    def refitter(
        self, inputs: ExplanationInput, wanted: list[Columns], workers: Workers
    ) -> Callable[[Columns], Refitted]:
        if not inputs.refits_side_by_side:
            return partial(inputs.refitted, workers=workers)

        def refit(dropped: Columns) -> tuple[Codes, float]:
            grouping, change = inputs.refitted(dropped, workers)
            return grouping.labels, change

        found = workers.map(refit, wanted, Message("progress.importance"))

        def refitted(dropped: Columns) -> Refitted:
            # The columns are copied again, so that only one such copy is held at a time.
            labels, change = found[wanted.index(dropped)]
            return Refitted(Grouping(without_columns(self.table.rows, dropped), labels), change)

        return refitted

    def tree_note(self, grown_on: int) -> Message:
        return Message("explain.tree_sampled", sample=grown_on)
