"""What the explanations are given: a table, its groups, and a way to fit again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import polars as pl

from bateia.clustering.metric import Metric
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.workers import Workers
from bateia.tables.preparing.preparation import Prepared
from bateia.text import Message


class Grouping(NamedTuple):
    """Rows in the space where they were clustered, and their groups. Noise is labelled -1."""

    space: Floats
    labels: Codes


# Fits prepared rows without the listed matrix columns.
Refit = Callable[[Floats, Sequence[int], Workers], Grouping]


class Refitted(NamedTuple):
    grouping: Grouping
    change: float
    """1 minus the adjusted Rand index against the study's groups."""


class RowsElsewhere(Protocol):
    def labels(self) -> Codes: ...

    def values(self, position: int) -> pl.DataFrame: ...

    def refits(
        self, inputs: "ExplanationInput", dropped: list[tuple[int, ...]], workers: Workers
    ) -> Callable[[tuple[int, ...]], Refitted] | None:
        """Fit all the rows without each set of matrix columns; None if the method cannot."""


@dataclass(frozen=True)
class FullDataStats:
    """The groups over all the rows, where the study's table is the sample at `sampled`."""

    sizes: Ints
    inertia: float
    center_tallies: list[np.ndarray]
    anchors: Floats
    farthest: Floats
    """How far each group's rows lie, at most, from its anchor, a point at or near its mean."""
    sampled: Ints
    notes: list[Message]
    rows: RowsElsewhere


@dataclass(frozen=True)
class ExplanationInput:
    table: Prepared
    grouping: Grouping
    metric: Metric
    refit: Refit
    seed: int
    full_stats: FullDataStats | None = None

    @property
    def labels(self) -> Codes:
        return self.grouping.labels

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1
