"""What any clustering method hands to the rest of Bateia."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from bateia.clustering.predictors import NO_GROUP, Nearest, Predictor, renumber
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.blocks import spans
from bateia.runtime.workers import Workers
from bateia.text import Message

# A judgement: in wider rows, a pass for each column is slower than one for each group.
_WIDE_COLUMNS = 64


@dataclass(frozen=True)
class Partition:
    """The groups of the fitted rows, and a `predictor` that gives those rows the same `labels`.

    Groups are numbered from 0, as a rule largest first. A row in no group has the label -1.
    """

    labels: Codes
    predictor: Predictor
    converged: bool = True
    medoids: Ints | None = None
    hierarchy: "Hierarchy | None" = None
    searched_rows: int | None = None
    """How many rows the method itself saw, if it only assigned the rest."""
    passes: int = 0
    """How many passes over the rows the search for medoids took."""
    notes: tuple[Message, ...] = ()
    """What the method has to tell of this fit."""
    keeps_numbers: bool = False
    """Whether the numbers are an earlier model's, and must not be sorted by size."""

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    def with_note(self, note: Message) -> "Partition":
        return replace(self, notes=(*self.notes, note))

    def by_size(self) -> "Partition":
        """Renumber the groups from the largest to the smallest."""
        return self.in_order(size_order(self.labels))

    def in_order(self, order: Ints) -> "Partition":
        """Renumber the groups so that group `order[i]` becomes group i."""
        numbers = np.argsort(order).astype(np.int32)
        return replace(
            self,
            labels=renumber(self.labels, numbers),
            predictor=self.predictor.renumbered(numbers),
            medoids=None if self.medoids is None else self.medoids[order],
        )


class Hierarchy(Protocol):
    """A tree of groups within groups, which can be cut at any k."""

    @property
    def is_complete(self) -> bool:
        """Whether the whole tree is at hand. If not, `linkage` has to grow the rest."""

    @property
    def leaves(self) -> Ints:
        """The row at each leaf."""

    @property
    def least_group(self) -> int:
        """The size of the smallest branch that a cut makes a group of."""

    def linkage(self, workers: Workers) -> Floats:
        """The tree in SciPy's format."""

    def cut(self, k: int, workers: Workers) -> Partition:
        """Cut the tree into k groups."""

    def cut_through_copies(self, k: int, workers: Workers) -> Partition:
        """Cut the tree into k groups, even if that parts equal rows."""

    def groups_at(self, height: float, workers: Workers) -> int:
        """How many groups the merges up to `height` leave."""

    def lowest_undone(self, k: int) -> float | None:
        """The height of the lowest merge undone by a cut already made at k, if any is left."""


def label_counts(labels: Codes, k: int = 0) -> Ints:
    """Count the rows in no group, and then those of each group, of which there are at least k."""
    return np.bincount(_bins(labels), minlength=k + 1)


def group_sizes(labels: Codes, k: int = 0) -> Ints:
    """Count the rows of each group, of which there are at least k."""
    return label_counts(labels, k)[1:]


def size_order(labels: Codes) -> Ints:
    """List the groups, largest first, and on a tie the one that appears first."""
    sizes = group_sizes(labels)
    first_rows = np.full(len(sizes) + 1, len(labels))
    np.minimum.at(first_rows, _bins(labels), np.arange(len(labels)))
    return np.lexsort((first_rows[1:], -sizes))


def means_as_landmarks(rows: Floats, labels: Codes) -> Nearest:
    """Make a predictor from the means of the groups."""
    return Nearest(group_means(rows, labels, int(labels.max()) + 1))


def group_means(rows: Floats, labels: Codes, k: int) -> Floats:
    """The mean row of each of k groups. An empty group gets zeros."""
    if rows.shape[1] > _WIDE_COLUMNS and k:
        sums = np.stack([rows[labels == group].sum(axis=0) for group in range(k)])
    else:
        bins = _bins(labels)
        sums = np.column_stack([np.bincount(bins, column, k + 1)[1:] for column in rows.T])
    return np.asarray(sums / np.maximum(group_sizes(labels, k), 1)[:, None])


def squared_errors(rows: Floats, labels: Codes) -> Floats:
    """Each row's squared distance to its group's mean, or 0. They add up to the inertia."""
    means = group_means(rows, labels, max(int(labels.max()) + 1, 1))
    gaps = (rows[span] - means[labels[span]] for span in spans(len(rows)))
    errors = np.concatenate([np.einsum("ij,ij->i", gap, gap) for gap in gaps])
    errors[labels == NO_GROUP] = 0
    return errors


def _bins(labels: Codes) -> Ints:
    """Shift the labels for `np.bincount`, so that bin 0 takes the rows in no group."""
    return np.add(labels, 1, dtype=np.int64)
