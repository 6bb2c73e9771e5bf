"""Rows with nothing usable, which take no part in a fit and get their group after it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.partition import Partition, label_counts
from bateia.explanation.rows_in_memory import Placement, RowsInMemory, place_in_memory
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.workers import Workers
from bateia.tables.preparing.preparation import Prepared


def place_with_blanks(
    blank: Ints, table: Prepared, partition: Partition, method: Method, config: FitConfig
) -> Placement:
    """Give the rows at the positions `blank` the group that `predict` gives a row of blanks."""
    workers = Workers.inline()
    prepared = table.preparation.matrix(table.values.clear(1), config.limits, workers)
    sizes = label_counts(partition.labels)
    sizes[partition.predictor.assign(prepared, workers)[0] + 1] += len(blank)
    if not partition.keeps_numbers:
        partition = partition.in_order(np.argsort(-sizes[1:], kind="stable"))
    group = int(partition.predictor.assign(prepared, workers)[0])
    all_rows = RowsWithBlanks(table, partition.labels, blank, prepared[0], group)
    return place_in_memory(table, partition, method, config)._replace(all_rows=all_rows)


@dataclass(frozen=True)
class RowsWithBlanks(RowsInMemory):
    """Implements `AllRows` for the fitted rows and the blank ones between them."""

    blank: Ints
    blank_row: Floats
    blank_group: int

    @property
    def counts(self) -> Ints:
        return label_counts(self.labels())

    def labels(self) -> Codes:
        return np.insert(self.groups, self._fitted_before, self.blank_group)

    def row(self, position: int) -> tuple[pl.DataFrame, Floats, int]:
        if position in self.blank:
            return self.table.values.clear(1), self.blank_row, self.blank_group
        return super().row(position - int(np.searchsorted(self.blank, position)))

    def positions(self, at_hand: Ints) -> Ints:
        return at_hand + np.searchsorted(self._fitted_before, at_hand, side="right")

    @property
    def _fitted_before(self) -> Ints:
        """How many fitted rows stand before each blank one."""
        return self.blank - np.arange(len(self.blank))
