"""Distances from `LANES` rows at once.

A tile holds those rows feature-major, one row a lane. Coordinates are subtracted before they
are squared: the x² - 2xy + y² form loses everything at large offsets.
"""

import numpy as np

from bateia.runtime import lanes
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.jit import kernel_part
from bateia.runtime.lanes import LANES, Lanes


@kernel_part
def tile_range(tile: Floats, rows: Floats, start: int, stop: int) -> None:
    """Copy up to `LANES` rows from `start`. Spare lanes repeat the last row before `stop`."""
    for lane in range(LANES):
        row = np.uint64(min(start + lane, stop - 1))
        for feature in range(rows.shape[1]):
            tile[feature, lane] = rows[row, feature]


@kernel_part
def tile_chosen(tile: Floats, rows: Floats, chosen: Codes, start: int, stop: int) -> None:
    """As `tile_range`, for the rows listed in `chosen[start:stop]`."""
    features = rows.shape[1]
    for lane in range(LANES):
        # Scattered rows defeat the processor's own look-ahead, so ask for the next tile's.
        upcoming = chosen[np.uint64(min(start + lane + LANES, stop - 1))] * features
        for line in range(features // 8 + 1):
            lanes.prefetch(rows, upcoming + min(8 * line, features - 1))
        row = np.uint64(chosen[np.uint64(min(start + lane, stop - 1))])
        for feature in range(rows.shape[1]):
            tile[feature, lane] = rows[row, feature]


@kernel_part
def squared_distances(tile: Floats, points: Floats, point: int) -> Lanes:
    total = lanes.fill(0.0)
    for feature in range(points.shape[1]):
        gap = lanes.load(tile, feature) - points[np.uint64(point), feature]
        total = lanes.multiply_add(gap, gap, total)
    return total


@kernel_part
def manhattan_distances(tile: Floats, points: Floats, point: int) -> Lanes:
    total = lanes.fill(0.0)
    for feature in range(points.shape[1]):
        total = total + lanes.absolute(
            lanes.load(tile, feature) - points[np.uint64(point), feature]
        )
    return total
