"""Exact silhouettes in linear memory, measuring each pair of rows once.

Rows are sorted by group. A strip of one group's rows meets itself and every later row. That
settles the strip's distances to later groups, and adds to the later rows' distances to the
strip's group.
"""

from itertools import pairwise

import numpy as np

from bateia.clustering.tiles import (
    FORMS,
    POINTS_AT_ONCE,
    aligned_zeros,
    distances_to_two,
    tile_range,
)
from bateia.runtime import lanes, progress
from bateia.runtime.arrays import Codes, Floats, Ints, frozen_floats
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.lanes import LANES, Lanes
from bateia.runtime.workers import Workers
from bateia.text import Message

# Judgements: the rows of one task, and the partial sums (32 MB) that may wait to be merged.
_STRIP_ROWS = 4 * LANES
_VALUES_IN_FLIGHT = 4_000_000


def silhouettes(rows: Floats, labels: Codes, workers: Workers, metric: str = "euclidean") -> Floats:
    """Compute each row's silhouette. Labels run from 0 with none unused; a lone row scores 0."""
    order = np.argsort(labels, kind="stable")
    sizes = np.bincount(labels)
    ends = np.cumsum(sizes)
    own, other = _mean_distances(frozen_floats(rows[order]), ends, FORMS.index(metric), workers)
    values = np.empty(len(rows))
    values[order] = from_means(own, other, np.repeat(sizes, sizes))
    return values


def stored_silhouettes(matrix: Floats, labels: Codes) -> Floats:
    """The same, from the distances between all the rows, for two groups or more."""
    sizes, own = np.bincount(labels), labels[:, None] == np.arange(labels.max() + 1)
    sums = matrix @ own.astype(float)
    other = np.where(own, np.inf, sums / sizes).min(axis=1)
    return from_means(sums[own] / np.maximum(sizes[labels] - 1, 1), other, sizes[labels])


def from_means(own: Floats, other: Floats, group_sizes: Ints) -> Floats:
    """Silhouettes from each row's mean distance to its own group and to the nearest other."""
    larger = np.maximum(own, other)
    defined = (larger > 0) & (group_sizes > 1)
    return np.divide(other - own, larger, out=np.zeros(len(own)), where=defined)


def _mean_distances(
    rows: Floats, ends: Ints, metric: int, workers: Workers
) -> tuple[Floats, Floats]:
    """Each row's mean distance to its own group and to the nearest other. Groups end at `ends`."""
    groups = list(pairwise([0, *ends.tolist()]))
    strips = [
        (start, min(start + _STRIP_ROWS, end), group)
        for group, (first, end) in enumerate(groups)
        for start in range(first, end, _STRIP_ROWS)
    ]
    own, other = np.zeros(len(rows)), np.full(len(rows), np.inf)
    to_group = np.zeros(len(rows))  # distances to the group whose strips are being merged
    batch_size = max(workers.threads, _VALUES_IN_FLIGHT // len(rows))
    batches = [strips[first : first + batch_size] for first in range(0, len(strips), batch_size)]

    def sweep(strip: tuple[int, int, int]) -> tuple[Floats, Floats]:
        return _sweep(rows, ends, metric, *strip, aligned_zeros(rows.shape[1]))

    with progress.task(Message("progress.silhouette"), len(batches)) as advance:
        for batch in batches:
            parts = workers.map(sweep, batch)
            for (start, stop, group), (sums, nearest) in zip(batch, parts, strict=True):
                to_group[start:] += sums
                np.minimum(other[start:stop], nearest, out=other[start:stop])
                first, end = groups[group]
                if stop == end:
                    own[first:end] = to_group[first:end] / max(end - first - 1, 1)
                    np.minimum(other[end:], to_group[end:] / (end - first), out=other[end:])
                    to_group[end:] = 0
            advance()
    return own, other


@kernel_part
def _sum_both_ways(
    tile: Floats,
    in_use: Floats,
    rows: Floats,
    span: tuple[int, int, int],
    metric: int,
    sums: Floats,
    start: int,
) -> Lanes:
    """Sum each lane's distances to a span of rows: its first, its end, and the tile's end.

    A row past the tile also gets its distances to the lanes in use, in `sums[row - start]`.
    """
    begin, end, past_tile = span
    summed = ahead = next_ahead = lanes.fill(0.0)
    # Distances are added a turn late, so that their roots are taken while the next are measured.
    for row in range(begin - POINTS_AT_ONCE, end, POINTS_AT_ONCE):
        apart, next_apart, later = ahead, next_ahead, row + POINTS_AT_ONCE
        if later < end:
            ahead, next_ahead = distances_to_two(tile, rows, later, min(later + 1, end - 1), metric)
        if row < begin:
            continue
        summed = summed + apart
        if row >= past_tile:
            sums[np.uint64(row - start)] += lanes.total(apart * lanes.load(in_use, 0))
        if POINTS_AT_ONCE == 2 and row + 1 < end:
            summed = summed + next_apart
            if row + 1 >= past_tile:
                sums[np.uint64(row + 1 - start)] += lanes.total(next_apart * lanes.load(in_use, 0))
    return summed


@kernel
def _sweep(
    rows: Floats, ends: Ints, metric: int, start: int, stop: int, group: int, tile: Floats
) -> tuple[Floats, Floats]:
    """Measure the strip `start:stop` against itself and every later row.

    It returns what the strip adds to each row's summed distance to `group`, from `start` on, and
    each of its own rows' smallest mean distance to a later group.
    """
    sums = np.zeros(len(rows) - start)
    nearest = np.empty(stop - start)
    in_use = np.empty((1, LANES))
    found = np.empty((2, LANES))
    for first in range(start, stop, LANES):
        width = min(LANES, stop - first)
        tile_range(tile, rows, first, stop)
        for lane in range(LANES):
            in_use[0, lane] = lane < width
        best = lanes.fill(np.inf)
        for other in range(group, len(ends)):
            begin = first if other == group else ends[other - 1]
            span = begin, ends[other], first + width
            summed = _sum_both_ways(tile, in_use, rows, span, metric, sums, start)
            if other == group:
                lanes.store(found, 0, summed)
            else:
                best = lanes.minimum(best, summed * (1 / (ends[other] - begin)))
        lanes.store(found, 1, best)
        for lane in range(width):
            sums[first - start + lane] += found[0, lane]
            nearest[first - start + lane] = found[1, lane]
    return sums, nearest
