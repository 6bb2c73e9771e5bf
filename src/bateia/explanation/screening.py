"""What dropping each column of a wide table would do, estimated for all the columns at once.

Without a column, each row goes to the nearest of the groups' means as they are. The silhouette's
change comes from its slope in the squared distances, of which each column is one term.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bateia.clustering.partition import group_means
from bateia.clustering.quality.agreement import agreement
from bateia.clustering.quality.sampling import Sample
from bateia.explanation.inputs import Columns, ExplanationInput
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.blocks import spans
from bateia.runtime.workers import Workers
from bateia.text import Message

# Judgements of how long a user will wait: the most features that are all dropped and refitted,
# and the most refits in a wider table.
MOST_FEATURES = 40
MOST_REFITS = 20

# Judgements. Columns could matter if the estimate reaches this part of the noise floor, or if they
# hold this share of all the variance, or of the squared gap from a group to its nearest.
_PART_OF_FLOOR = 0.25
_LARGE_SHARE = 0.1
# A judgement: the means stand for the groups if this share of the rows is nearest to its own.
_NEAREST_OWN = 0.9
# The distances that a thread holds at once, and the share of two rows' squared lengths under which
# their squared distance is lost in rounding.
_DISTANCES_AT_ONCE = 250_000
_ROUNDING = 1e-10


def is_screened(inputs: ExplanationInput) -> bool:
    """Whether the table is wide, and its columns add up to the distances that were clustered."""
    is_additive = inputs.metric.name == "euclidean" and inputs.grouping.space is inputs.table.rows
    return is_additive and len(inputs.table.preparation.features) > MOST_FEATURES


class Screen:
    """Estimates the groups without some columns, with no refit."""

    def __init__(self, inputs: ExplanationInput) -> None:
        self._labels = inputs.labels
        self._rows = _centered(inputs.table.rows)
        self._means = group_means(self._rows, inputs.labels, max(inputs.k, 1))
        self._costs = _costs(self._rows, self._means)
        self._nearest = self._costs.argmin(axis=1)
        self._changes: dict[Columns, float] = {}

    def labels(self, dropped: Columns) -> Codes:
        """Move each row whose nearest mean is another without these columns."""
        own = _costs(self._rows[:, dropped], self._means[:, dropped])
        nearest = (self._costs - own).argmin(axis=1)
        moves = (nearest != self._nearest) & (self._labels >= 0)
        return np.where(moves, nearest, self._labels).astype(np.int32)

    def change(self, dropped: Columns) -> float:
        """1 minus the adjusted Rand index between the groups and those `labels`."""
        if dropped not in self._changes:
            labels = self.labels(dropped)
            is_same = np.array_equal(labels, self._labels)
            self._changes[dropped] = 0.0 if is_same else 1 - agreement(self._labels, labels)
        return self._changes[dropped]

    def worth_refitting(self, wanted: Sequence[Columns], floor: float) -> list[Columns]:
        """Choose the sets of columns without which the groups could change by over `floor`."""

        def claim(columns: Columns) -> float:
            share = float(self._shares[:, columns].sum(axis=1).max())
            return max(self.change(columns) / (_PART_OF_FLOOR * floor), share / _LARGE_SHARE)

        leading = sorted(wanted, key=claim, reverse=True)[:MOST_REFITS]
        if np.mean(self._nearest == self._labels) < _NEAREST_OWN:
            return leading
        return [columns for columns in leading if claim(columns) >= 1]

    @cached_property
    def _shares(self) -> Floats:
        """Each column's share of the variance, and of the gap from each mean to its nearest."""
        costs = _costs(self._means, self._means)
        np.fill_diagonal(costs, np.inf)
        gaps = self._means - self._means[costs.argmin(axis=1)]
        parts = np.vstack([np.einsum("ij,ij->j", self._rows, self._rows), np.square(gaps)])
        return _over(parts, parts.sum(axis=1, keepdims=True))


def silhouette_slopes(inputs: ExplanationInput, sample: Sample, workers: Workers) -> Floats:
    """Give what each matrix column adds to the silhouette, to first order, if no row moves."""
    is_grouped = inputs.labels[sample.rows] >= 0
    drawn, weights = sample.rows[is_grouped], sample.weights[is_grouped]
    groups, labels = np.unique(inputs.labels[drawn], return_inverse=True)
    if len(groups) < 2:
        return np.zeros(inputs.table.rows.shape[1])
    order = np.argsort(labels, kind="stable")
    rows = _centered(inputs.table.rows[drawn[order]])
    pairs = _GroupedPairs(rows, np.square(rows), labels[order], weights[order] / weights.sum())
    strips = spans(len(rows), max(32, _DISTANCES_AT_ONCE // len(rows)))
    return np.asarray(np.sum(workers.map(pairs.slopes, strips, Message("progress.silhouette")), 0))


@dataclass(frozen=True)
class _GroupedPairs:
    """Centred rows in the order of their groups, and each one's weight in the mean silhouette."""

    rows: Floats
    squares: Floats
    labels: np.ndarray
    weights: Floats

    def slopes(self, strip: slice) -> Floats:
        """Sum each column's squared gaps from these rows, times the silhouette's slope in them."""
        lengths = self._lengths[strip, None] + self._lengths
        squared = lengths - 2 * self.rows[strip] @ self.rows.T
        apart = np.sqrt(np.where(squared > _ROUNDING * lengths, squared, 0))
        slopes = _over(self._in_distances(apart, strip)[:, self.labels], 2 * apart)
        across = np.einsum("ij,ij->j", self.rows[strip], slopes @ self.rows)
        own = slopes.sum(axis=1) @ self.squares[strip]
        return np.asarray(own - 2 * across + slopes.sum(axis=0) @ self.squares)

    @cached_property
    def _lengths(self) -> Floats:
        return np.asarray(self.squares.sum(axis=1))

    def _in_distances(self, apart: Floats, strip: slice) -> Floats:
        """The silhouette's slope in the distance from each of these rows to one of each group."""
        sizes, each, own = np.bincount(self.labels), np.arange(len(apart)), self.labels[strip]
        sums = np.add.reduceat(apart, np.cumsum(sizes) - sizes, axis=1)
        fellows = sizes[own] - 1.0
        within, means = _over(sums[each, own], fellows), sums / sizes
        means[each, own] = np.inf
        other = means.argmin(axis=1)
        between = means[each, other]
        scale = _over(self.weights[strip] * (fellows > 0), np.maximum(within, between) ** 2)
        slopes = np.zeros(sums.shape)
        slopes[each, own] = -_over(scale * between, fellows)
        slopes[each, other] = scale * within / sizes[other]
        return slopes


def _centered(rows: Floats) -> Floats:
    """Centre and scale the rows as a whole, so that their products keep their precision."""
    rows = rows - np.median(rows, axis=0)
    rows /= np.abs(rows).max() or 1
    return np.asarray(rows - rows.mean(axis=0))


def _costs(rows: Floats, means: Floats) -> Floats:
    """Each row's squared distance to each mean, less the row's own squared length."""
    return np.asarray(np.square(means).sum(axis=1) - 2 * rows @ means.T)


def _over(amounts: Floats, sizes: np.ndarray) -> Floats:
    """Divide, with 0 where the size is 0."""
    return np.asarray(np.divide(amounts, sizes, out=np.zeros(amounts.shape), where=sizes > 0))
