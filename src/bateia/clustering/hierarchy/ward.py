"""Ward's linkage in linear memory: a chain of nearest neighbours over the groups' centres."""

import numpy as np

from bateia.clustering.hierarchy.linkage import from_merges, rounds
from bateia.clustering.hierarchy.trees import tree_method
from bateia.clustering.metric import EUCLIDEAN_ONLY
from bateia.clustering.tiles import first_lowest, in_lanes, squared_distances
from bateia.runtime import lanes, progress
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.lanes import LANES
from bateia.runtime.workers import Workers
from bateia.text import Message


def ward_linkage(points: Floats, form: int, workers: Workers) -> Floats:
    """Build Ward's tree of the points, in SciPy's format. Its distances are always Euclidean."""
    centers = points - points[0]  # so that a large offset costs the means no digits
    sizes, leaves = np.ones(len(points)), np.arange(len(points))
    chain, length = np.empty(len(points), np.int64), 0
    pairs, costs = np.empty((len(points) - 1, 2), np.int64), np.empty(len(points) - 1)
    with progress.task(Message("progress.tree"), len(plan := rounds(points))) as advance:
        for merges in plan:
            workers.raise_if_stopped()
            tiles, inverses = in_lanes(centers, np.inf), in_lanes(1 / sizes, 1.0)
            length = _merge(
                centers, tiles, sizes, inverses, chain, length, pairs[merges], costs[merges]
            )
            pairs[merges] = leaves[pairs[merges]]
            alive = sizes > 0
            chain[:length] = (np.cumsum(alive) - 1)[chain[:length]]
            centers, sizes, leaves = centers[alive], sizes[alive], leaves[alive]
            advance()
    return from_merges(pairs, np.sqrt(2 * costs))


WARD = tree_method(
    "ward", ward_linkage, "linkage_rows", metrics=EUCLIDEAN_ONLY, rival_for=EUCLIDEAN_ONLY
)


@kernel
def _merge(
    centers: Floats,
    tiles: Floats,
    sizes: Floats,
    inverses: Floats,
    chain: Ints,
    length: int,
    pairs: Ints,
    costs: Floats,
) -> int:
    """Make `len(pairs)` merges, and return the chain's new length.

    A group that has been absorbed has size 0 and lies at infinity.
    """
    scratch = np.empty((2, LANES))
    merge = 0
    while merge < len(pairs):
        if length == 0:
            chain[0], length = 0, 1
            while sizes[chain[0]] == 0:
                chain[0] += 1
        top = chain[length - 1]
        before = chain[length - 2] if length > 1 else -1
        neighbour, cost = _neighbour(centers, tiles, inverses, top, before, scratch)
        if neighbour != before:
            chain[length] = neighbour
            length += 1
            continue
        length -= 2
        gone, kept = min(top, before), max(top, before)
        pairs[merge, 0], pairs[merge, 1], costs[merge] = gone, kept, cost
        merge += 1
        sizes[kept] += sizes[gone]
        for feature in range(centers.shape[1]):
            gap = centers[gone, feature] - centers[kept, feature]
            centers[kept, feature] += gap * sizes[gone] / sizes[kept]
            tiles[kept // LANES, feature, kept % LANES] = centers[kept, feature]
        inverses[kept // LANES, kept % LANES] = 1 / sizes[kept]
        sizes[gone], tiles[gone // LANES, 0, gone % LANES] = 0, np.inf
        # Rounding can bring a merged centre a hair nearer to a group further down the chain.
        for link in range(length):
            if chain[link] == gone or chain[link] == kept:
                length = link
                break
    return length


@kernel_part
def _neighbour(
    centers: Floats, tiles: Floats, inverses: Floats, top: int, before: int, scratch: Floats
) -> tuple[int, float]:
    """The group whose merge with `top` adds least to the inertia. A tie goes to `before`."""
    own_inverse = inverses[top // LANES, top % LANES]
    tiles[top // LANES, 0, top % LANES] = np.inf
    lowest, where, to_before = lanes.fill(np.inf), lanes.fill(0.0), np.inf
    for part in range(len(tiles)):
        squared = squared_distances(tiles[part], centers, top)
        cost = squared / (lanes.load(inverses, part) + own_inverse)
        where = lanes.where_less(cost, lowest, float(part), where)
        lowest = lanes.minimum(cost, lowest)
        if part == before // LANES:
            lanes.store(scratch, 0, cost)
            to_before = scratch[0, before % LANES]
    tiles[top // LANES, 0, top % LANES] = centers[top, 0]
    neighbour, least = first_lowest(lowest, where, scratch)
    return (before if to_before <= least else neighbour), least
