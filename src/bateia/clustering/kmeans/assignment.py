"""The assignment step of k-means on one block of rows, skipping what cannot change.

Each row keeps one bound, after Hamerly: its margin, by how much its second centre is farther
than its own. Moving centres use up margins, by one amount for a whole group, so only a row
whose margin is spent is looked at again. Those rows are tiled by group, and a tile is compared
only with the centres near that group. The labels are exactly those of a full search.
"""

from typing import NamedTuple

import numpy as np

from bateia.clustering.kmeans.weights import Block, rows_and_weights, weighted_sums
from bateia.clustering.tiles import squared_distances, tile_chosen, tile_range
from bateia.runtime import lanes
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.lanes import LANES

# Rounding must never make a margin look larger than it is.
_SAFETY = 1 - 1e-10
# A centre over 2 radii from a tile's own cannot win a row. Stopping later leaves wider margins, and
# how much later is a judgement.
_REACH_IN_RADII = 3.0
# A search keeps its state in the rows of an array, which leaves the registers to the distances.
_WINNER, _MARGIN, _OWN, _BEST, _SECOND = range(5)


class FarRow(NamedTuple):
    """A row that an empty group may take."""

    cost: float
    label: int
    values: Floats
    weight: float


class Totals(NamedTuple):
    """Each group's sum of rows and its size. With weights, the size is the total weight."""

    sums: Floats
    sizes: np.ndarray

    def plus(self, other: "Totals") -> "Totals":
        return Totals(self.sums + other.sums, self.sizes + other.sizes)


class Assignment:
    """A block's rows with their labels, and the totals of each group within the block."""

    def __init__(self, block: Block, k: int) -> None:
        rows, self._weights = rows_and_weights(block)
        self.rows = rows
        self.labels = np.full(len(rows), k, np.int32)  # k stands for "no group yet"
        self._expiry = np.zeros(len(rows))
        self._sums = np.zeros((k + 1, rows.shape[1]))
        self._sizes = np.zeros(k + 1, np.int64)

    def update(self, centers: Floats, spent: Floats) -> Totals:
        """Give each row its nearest centre, and return the totals.

        `spent[c]` is all the margin that group c has lost since the first step.
        """
        _reassign(self.rows, self.labels, self._expiry, self._sums, self._sizes, centers, spent)
        if self._weights is None:
            return Totals(self._sums[:-1], self._sizes[:-1])
        # Summed afresh: taking a heavy row out of a running sum would wipe out the light ones.
        return Totals(*weighted_sums(self.rows, self._weights, self.labels, len(centers)))

    def inertias(self, centers: Floats) -> Floats:
        if self._weights is None:
            return _inertias(self.rows, self.labels, centers)
        costs = self._costs(centers) * self._weights
        return np.asarray(np.bincount(self.labels, costs, len(centers)), np.float64)

    def farthest(self, centers: Floats, count: int) -> list[FarRow]:
        """The `count` rows that lie farthest from their centres."""
        costs = self._costs(centers)
        worst = np.argsort(-costs, kind="stable")[:count]
        weights = [1] * len(worst) if self._weights is None else self._weights[worst].tolist()
        return list(map(FarRow, costs[worst], self.labels[worst], self.rows[worst], weights))

    def get_labels(self) -> Codes:
        return self.labels

    def _costs(self, centers: Floats) -> Floats:
        """Each row's squared distance to its centre."""
        return np.asarray(np.square(self.rows - centers[self.labels]).sum(axis=1))


@kernel
def _reassign(
    rows: Floats,
    labels: Codes,
    expiry: Floats,
    sums: Floats,
    sizes: Ints,
    centers: Floats,
    spent: Floats,
) -> None:
    """Search again for the rows whose margin is spent, and update the labels and totals."""
    k, features = centers.shape
    stale = np.empty(len(rows) + 1, np.int32)
    by_group = np.empty(len(rows), np.int32)
    ends = np.empty(k + 1, np.int32)
    if _sort_stale(labels, expiry, spent, stale, by_group, ends) == 0:
        return

    tile = np.empty((features, LANES))
    found = np.zeros((5, LANES))
    center_tiles = np.empty(((k + LANES - 1) // LANES, features, LANES))
    for part in range(len(center_tiles)):
        tile_range(center_tiles[part], centers, part * LANES, k)
    apart = np.zeros((len(center_tiles), LANES))

    for group in range(k + 1):
        first = ends[group - 1] if group else 0
        stop = ends[group]
        if first == stop:
            continue
        for part in range(len(center_tiles) if group < k else 0):
            gaps = squared_distances(center_tiles[part], centers, group)
            lanes.store(apart, part, lanes.sqrt(gaps))
        for start in range(first, stop, LANES):
            tile_chosen(tile, rows, by_group, start, stop)
            _search(tile, centers, group, apart, found)
            for lane in range(min(LANES, stop - start)):
                row = np.uint32(by_group[start + lane])
                winner = np.uint32(found[_WINNER, lane])
                expiry[row] = found[_MARGIN, lane] + spent[winner] * _SAFETY
                if winner != group:
                    labels[row] = winner
                    sizes[group] -= 1
                    sizes[winner] += 1
                    for feature in range(features):
                        sums[winner, feature] += rows[row, feature]
                    for feature in range(features if group < k else 0):
                        sums[group, feature] -= rows[row, feature]


@kernel_part
def _sort_stale(
    labels: Codes, expiry: Floats, spent: Floats, stale: Codes, by_group: Codes, ends: Codes
) -> int:
    """List the rows whose margin is spent, group after group, and count them."""
    count = 0
    for row in range(len(labels)):
        stale[np.uint64(count)] = row
        count += int(expiry[row] <= spent[np.uint32(labels[row])])
    for group in range(len(ends)):
        ends[group] = 0
    for position in range(count):
        ends[np.uint32(labels[np.uint32(stale[position])])] += 1
    before = 0
    for group in range(len(ends)):
        ends[group], before = before, before + ends[group]
    for position in range(count):
        label = np.uint32(labels[np.uint32(stale[position])])
        by_group[np.uint32(ends[label])] = stale[position]
        ends[label] += 1
    return count


@kernel_part
def _search(tile: Floats, centers: Floats, group: int, apart: Floats, found: Floats) -> None:
    """Store each lane's nearest centre (the first, on a tie) and its margin in `found`."""
    reach = np.inf
    lanes.store(found, _OWN, lanes.fill(0.0))
    if group < len(centers):
        own = squared_distances(tile, centers, group)
        reach = _REACH_IN_RADII * np.sqrt(lanes.largest(own))
        lanes.store(found, _OWN, own)
    lanes.store(found, _BEST, lanes.fill(np.inf))
    lanes.store(found, _SECOND, lanes.fill(np.inf))
    nearest_skipped = np.inf
    for center in range(len(centers)):
        gap = apart[np.uint64(center // LANES), np.uint64(center % LANES)]
        if gap > reach:
            nearest_skipped = min(nearest_skipped, gap)
            continue
        cost = (
            lanes.load(found, _OWN) if center == group else squared_distances(tile, centers, center)
        )
        best = lanes.load(found, _BEST)
        lanes.store(
            found, _WINNER, lanes.where_less(cost, best, float(center), lanes.load(found, _WINNER))
        )
        lanes.store(
            found, _SECOND, lanes.minimum(lanes.load(found, _SECOND), lanes.maximum(best, cost))
        )
        lanes.store(found, _BEST, lanes.minimum(best, cost))
    runner_up = lanes.sqrt(lanes.load(found, _SECOND))
    if nearest_skipped < np.inf:
        runner_up = lanes.minimum(
            runner_up, lanes.fill(nearest_skipped) - lanes.sqrt(lanes.load(found, _OWN))
        )
    lanes.store(found, _MARGIN, runner_up * _SAFETY - lanes.sqrt(lanes.load(found, _BEST)))


@kernel
def _inertias(rows: Floats, labels: Codes, centers: Floats) -> Floats:
    """Sum each group's squared distances to its centre."""
    inertias = np.zeros(len(centers))
    for row in range(len(rows)):
        label = np.uint32(labels[row])
        cost = 0.0
        for feature in range(rows.shape[1]):
            gap = rows[row, feature] - centers[label, feature]
            cost += gap * gap
        inertias[label] += cost
    return inertias
