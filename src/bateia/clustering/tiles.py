"""Distances from `LANES` rows at once.

A tile holds those rows feature-major, one row a lane. Coordinates are subtracted before they
are squared: the x² - 2xy + y² form loses everything at large offsets.
"""

import math

import numpy as np

from bateia.runtime import lanes
from bateia.runtime.arrays import Floats
from bateia.runtime.jit import kernel_part
from bateia.runtime.lanes import LANES, Lanes

FORMS = ("euclidean", "sqeuclidean", "manhattan")
EUCLIDEAN, SQUARED, MANHATTAN = range(3)


# One point's sums leave AVX-512 waiting, and fill smaller registers. The answers are the same.
POINTS_AT_ONCE = 2 if lanes.has_avx512() else 1


def ranking_form(form: int) -> int:
    """A form that puts distances in the same order, with no square root."""
    return SQUARED if form == EUCLIDEAN else form


def from_ranking(ranked: Floats, form: int) -> Floats:
    """Turn distances in the ranking form of `form` into distances in `form`."""
    return np.sqrt(ranked) if form == EUCLIDEAN else ranked


def in_lanes(values: Floats, spare: float) -> Floats:
    """Lay out one value or row a lane, tile after tile. Lanes past the end hold `spare`."""
    padded = np.full((-(-len(values) // LANES) * LANES, *values.shape[1:]), spare)
    padded[: len(values)] = values
    return np.ascontiguousarray(np.moveaxis(padded.reshape(-1, LANES, *values.shape[1:]), 1, -1))


def aligned_zeros(*shape: int) -> Floats:
    """Make an array of lanes that starts on a cache line, which halves the cost of a load."""
    cells = np.zeros(math.prod(shape) * LANES + 8)
    first = -cells.ctypes.data % 64 // 8
    return cells[first : first - 8].reshape(*shape, LANES)


@kernel_part
def tile_range(tile: Floats, rows: Floats, start: int, stop: int) -> None:
    """Copy up to `LANES` rows from `start`. Spare lanes repeat the last row before `stop`."""
    for lane in range(LANES):
        row = np.uint64(min(start + lane, stop - 1))
        for feature in range(rows.shape[1]):
            tile[feature, lane] = rows[row, feature]


@kernel_part
def squared_distances(tile: Floats, points: Floats, point: int) -> Lanes:
    """The squared Euclidean distance from each row of the tile to one point."""
    total = lanes.fill(0.0)
    for feature in range(points.shape[1]):
        gap = lanes.load(tile, feature) - points[np.uint64(point), feature]
        total = lanes.multiply_add(gap, gap, total)
    return total


@kernel_part
def distances(tile: Floats, points: Floats, point: int, form: int) -> Lanes:
    """The distance from each row of the tile to one point. `form` is a position in `FORMS`."""
    if form != MANHATTAN:
        squared = squared_distances(tile, points, point)
        return lanes.sqrt(squared) if form == EUCLIDEAN else squared
    total = lanes.fill(0.0)
    for feature in range(points.shape[1]):
        gap = lanes.load(tile, feature) - points[np.uint64(point), feature]
        total = total + lanes.absolute(gap)
    return total


@kernel_part
def distances_to_two(
    tile: Floats, points: Floats, first: int, second: int, form: int
) -> tuple[Lanes, Lanes]:
    """The `distances` to two points, whose sums overlap in time and share each load.

    The second is to be used only if `POINTS_AT_ONCE` is 2.
    """
    if POINTS_AT_ONCE == 1:
        apart = distances(tile, points, first, form)
        return apart, apart
    a, b = np.uint64(first), np.uint64(second)
    to_a = to_b = lanes.fill(0.0)
    if form == MANHATTAN:
        for feature in range(points.shape[1]):
            values = lanes.load(tile, feature)
            to_a = to_a + lanes.absolute(values - points[a, feature])
            to_b = to_b + lanes.absolute(values - points[b, feature])
        return to_a, to_b
    for feature in range(points.shape[1]):
        values = lanes.load(tile, feature)
        gap_a, gap_b = values - points[a, feature], values - points[b, feature]
        to_a, to_b = lanes.multiply_add(gap_a, gap_a, to_a), lanes.multiply_add(gap_b, gap_b, to_b)
    return (lanes.sqrt(to_a), lanes.sqrt(to_b)) if form == EUCLIDEAN else (to_a, to_b)


@kernel_part
def first_lowest(lowest: Lanes, tiles: Lanes, scratch: Floats) -> tuple[int, float]:
    """Find the first row with the lowest value, and that value.

    `lowest` is each lane's lowest value, and `tiles` the tile that held it. `scratch` has two rows
    of lanes.
    """
    lanes.store(scratch, 0, lowest)
    lanes.store(scratch, 1, tiles)
    best = 0
    for lane in range(1, LANES):
        if scratch[0, lane] < scratch[0, best] or (
            scratch[0, lane] == scratch[0, best] and scratch[1, lane] < scratch[1, best]
        ):
            best = lane
    return int(scratch[1, best]) * LANES + best, scratch[0, best]
