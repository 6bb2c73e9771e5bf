"""Single linkage in linear memory, by Prim's minimum spanning tree."""

from functools import partial

import numpy as np

from bateia.clustering.hierarchy.linkage import from_merges, rounds
from bateia.clustering.hierarchy.stored_matrix import link_distances
from bateia.clustering.hierarchy.trees import tree_method
from bateia.clustering.tiles import EUCLIDEAN, SQUARED, distances, first_lowest, in_lanes
from bateia.runtime import lanes, progress
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.lanes import LANES
from bateia.runtime.workers import Workers
from bateia.text import Message


def single_linkage(points: Floats, form: int, workers: Workers) -> Floats:
    """Build the single-linkage tree of the points, in SciPy's format."""
    # Each point merges with the one reached just before it: by then they are in the same
    # groups as the two ends of its edge.
    reached, heights = np.zeros(len(points), np.int64), np.empty(len(points) - 1)
    outside, gaps = np.arange(1, len(points)), np.full(len(points) - 1, np.inf)
    with progress.task(Message("progress.tree"), len(plan := rounds(points))) as advance:
        for merges in plan:
            workers.raise_if_stopped()
            tiles, tiled_gaps = in_lanes(points[outside], np.inf), in_lanes(gaps, np.inf)
            ranking = SQUARED if form == EUCLIDEAN else form
            path = reached[merges.start : merges.stop + 1]
            _grow(points, outside, tiles, tiled_gaps, ranking, path, heights[merges])
            gaps = tiled_gaps.ravel()[: len(outside)]
            outside, gaps = outside[gaps < np.inf], gaps[gaps < np.inf]
            advance()
    pairs = np.column_stack([reached[:-1], reached[1:]])
    return from_merges(pairs, np.sqrt(heights) if form == EUCLIDEAN else heights)


SINGLE = tree_method(
    "single", single_linkage, "linkage_rows", link_distances=partial(link_distances, "single")
)


@kernel
def _grow(
    points: Floats,
    outside: Ints,
    tiles: Floats,
    gaps: Floats,
    form: int,
    path: Ints,
    heights: Floats,
) -> None:
    """From `path[0]`, add the point nearest the tree, again and again. It then lies at infinity."""
    scratch = np.empty((2, LANES))
    for step in range(len(heights)):
        position, heights[step] = _nearest_outside(points, path[step], tiles, gaps, form, scratch)
        path[step + 1] = outside[position]
        tiles[position // LANES, 0, position % LANES] = np.inf
        gaps[position // LANES, position % LANES] = np.inf


@kernel_part
def _nearest_outside(
    points: Floats, newest: int, tiles: Floats, gaps: Floats, form: int, scratch: Floats
) -> tuple[int, float]:
    """Update each outside point's gap to the tree with `newest`, and find the smallest."""
    lowest, where = lanes.fill(np.inf), lanes.fill(0.0)
    for part in range(len(tiles)):
        gap = lanes.minimum(distances(tiles[part], points, newest, form), lanes.load(gaps, part))
        lanes.store(gaps, part, gap)
        where = lanes.where_less(gap, lowest, float(part), where)
        lowest = lanes.minimum(gap, lowest)
    return first_lowest(lowest, where, scratch)
