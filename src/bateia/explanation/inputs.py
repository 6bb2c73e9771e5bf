"""What the explanations are given: a table, its groups, and a way to fit again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import polars as pl

from bateia.clustering.metric import Metric
from bateia.clustering.quality.agreement import agreement
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.workers import Workers
from bateia.tables.preparing.preparation import Prepared
from bateia.text import Message

# A judgement: a fit of more cells keeps the threads busy by itself.
_SHORT_FIT_CELLS = 1_000_000


class Grouping(NamedTuple):
    """Rows in the space where they were clustered, and their groups. Noise is labelled -1."""

    space: Floats
    labels: Codes


Columns = tuple[int, ...]
# Fits prepared rows without the listed matrix columns.
Refit = Callable[[Floats, Sequence[int], Workers], Grouping]


class Refitted(NamedTuple):
    grouping: Grouping
    change: float
    """1 minus the adjusted Rand index against the first groups."""


class AllRows(Protocol):
    """Every row of the user's table with its group, whether in memory or on a Dask cluster."""

    @property
    def counts(self) -> Ints:
        """How many rows are in no group, and then in each group."""

    @property
    def fitted_counts(self) -> Ints:
        """The same, without the rows that had nothing usable."""

    @property
    def inertia(self) -> float: ...

    @property
    def center_tallies(self) -> list[np.ndarray]: ...

    @property
    def extents(self) -> tuple[Floats, Floats]:
        """A point at or near each group's mean, and the distance to its farthest row."""

    def labels(self) -> Codes: ...

    def row(self, position: int) -> tuple[pl.DataFrame, Floats, int]:
        """Give one row's values, its prepared form and its group."""

    def positions(self, at_hand: Ints) -> Ints:
        """Turn positions among the rows at hand into positions in the user's table."""

    def refitter(
        self, inputs: "ExplanationInput", wanted: list[Columns], workers: Workers
    ) -> Callable[[Columns], Refitted]:
        """Prepare to fit the rows again without each of the `wanted` sets of matrix columns."""

    def tree_note(self, grown_on: int) -> Message:
        """Say on which rows a rule tree was grown and measured, if not on all."""


@dataclass(frozen=True)
class ExplanationInput:
    """`table` and `grouping` hold the rows at hand: all of them, or a sample of a cluster's."""

    table: Prepared
    grouping: Grouping
    metric: Metric
    refit: Refit | None
    """None for groups that were given, with no way to make them again."""
    seed: int
    all_rows: AllRows
    refit_notes: tuple[Message, ...] = ()
    """How a refit differs from the first fit."""
    has_light_refits: bool = False
    """Whether refits may run on several threads at once, and need little memory beyond the rows."""

    @property
    def refits_side_by_side(self) -> bool:
        """Whether each thread takes a whole refit, since a short one leaves the others idle."""
        return self.has_light_refits and self.table.rows.size <= _SHORT_FIT_CELLS

    @property
    def labels(self) -> Codes:
        return self.grouping.labels

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    def fit(self, rows: Floats, dropped: Sequence[int], workers: Workers) -> Grouping:
        """Group any prepared rows as the first were, without these matrix columns."""
        assert self.refit is not None
        return self.refit(rows, dropped, workers)

    def refitted(self, dropped: Columns, workers: Workers) -> Refitted:
        """Fit the rows at hand again, without these matrix columns."""
        grouping = self.fit(self.table.rows, dropped, workers)
        return Refitted(grouping, 1 - agreement(self.labels, grouping.labels))
