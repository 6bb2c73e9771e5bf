"""Borůvka's minimum spanning tree, on the boxes of a k-d tree. It is fast for few columns.

In each round every component takes its shortest edge to another. Most such edges lead to a
point's listed neighbours; the boxes are searched only from points that might have a shorter one.
"""

from functools import partial
from typing import Any

import numpy as np

from bateia.clustering.boxes import Boxes, box_distances
from bateia.clustering.graph.merging import root
from bateia.clustering.graph.neighbours import Neighbours, query_spans
from bateia.clustering.hierarchy.prim import Edges
from bateia.clustering.tiles import distances, in_lanes
from bateia.runtime import lanes
from bateia.runtime.arrays import Floats, Ints, frozen_floats
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.lanes import LANES, Lanes
from bateia.runtime.workers import Workers

# A judgement: enough that threads share a round evenly. The tree does not depend on it.
_TASKS = 32


def boruvka(
    boxes: Boxes, points: Floats, near: Neighbours, form: int, floors: Floats, workers: Workers
) -> Edges:
    """Find a tree as short as `prim`'s, given a few neighbours of each point, in a ranking form."""
    # From here on a point is numbered by its place in the boxes.
    size = len(points)
    points = frozen_floats(points[boxes.order])
    floors = floors[boxes.order]
    listed = np.argsort(boxes.order)[near.positions[boxes.order]]
    apart = near.distances[boxes.order]
    listed_lengths = np.maximum(apart, np.maximum(floors[:, None], floors[listed]))
    # No unlisted edge from a point to another component is shorter than this.
    at_least = np.maximum(floors, apart[:, -1])
    tiled_floors = in_lanes(floors, np.inf)
    components = np.arange(size)
    tree = Edges(np.empty((size - 1, 2), np.int64), np.empty(size - 1))
    made = 0
    while made < size - 1:
        best = Edges(np.zeros((size, 2), np.int64), np.full(size, np.inf))
        _try_listed(components, listed, listed_lengths, *best)
        tiled = in_lanes(components.astype(np.float64), float(components[-1]))
        owners = in_lanes(np.where(tiled.min(axis=1) == tiled.max(axis=1), tiled[:, 0], -1), -1.0)
        searching = np.flatnonzero(at_least < best.lengths[components])
        state = tiled_floors, tiled, owners, at_least, *best
        # Whole components go to each task, so no two tasks write to the same place.
        tasks = components[searching] * _TASKS // size
        workers.map(
            partial(_search_from, boxes, points, form, state, workers),
            [searching[tasks == task] for task in np.unique(tasks)],
        )
        made = _join(components, *best, *tree, made)
    return Edges(boxes.order[tree.ends], tree.lengths)


def _search_from(
    boxes: Boxes, points: Floats, form: int, state: Any, workers: Workers, searching: Ints
) -> None:
    """Search the boxes from these points, a short span at a time, so that Ctrl-C acts."""
    for span in query_spans(boxes, len(searching)):
        workers.raise_if_stopped()
        _try_boxes(searching[span], points, form, *boxes[1:], *state)


@kernel
def _try_listed(
    components: Ints, listed: Ints, lengths: Floats, best_ends: Ints, best: Floats
) -> None:
    """Find each component's shortest edge to a listed neighbour in another."""
    for point in range(len(components)):
        own = components[point]
        for rank in range(listed.shape[1]):
            if components[listed[point, rank]] != own and lengths[point, rank] < best[own]:
                best[own] = lengths[point, rank]
                best_ends[own, 0] = point
                best_ends[own, 1] = listed[point, rank]


@kernel
def _try_boxes(
    searching: Ints,
    points: Floats,
    form: int,
    tiles: Floats,
    lows: Floats,
    highs: Floats,
    floors: Floats,
    components: Floats,
    owners: Floats,
    at_least: Floats,
    best_ends: Ints,
    best: Floats,
) -> None:
    """Look from each searching point for an edge shorter than its component's best.

    `owners` holds the component of each box that has only one, and -1 for the others.
    """
    scratch = np.empty((2, LANES))
    for point in searching:
        component = components[point // LANES, point % LANES]
        own = int(component)
        if at_least[point] >= best[own]:
            continue
        floor = lanes.fill(floors[point // LANES, point % LANES])
        for step in range(len(lows)):
            part = (point // LANES // LANES + step) % len(lows)
            bound = box_distances(lows[part], highs[part], points, point, form)
            bound = _unless_own(bound, lanes.load(owners, part), component)
            if not lanes.any_less(bound, lanes.fill(best[own])):
                continue
            lanes.store(scratch, 0, bound)
            for lane in range(LANES):
                if scratch[0, lane] >= best[own]:
                    continue
                tile = part * LANES + lane
                length = distances(tiles[tile], points, point, form)
                length = lanes.maximum(length, lanes.maximum(lanes.load(floors, tile), floor))
                length = _unless_own(length, lanes.load(components, tile), component)
                if lanes.any_less(length, lanes.fill(best[own])):
                    lanes.store(scratch, 1, length)
                    for slot in range(LANES):
                        if scratch[1, slot] < best[own]:
                            best[own] = scratch[1, slot]
                            best_ends[own, 0] = point
                            best_ends[own, 1] = tile * LANES + slot
            if at_least[point] >= best[own]:
                break
        at_least[point] = best[own]


@kernel_part
def _unless_own(lengths: Lanes, components: Lanes, own: float) -> Lanes:
    """Make the lengths infinite in the lanes of one component."""
    return lanes.where_less(lanes.absolute(components - own), lanes.fill(0.5), np.inf, lengths)


@kernel
def _join(
    components: Ints, best_ends: Ints, best: Floats, ends: Ints, lengths: Floats, made: int
) -> int:
    """Add each component's best edge, unless it closes a cycle. Return how many the tree has."""
    for component in range(len(best)):
        first = root(components, best_ends[component, 0])
        second = root(components, best_ends[component, 1])
        if first != second:
            components[first] = second
            ends[made, 0] = best_ends[component, 0]
            ends[made, 1] = best_ends[component, 1]
            lengths[made] = best[component]
            made += 1
    for point in range(len(components)):
        components[point] = root(components, point)
    return made
