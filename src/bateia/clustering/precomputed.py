"""A matrix of distances, the caller's or one made for wide rows, and k-medoids' view of it.

The matrix is symmetric, with zeros on its diagonal and nothing negative.
"""

from dataclasses import dataclass

import numpy as np

from bateia.clustering.kmeans.starts import greedy_positions
from bateia.clustering.tiles import EUCLIDEAN, in_lanes
from bateia.runtime.arrays import Codes, Floats, Ints, frozen_floats
from bateia.runtime.jit import kernel
from bateia.runtime.workers import Workers

# Rows of the matrix that are copied at once. A judgement: 40 MB where it has 20,000 columns.
STRIP_ROWS = 256
# Judgements: past this many columns it pays to measure each pair only once, and this many rows
# take 72 MB.
_WIDE_COLUMNS, _MOST_STORED_ROWS = 64, 3_000
# Under this share of two rows' squared lengths, a product leaves their distance too few digits.
_TOO_NEAR = 1e-4


def wide_distances(points: Floats, form: int) -> Floats | None:
    """Measure every pair of a few wide rows by one matrix product. Give None for other rows."""
    if form != EUCLIDEAN or points.shape[1] <= _WIDE_COLUMNS or len(points) > _MOST_STORED_ROWS:
        return None
    centered = points - points.mean(axis=0)
    squared = centered @ centered.T
    lengths, first_copies = squared.diagonal().copy(), np.arange(len(points))
    for row, own in enumerate(squared):
        both = lengths + lengths[row]
        own[:] = both - 2 * own
        if len(near := np.flatnonzero(own <= _TOO_NEAR * both)) > 1:
            own[near] = np.square(points[near] - points[row]).sum(axis=1)
            first_copies[row] = own.argmin()
    if (first_copies < np.arange(len(points))).any():
        # Copies get equal lines, however the product was rounded.
        squared = squared[np.ix_(first_copies, first_copies)]
    return frozen_floats(np.sqrt(squared, out=squared))


@dataclass(frozen=True)
class StoredDistances:
    """The `Distances` of k-medoids, looked up in a matrix."""

    rows: Floats

    def among(self, positions: Ints) -> "StoredDistances":
        return StoredDistances(frozen_floats(self.rows[np.ix_(positions, positions)]))

    def start(self, init: str, k: int, random: np.random.Generator, workers: Workers) -> Ints:
        if init == "random":
            return random.choice(len(self.rows), k, replace=False)
        return greedy_positions(self._try_rows, len(self.rows), k, random, workers)

    def two_nearest(self, medoids: Ints) -> tuple[Codes, Floats, Floats]:
        to_medoids = self.rows[medoids]
        owners = to_medoids.argmin(axis=0).astype(np.int32)
        first = to_medoids.min(axis=0)
        to_medoids[owners, np.arange(len(owners))] = np.inf
        return owners, first, to_medoids.min(axis=0)

    def best_swap(
        self, candidates: Ints, owners: Codes, first: Floats, second: Floats, k: int
    ) -> tuple[float, int, int]:
        changes = _swap_changes(self.rows, candidates, owners, first, second, k)
        medoid, candidate = divmod(int(changes.argmin()), len(candidates))
        return changes[medoid, candidate], candidate, medoid

    def _try_rows(self, drawn: Ints, costs: Floats, trial_costs: Floats) -> Floats:
        """Store each row's cost were each drawn row a medoid, and return the sums by tile."""
        for trial, row in enumerate(drawn):
            trial_costs[trial] = np.minimum(costs, in_lanes(np.square(self.rows[row]), 0.0))
        return np.asarray(trial_costs[: len(drawn)].sum(axis=2))


@kernel
def _swap_changes(
    matrix: Floats, candidates: Ints, owners: Codes, first: Floats, second: Floats, k: int
) -> Floats:
    """The change in the loss, by the medoid that leaves and the candidate that takes its place."""
    changes = np.zeros((k, len(candidates)))
    for at in range(len(candidates)):
        gain = 0.0
        for row in range(len(matrix)):
            change = min(matrix[candidates[at], row], second[row]) - first[row]
            gain += min(change, 0.0)
            changes[owners[row], at] += max(change, 0.0)
        for medoid in range(k):
            changes[medoid, at] += gain
    return changes
