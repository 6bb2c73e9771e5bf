"""DIANA (Kaufman and Rousseeuw, 1990), in linear memory.

The group with the largest diameter is split. Its most distant row starts a splinter group, and
rows follow, one at a time, while one is on average nearer to the splinter than to the rest.
"""

import numpy as np

from bateia.clustering.hierarchy.division import Division
from bateia.clustering.hierarchy.trees import tree_method
from bateia.clustering.metric import NOT_EUCLIDEAN
from bateia.clustering.precomputed import STRIP_ROWS
from bateia.clustering.tiles import distances, first_lowest, in_lanes, tile_range
from bateia.runtime import lanes
from bateia.runtime.arrays import Flags, Floats, Ints, frozen_floats
from bateia.runtime.blocks import spans
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.lanes import LANES
from bateia.runtime.workers import Workers

# A judgement: a kernel returns within a fraction of a second, so that Ctrl-C acts.
_TERMS_A_CALL = 200_000_000


def diana_linkage(points: Floats, form: int, workers: Workers) -> Floats:
    """Build DIANA's tree of the points, in SciPy's format."""
    totals = np.empty(len(points))  # each row's summed distance to its present group

    def diameter(members: Ints, workers: Workers) -> float:
        group = frozen_floats(points[members])
        blocks = spans(len(group), max(LANES, _TERMS_A_CALL // group.size))
        parts = workers.map(lambda span: _sums_and_widest(group[span], group, form), blocks)
        for span, (sums, _) in zip(blocks, parts, strict=True):
            totals[members[span]] = sums.ravel()[: span.stop - span.start]
        return max(widest for _, widest in parts)

    def splinter(members: Ints, _: int, workers: Workers) -> Flags:
        group = frozen_floats(points[members])
        tiles, to_all = in_lanes(group, 0.0), in_lanes(totals[members], -np.inf)
        to_splinter = np.zeros_like(to_all)
        mover, moved = int(to_all.argmax()), 0
        while mover >= 0:
            workers.raise_if_stopped()
            steps = max(1, _TERMS_A_CALL // group.size)
            mover = _move(group, tiles, form, to_all, to_splinter, mover, moved, moved + steps)
            moved += steps
        return np.isinf(to_all.ravel()[: len(group)])

    return Division(len(points), diameter, splinter, workers).linkage(workers)


def _link_distances(matrix: Floats, workers: Workers) -> Floats:
    """Build the same tree from a square matrix of distances."""
    totals = np.empty(len(matrix))  # each row's summed distance to its present group

    def diameter(members: Ints, _: Workers) -> float:
        widest = 0.0
        for span in spans(len(members), STRIP_ROWS):
            strip = matrix[np.ix_(members[span], members)]
            totals[members[span]] = strip.sum(axis=1)
            widest = max(widest, strip.max())
        return widest

    def splinter(members: Ints, _: int, __: Workers) -> Flags:
        to_all = totals[members]
        to_splinter = np.zeros(len(members))
        mover = to_all.argmax()
        for size in range(1, len(members)):
            to_all[mover] = -np.inf  # so that it is never again the next to move
            to_splinter += matrix[members[mover], members]
            others = len(members) - size - 1
            excess = to_splinter * others - (to_all - to_splinter) * size
            mover = excess.argmin()
            if excess[mover] >= 0:
                break
        return np.isinf(to_all)

    return Division(len(matrix), diameter, splinter, workers).linkage(workers)


DIANA = tree_method(
    "diana", diana_linkage, "pairwise_rows", rival_for=NOT_EUCLIDEAN, link_distances=_link_distances
)


@kernel
def _sums_and_widest(rows: Floats, group: Floats, form: int) -> tuple[Floats, float]:
    """Sum each row's distances to the group, in tiles, and find the largest single distance."""
    sums = np.empty((len(rows) // LANES + 1, LANES))
    tile = np.empty((rows.shape[1], LANES))
    widest = lanes.fill(0.0)
    for start in range(0, len(rows), LANES):
        tile_range(tile, rows, start, len(rows))
        summed = lanes.fill(0.0)
        for other in range(len(group)):
            apart = distances(tile, group, other, form)
            summed, widest = summed + apart, lanes.maximum(widest, apart)
        lanes.store(sums, start // LANES, summed)
    return sums, lanes.largest(widest)


@kernel
def _move(
    group: Floats,
    tiles: Floats,
    form: int,
    to_all: Floats,
    to_splinter: Floats,
    mover: int,
    moved: int,
    until: int,
) -> int:
    """Move rows until `until` have gone; return the next to go, or -1 if there is none.

    A row that has moved gets minus infinity in `to_all`.
    """
    scratch = np.empty((2, LANES))
    for size in range(moved + 1, until + 1):
        to_all[mover // LANES, mover % LANES] = -np.inf
        if size == len(group) - 1:
            return -1
        mover, excess = _next_mover(group, tiles, form, to_all, to_splinter, mover, size, scratch)
        if excess >= 0:
            return -1
    return mover


@kernel_part
def _next_mover(
    group: Floats,
    tiles: Floats,
    form: int,
    to_all: Floats,
    to_splinter: Floats,
    newest: int,
    size: int,
    scratch: Floats,
) -> tuple[int, float]:
    """Find the row whose mean distance to the splinter, less that to the other rows, is lowest.

    That difference comes with it, times a positive factor. `newest` has just joined the splinter.
    """
    lowest, where = lanes.fill(np.inf), lanes.fill(0.0)
    others = float(len(group) - size - 1)
    for part in range(len(tiles)):
        summed = lanes.load(to_splinter, part) + distances(tiles[part], group, newest, form)
        lanes.store(to_splinter, part, summed)
        excess = summed * others - (lanes.load(to_all, part) - summed) * float(size)
        where = lanes.where_less(excess, lowest, float(part), where)
        lowest = lanes.minimum(excess, lowest)
    return first_lowest(lowest, where, scratch)
