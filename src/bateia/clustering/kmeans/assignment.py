"""The assignment step of k-means on one block of rows, skipping what cannot change.

Each row keeps one bound, after Hamerly: its margin, by how much its second centre is farther
than its own. Moving centres use up margins, by one amount for a whole group, so only a row
whose margin is spent is looked at again. Those rows are tiled by group, and screened in single
precision. A row that this leaves in doubt is measured in double precision, so the labels are
exactly those of a full search, which is what a small block gets.
"""

from typing import NamedTuple

import numpy as np

from bateia.clustering.kmeans.screening import (
    AT_ONCE,
    MARGIN,
    WINNER,
    Surroundings,
    screen,
    survey,
    tile_from,
)
from bateia.clustering.kmeans.weights import Block, rows_and_weights, weighted_sums
from bateia.clustering.tiles import squared_distances, tile_range
from bateia.runtime import lanes
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.bits import trailing_zeros
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.lanes import LANES, STRIP

# Rounding must never make a margin look larger than it is.
_SAFETY = 1 - 1e-10
# A judgement: up to these sizes a plain search is quick enough, and it compiles much sooner.
PLAIN_ROWS, PLAIN_CELLS = 700, 8_000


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
        state = self.rows, self.labels, self._sums, self._sizes, centers
        if len(self.rows) <= PLAIN_ROWS and self.rows.size <= PLAIN_CELLS:
            _reassign_all(*state)
        else:
            _reassign_stale(*state, self._expiry, spent)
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
def _reassign_all(rows: Floats, labels: Codes, sums: Floats, sizes: Ints, centers: Floats) -> None:
    """Search again for every row, and update the labels and totals."""
    k, features = centers.shape
    tiles = np.empty((k // LANES + 1, features, LANES))
    for part in range(len(tiles)):
        tile_range(tiles[part], centers, part * LANES, k)
    winners = np.empty(len(rows))
    for row in range(len(rows)):
        winners[row] = _nearest(tiles, rows, row)
    # Group after group, as `_reassign_stale` goes, so that the sums round alike.
    for group in range(k + 1):
        for row in range(len(rows)):
            if (labels[row] == group) & (winners[row] != group):
                _move(rows, labels, sums, sizes, np.uint32(row), np.uint32(winners[row]))


@kernel
def _reassign_stale(
    rows: Floats,
    labels: Codes,
    sums: Floats,
    sizes: Ints,
    centers: Floats,
    expiry: Floats,
    spent: Floats,
) -> None:
    """Search again for the rows whose margin is spent, and update the labels and totals."""
    k, features = centers.shape
    stale = np.empty(len(rows) + 1, np.int32)
    by_group = np.empty(len(rows), np.int32)
    ends = np.empty(k + 1, np.int32)
    if _sort_stale(labels, expiry, spent, stale, by_group, ends) == 0:
        return

    parts = k // LANES + 1  # with a spare lane at least
    around = Surroundings(
        np.empty((parts, features, LANES)),
        np.empty((parts, features, LANES), np.float32),
        np.empty((parts, LANES), np.float32),
        np.empty((parts, LANES), np.float32),
    )
    for part in range(parts):
        tile_range(around.tiles[part], centers, part * LANES, k)
    tile = np.empty((features + STRIP, LANES), np.float32)
    found = np.empty((2, LANES), np.float32)
    starts, near = np.empty(LANES, np.int64), np.empty(k + AT_ONCE, np.int64)

    for group in range(k + 1):
        first = ends[group - 1] if group else 0
        stop = ends[group]
        if first == stop:
            continue
        origin = group % k  # any centre will do for the rows that have none yet
        survey(around, centers, origin)
        for start in range(first, stop, LANES):
            tile_from(tile, rows, by_group, start, stop, centers[origin], starts)
            screen(tile[:features], around, k, origin, near, found)
            for lane in range(min(LANES, stop - start)):
                row = np.uint32(by_group[start + lane])
                winner, margin = np.uint32(found[WINNER, lane]), np.float64(found[MARGIN, lane])
                if not margin > 0:
                    winner = np.uint32(_nearest(around.tiles, rows, int(np.int64(row))))
                    margin = np.float64(0)
                expiry[row] = margin + spent[winner] * _SAFETY
                if winner != group:
                    _move(rows, labels, sums, sizes, row, winner)


@kernel_part
def _move(
    rows: Floats, labels: Codes, sums: Floats, sizes: Ints, row: np.uint32, winner: np.uint32
) -> None:
    """Take a row out of its group, and put it in another."""
    group, labels[row] = np.uint32(labels[row]), winner
    sizes[group] -= 1
    sizes[winner] += 1
    for feature in range(rows.shape[1]):
        sums[winner, feature] += rows[row, feature]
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
def _nearest(center_tiles: Floats, rows: Floats, row: int) -> int:
    """Find one row's nearest centre in double precision: the first, on a tie."""
    nearest, least = 0, np.inf
    for part in range(len(center_tiles)):
        cost = squared_distances(center_tiles[part], rows, row)
        lowest = lanes.smallest(cost)
        if lowest < least:
            lane = trailing_zeros(lanes.bits_at_most(cost, lanes.fill(lowest)))
            nearest, least = part * LANES + int(np.int64(lane)), lowest
    return nearest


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
