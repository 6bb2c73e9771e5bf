"""What any clustering method hands to the rest of Bateia."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from bateia.clustering.predictors import Nearest, Predictor
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.blocks import spans
from bateia.runtime.workers import Workers


@dataclass(frozen=True)
class Partition:
    """Group 0 is the largest, and `predictor` gives the fitted rows their `labels`."""

    labels: Codes
    predictor: Predictor
    converged: bool = True
    medoids: Ints | None = None
    hierarchy: "Hierarchy | None" = None
    searched_rows: int | None = None
    """How many rows the method itself saw, if it only assigned the rest."""
    passes: int = 0

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    def by_size(self) -> "Partition":
        return self.in_order(size_order(self.labels))

    def in_order(self, order: Ints) -> "Partition":
        numbers = np.argsort(order).astype(np.int32)
        return replace(
            self,
            labels=numbers[self.labels],
            predictor=self.predictor.renumbered(numbers),
            medoids=None if self.medoids is None else self.medoids[order],
        )


class Hierarchy(Protocol):
    def linkage(self, workers: Workers) -> Floats:
        """The tree in SciPy's format."""

    def cut(self, k: int, workers: Workers) -> Partition: ...

    def groups_at(self, height: float, workers: Workers) -> int:
        """How many groups the merges up to `height` leave."""


Method = Callable[[Floats, int, Workers], Partition]


def size_order(labels: Codes) -> Ints:
    """The groups: largest first, and on a tie the one that appears first."""
    first_rows = np.full(int(labels.max()) + 1, len(labels))
    np.minimum.at(first_rows, labels, np.arange(len(labels)))
    return np.lexsort((first_rows, -np.bincount(labels)))


def means_as_landmarks(rows: Floats, labels: Codes) -> Nearest:
    k = int(labels.max()) + 1
    return Nearest(group_means(rows, labels, k), np.arange(k, dtype=np.int32))


def group_means(rows: Floats, labels: Codes, k: int) -> Floats:
    """An empty group gets zeros."""
    sums = np.column_stack([np.bincount(labels, column, k) for column in rows.T])
    return sums / np.maximum(np.bincount(labels, minlength=k), 1)[:, None]


def squared_errors(rows: Floats, labels: Codes) -> Floats:
    """Each row's squared distance to its group's mean. They add up to the inertia."""
    means = group_means(rows, labels, int(labels.max()) + 1)
    gaps = (rows[span] - means[labels[span]] for span in spans(len(rows)))
    return np.concatenate([np.einsum("ij,ij->i", gap, gap) for gap in gaps])
