"""Ward's linkage in linear memory: a chain of nearest neighbours over the groups' centres.

The centres lie in tiles of near ones. There is a box around each tile, and a crate around each
`LANES` boxes, so a search measures only the tiles that could hold a cheaper merge. It finds what a
scan of all groups would. Boxes grow as centres move, and are drawn anew for each round of merges.
"""

from typing import NamedTuple

import numpy as np

from bateia.clustering.boxes import box_distances, boxes_of
from bateia.clustering.hierarchy.linkage import TERMS_A_CALL, from_merges
from bateia.clustering.hierarchy.trees import tree_method
from bateia.clustering.metric import EUCLIDEAN_ONLY
from bateia.clustering.tiles import SQUARED, in_lanes, squared_distances
from bateia.runtime import lanes, progress
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.bits import trailing_zeros
from bateia.runtime.blocks import spans
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.lanes import LANES, Lanes
from bateia.runtime.workers import Workers
from bateia.text import Message

# A judgement: a round merges away one group in this many.
_GROUPS_PER_MERGE = 4
# More than any merge costs, and less than the cost of the spare lanes, which lie at infinity.
_NO_COST_YET = float(np.finfo(np.float64).max)


class _Cover(NamedTuple):
    """Boxes in lanes, each with the largest inverse of a size in it, which bounds its costs."""

    lows: Floats
    highs: Floats
    inverses: Floats


class _Shelves(NamedTuple):
    """The groups in tiles. Group g is in lane `slots[g]`, and `groups` gives each lane's group."""

    slots: Ints
    groups: Floats
    tiles: Floats
    inverses: Floats
    boxes: _Cover
    crates: _Cover


class _Chain(NamedTuple):
    """Groups of which each is the nearest to the one before, and the cost of merging with that."""

    groups: Ints
    costs: Floats


def ward_linkage(points: Floats, form: int, workers: Workers) -> Floats:
    """Build Ward's tree of the points, in SciPy's format. Its distances are always Euclidean."""
    centers = points - points[0]  # so that a large offset costs the means no digits
    sizes, leaves = np.ones(len(points)), np.arange(len(points))
    chain, length = _Chain(np.empty(len(points), np.int64), np.empty(len(points))), 0
    pairs, costs = np.empty((len(points) - 1, 2), np.int64), np.empty(len(points) - 1)
    with progress.task(Message("progress.tree"), len(plan := _rounds(len(points)))) as advance:
        for merges in plan:
            shelves, first = _shelved(centers, sizes), 0
            for span in spans(len(costs[merges]), max(LANES, TERMS_A_CALL // centers.size)):
                workers.raise_if_stopped()
                made = pairs[merges][span], costs[merges][span]
                length, first = _merge(centers, sizes, shelves, chain, length, first, *made)
            pairs[merges] = leaves[pairs[merges]]
            alive = sizes > 0
            chain.groups[:length] = (np.cumsum(alive) - 1)[chain.groups[:length]]
            centers, sizes, leaves = centers[alive], sizes[alive], leaves[alive]
            advance()
    return from_merges(pairs, np.sqrt(2 * costs))


WARD = tree_method(
    "ward", ward_linkage, "linkage_rows", metrics=EUCLIDEAN_ONLY, rival_for=EUCLIDEAN_ONLY
)


def _rounds(points: int) -> list[slice]:
    """Divide the merges into rounds. Between two, the groups that were absorbed are dropped."""
    found, done = [], 0
    while (left := points - 1 - done) > 0:
        count = min(left, max(4 * LANES, left // _GROUPS_PER_MERGE))
        found.append(slice(done, done := done + count))
    return found


def _shelved(centers: Floats, sizes: Floats) -> _Shelves:
    order, tiles, lows, highs = boxes_of(centers)
    slots = np.empty_like(order)
    slots[order] = np.arange(len(order))
    inverses = in_lanes(1 / sizes[order], 0.0)
    boxes = _Cover(lows, highs, in_lanes(inverses.max(axis=1), 0.0))
    crates = _Cover(
        in_lanes(lows.min(axis=2), np.inf),
        in_lanes(highs.max(axis=2, where=highs < np.inf, initial=-np.inf), np.inf),
        in_lanes(boxes.inverses.max(axis=1), 0.0),
    )
    return _Shelves(
        slots, in_lanes(order.astype(np.float64), np.inf), tiles, inverses, boxes, crates
    )


@kernel
def _merge(
    centers: Floats,
    sizes: Floats,
    shelves: _Shelves,
    chain: _Chain,
    length: int,
    first: int,
    pairs: Ints,
    costs: Floats,
) -> tuple[int, int]:
    """Make `len(pairs)` merges, and return the chain's new length and the new `first`.

    A group that has been absorbed has size 0 and lies at infinity. So do all those before `first`.
    """
    scratch = np.empty(LANES)
    merge = 0
    while merge < len(pairs):
        if length == 0:
            while sizes[first] == 0:
                first += 1
            chain.groups[0], chain.costs[0], length = first, _NO_COST_YET, 1
        top = chain.groups[length - 1]
        neighbour, cost = _cheaper(centers, shelves, top, chain.costs[length - 1], scratch)
        if neighbour >= 0:
            chain.groups[length], chain.costs[length] = neighbour, cost
            length += 1
            continue
        length -= 2
        gone, kept = min(top, chain.groups[length]), max(top, chain.groups[length])
        pairs[merge, 0], pairs[merge, 1], costs[merge] = gone, kept, cost
        merge += 1
        _absorb(centers, sizes, shelves, gone, kept)
        # Rounding can bring a merged centre a hair nearer to a group further down the chain.
        for link in range(length):
            if chain.groups[link] == gone or chain.groups[link] == kept:
                length = link
                break
    return length, first


@kernel_part
def _absorb(centers: Floats, sizes: Floats, shelves: _Shelves, gone: int, kept: int) -> None:
    """Merge one group into another, whose box and crate grow to hold its new centre."""
    tile, lane = divmod(shelves.slots[kept], LANES)
    sizes[kept] += sizes[gone]
    for feature in range(centers.shape[1]):
        gap = centers[gone, feature] - centers[kept, feature]
        centers[kept, feature] += gap * sizes[gone] / sizes[kept]
        shelves.tiles[tile, feature, lane] = centers[kept, feature]
        _widen(shelves.boxes, tile, feature, centers[kept, feature])
        _widen(shelves.crates, tile // LANES, feature, centers[kept, feature])
    shelves.inverses[tile, lane] = 1 / sizes[kept]
    tile, lane = divmod(shelves.slots[gone], LANES)
    sizes[gone], shelves.tiles[tile, 0, lane] = 0, np.inf


@kernel_part
def _widen(cover: _Cover, box: int, feature: int, value: float) -> None:
    cell = box // LANES, feature, box % LANES
    cover.lows[cell] = min(cover.lows[cell], value)
    cover.highs[cell] = max(cover.highs[cell], value)


@kernel_part
def _cheaper(
    centers: Floats, shelves: _Shelves, top: int, least: float, scratch: Floats
) -> tuple[int, float]:
    """Find the group whose merge with `top` adds least to the inertia (the first, on a tie).

    Returns it and that cost, or -1 if none costs under `least`.
    """
    home, home_lane = divmod(shelves.slots[top], LANES)
    inverse, neighbour = shelves.inverses[home, home_lane], -1
    shelves.tiles[home, 0, home_lane] = np.inf
    for step in range(len(shelves.crates.lows) if least > 0 else 0):
        part = (home // LANES**2 + step) % len(shelves.crates.lows)
        lanes.store(scratch, 0, _bounds(shelves.crates, part, centers, top, inverse))
        crates = lanes.bits_at_most(lanes.load(scratch, 0), lanes.fill(least))
        while crates:
            lane, crates = _taken(crates, home // LANES % LANES)
            if scratch[lane] > least:
                continue
            crate = part * LANES + lane
            bounds = _bounds(shelves.boxes, crate, centers, top, inverse)
            boxes = lanes.bits_at_most(bounds, lanes.fill(least))
            while boxes:
                lane, boxes = _taken(boxes, home % LANES)
                tile = crate * LANES + lane
                squared = squared_distances(shelves.tiles[tile], centers, top)
                cost = squared / (lanes.load(shelves.inverses, tile) + inverse)
                if lanes.any_at_most(cost, lanes.fill(least)):
                    lowest, groups = lanes.smallest(cost), lanes.load(shelves.groups, tile)
                    tied = lanes.where_less(lanes.fill(lowest), cost, np.inf, groups)
                    first = int(lanes.smallest(tied))
                    neighbour, least = first if lowest < least else min(first, neighbour), lowest
                    boxes &= lanes.bits_at_most(bounds, lanes.fill(least))
    shelves.tiles[home, 0, home_lane] = centers[top, 0]
    return neighbour, least


@kernel_part
def _bounds(cover: _Cover, part: int, centers: Floats, top: int, inverse: float) -> Lanes:
    """The least that a merge of `top` could cost, with a group in each of `LANES` boxes."""
    squared = box_distances(cover.lows[part], cover.highs[part], centers, top, SQUARED)
    return squared / (lanes.load(cover.inverses, part) + inverse)


@kernel_part
def _taken(waiting: np.uint64, preferred: int) -> tuple[int, np.uint64]:
    """Take a lane out of a word of lanes: the preferred one, or else the first."""
    lane = trailing_zeros(waiting & np.uint64(1 << preferred) or waiting)
    return int(np.int64(lane)), waiting ^ (np.uint64(1) << lane)
