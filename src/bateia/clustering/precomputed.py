"""K-medoids' view of a matrix of distances that the caller has made.

The matrix is symmetric, with zeros on its diagonal and nothing negative.
"""

from dataclasses import dataclass

import numpy as np

from bateia.clustering.kmeans.starts import greedy_positions
from bateia.clustering.tiles import in_lanes
from bateia.runtime.arrays import Codes, Floats, Ints, frozen_floats
from bateia.runtime.jit import kernel
from bateia.runtime.workers import Workers

# Rows of the matrix that are copied at once. A judgement: 40 MB where it has 20,000 columns.
STRIP_ROWS = 256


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
