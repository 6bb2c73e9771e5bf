"""The silhouettes of several groupings of the same rows, from one set of distances.

Rows that every grouping keeps together form a cell. A row's distances to a cell are summed once,
and that sum goes to the cell's group in each grouping.
"""

import numpy as np

from bateia.clustering.quality.silhouette import from_means
from bateia.clustering.tiles import (
    FORMS,
    POINTS_AT_ONCE,
    aligned_zeros,
    distances_to_two,
    tile_range,
)
from bateia.runtime import lanes
from bateia.runtime.arrays import Codes, Floats, Ints, frozen_floats
from bateia.runtime.blocks import spans
from bateia.runtime.jit import kernel
from bateia.runtime.lanes import LANES
from bateia.runtime.workers import Workers
from bateia.text import Message


def joint_silhouettes(rows: Floats, groupings: Codes, workers: Workers, metric: str) -> Floats:
    """Compute a row of silhouettes for each row of labels in `groupings`.

    Noise, labelled -1, gets NaN. With one group, every other row scores 0.
    """
    order = np.lexsort(groupings)
    ordered, slots = frozen_floats(rows[order]), (groupings[:, order] + 1).astype(np.int32, "C")
    ends = np.append(np.flatnonzero(np.diff(slots).any(axis=0)) + 1, len(rows))
    sizes = np.stack([np.bincount(one, minlength=slots.max() + 1) for one in slots])
    means = np.empty((2, *slots.shape))
    form = FORMS.index(metric)

    def measure(span: slice) -> None:
        tile = aligned_zeros(rows.shape[1])
        _mean_distances(ordered, slots, ends, sizes, form, span.start, span.stop, tile, means)

    workers.map(measure, spans(len(rows), 16 * LANES), Message("progress.silhouette"))
    values = np.empty(slots.shape)
    for at, (own, other) in enumerate(zip(*means, strict=True)):
        found = from_means(own, np.where(other < np.inf, other, own), sizes[at, slots[at]])
        values[at, order] = np.where(slots[at], found, np.nan)
    return values


@kernel
def _mean_distances(
    rows: Floats,
    slots: Codes,
    ends: Ints,
    sizes: Ints,
    metric: int,
    start: int,
    stop: int,
    tile: Floats,
    means: Floats,
) -> None:
    """Store mean distances to the own group, then to the nearest other. Slot 0 is noise."""
    groupings, width = sizes.shape
    sums = np.empty((groupings * width, LANES))
    for first in range(start, stop, LANES):
        tile_range(tile, rows, first, stop)
        for slot in range(len(sums)):
            lanes.store(sums, slot, lanes.fill(0.0))
        begin = 0
        for end in ends:
            summed = lanes.fill(0.0)
            for row in range(begin, end, POINTS_AT_ONCE):
                apart, next_apart = distances_to_two(tile, rows, row, min(row + 1, end - 1), metric)
                summed = summed + apart
                if POINTS_AT_ONCE == 2 and row + 1 < end:
                    summed = summed + next_apart
            for grouping in range(groupings):
                slot = grouping * width + slots[grouping, begin]
                lanes.store(sums, slot, lanes.load(sums, slot) + summed)
            begin = end
        for grouping in range(groupings):
            for row in range(first, min(first + LANES, stop)):
                own, nearest = slots[grouping, row], np.inf
                for slot in range(1, width):
                    if slot != own and sizes[grouping, slot]:
                        total = sums[grouping * width + slot, row - first]
                        nearest = min(nearest, total / sizes[grouping, slot])
                total = sums[grouping * width + own, row - first]
                means[0, grouping, row] = total / max(sizes[grouping, own] - 1, 1)
                means[1, grouping, row] = nearest
