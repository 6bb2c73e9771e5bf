"""The leaves of a k-d tree, each a tile of points with a box around it.

The boxes are laid out in lanes too, so a search measures `LANES` of them at once and needs no
inner nodes. Where there are too many columns for boxes to rule anything out, it is a plain scan.
"""

from typing import NamedTuple

import numpy as np

from bateia.clustering.tiles import MANHATTAN, in_lanes
from bateia.runtime import lanes
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.lanes import LANES, Lanes


class Boxes(NamedTuple):
    """Points in tiles of near ones. Spare lanes, and spare boxes, lie at infinity."""

    order: Ints
    """The point in each lane, tile after tile."""
    tiles: Floats
    lows: Floats
    highs: Floats


def boxes_of(points: Floats) -> Boxes:
    """Halve the points along their widest column, again and again, until each part is a tile."""
    order = np.arange(len(points))
    columns = np.array(points.T, order="C")
    waiting = [(0, len(points))]
    while waiting:
        start, stop = waiting.pop()
        if stop - start > LANES:
            # Whole tiles, and whole sets of `LANES` tiles, so that each set lies close together.
            unit = LANES if stop - start <= LANES**2 else LANES**2
            middle = start + -(-(stop - start) // (2 * unit)) * unit
            _split(columns, order, start, middle, stop)
            waiting += [(start, middle), (middle, stop)]
    starts = np.arange(0, len(points), LANES)
    return Boxes(
        order=order,
        tiles=in_lanes(columns.T, np.inf),
        lows=in_lanes(np.minimum.reduceat(columns, starts, axis=1).T, np.inf),
        highs=in_lanes(np.maximum.reduceat(columns, starts, axis=1).T, np.inf),
    )


@kernel
def _split(columns: Floats, order: Ints, start: int, middle: int, stop: int) -> None:
    """Move the points that are lowest in the widest column before `middle`, by Hoare's FIND."""
    widest, most = 0, 0.0
    for column in range(len(columns)):
        low = high = columns[column, start]
        for point in range(start, stop):
            low, high = min(low, columns[column, point]), max(high, columns[column, point])
        if high - low > most:
            widest, most = column, high - low
    values, first, last = columns[widest], start, stop - 1
    while first < last:
        # A scattered choice of pivot, since sorted halves are a worst case of any fixed one.
        pivot = values[first + (first + last) * 7919 % (last - first + 1)]
        left, right = first, last
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                order[left], order[right] = order[right], order[left]
                for column in range(len(columns)):
                    held = columns[column, left]
                    columns[column, left] = columns[column, right]
                    columns[column, right] = held
                left, right = left + 1, right - 1
        if right < middle:
            first = left
        if middle < left:
            last = right


@kernel_part
def box_distances(lows: Floats, highs: Floats, points: Floats, point: int, form: int) -> Lanes:
    """The distance from one point to each of `LANES` boxes, in a ranking form.

    It rounds as `distances` does, so it is never more than the distance to a point in the box.
    """
    total = lanes.fill(0.0)
    for feature in range(points.shape[1]):
        value = lanes.fill(points[np.uint64(point), feature])
        inside = lanes.maximum(
            lanes.minimum(value, lanes.load(highs, feature)), lanes.load(lows, feature)
        )
        gap = inside - value
        if form == MANHATTAN:
            total = total + lanes.absolute(gap)
        else:
            total = lanes.multiply_add(gap, gap, total)
    return total
