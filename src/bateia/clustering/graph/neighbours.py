"""Exact nearest neighbours. Of points equally far, the one in the earlier position is nearer."""

from typing import NamedTuple

import numpy as np

from bateia.clustering.boxes import Boxes, box_distances, boxes_of
from bateia.clustering.tiles import distances, first_lowest, from_ranking, ranking_form
from bateia.runtime import lanes
from bateia.runtime.arrays import Floats, Ints, frozen_floats
from bateia.runtime.blocks import spans
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.lanes import LANES
from bateia.runtime.workers import Workers

# A judgement: a block is at most a fraction of a second's work, so that threads share it and
# Ctrl-C acts.
_TERMS_A_BLOCK = 200_000_000


class Neighbours(NamedTuple):
    """A row for each point: the positions of its neighbours and their distances, nearest first."""

    positions: Ints
    distances: Floats


def nearest_neighbours(points: Floats, count: int, form: int, workers: Workers) -> Neighbours:
    """Find each point's `count` nearest other points, or all the others if they are fewer."""
    ranked = neighbours_within(boxes_of(points), points, count, ranking_form(form), workers)
    return Neighbours(ranked.positions, from_ranking(ranked.distances, form))


def neighbours_within(
    boxes: Boxes, points: Floats, count: int, form: int, workers: Workers
) -> Neighbours:
    """Find the same, given the points' boxes and a ranking form."""
    count = min(count, len(points) - 1)
    # In the boxes' order, one search after another reads the same tiles.
    found = search(boxes, points[boxes.order], count + 1, form, workers)
    others = found.positions != boxes.order[:, None]
    others[others.all(axis=1), -1] = False  # earlier copies have crowded the point itself out
    back = np.argsort(boxes.order)
    return Neighbours(*(values[others].reshape(len(points), count)[back] for values in found))


def search(boxes: Boxes, queries: Floats, count: int, form: int, workers: Workers) -> Neighbours:
    """Find the `count` boxed points nearest to each query, in a ranking form."""
    queries = frozen_floats(queries)
    positions = np.full((len(queries), count), len(boxes.order) - 1)
    found = np.full((len(queries), count), np.inf)
    workers.map(
        lambda span: _search(*boxes, queries[span], form, positions[span], found[span]),
        query_spans(boxes, len(queries)),
    )
    return Neighbours(positions, found)


def query_spans(boxes: Boxes, queries: int) -> list[slice]:
    """Split queries into blocks that are short even if no box is ruled out."""
    return spans(queries, max(LANES, _TERMS_A_BLOCK // boxes.tiles.size))


@kernel
def _search(
    order: Ints,
    tiles: Floats,
    lows: Floats,
    highs: Floats,
    queries: Floats,
    form: int,
    positions: Ints,
    found: Floats,
) -> None:
    """Fill in each query's neighbours, from its nearest box first, so that most are ruled out."""
    bounds = np.empty((len(lows), LANES))
    scratch = np.empty((2, LANES))
    last = found.shape[1] - 1
    for query in range(len(queries)):
        lowest, where = lanes.fill(np.inf), lanes.fill(0.0)
        for part in range(len(lows)):
            bound = box_distances(lows[part], highs[part], queries, query, form)
            lanes.store(bounds, part, bound)
            where = lanes.where_less(bound, lowest, float(part), where)
            lowest = lanes.minimum(bound, lowest)
        home = first_lowest(lowest, where, scratch)[0]
        for step in range(len(lows)):
            part = (home // LANES + step) % len(lows)
            if not lanes.any_at_most(lanes.load(bounds, part), lanes.fill(found[query, last])):
                continue
            for turn in range(LANES):
                lane = turn ^ (home % LANES)  # the home box, its sibling, their cousins...
                tile = part * LANES + lane
                if tile >= len(tiles) or bounds[part, lane] > found[query, last]:
                    continue
                apart = distances(tiles[tile], queries, query, form)
                if lanes.any_at_most(apart, lanes.fill(found[query, last])):
                    lanes.store(scratch, 0, apart)
                    for slot in range(min(LANES, len(order) - tile * LANES)):
                        if scratch[0, slot] <= found[query, last]:
                            point = order[tile * LANES + slot]
                            _insert(positions[query], found[query], point, scratch[0, slot])


@kernel_part
def _insert(positions: Ints, found: Floats, point: int, distance: float) -> None:
    """Put a point in its place among the neighbours, if it has one. The farthest drops out."""
    place = len(found)
    while place > 0 and (
        found[place - 1] > distance
        or (found[place - 1] == distance and positions[place - 1] > point)
    ):
        place -= 1
        if place + 1 < len(found):
            found[place + 1] = found[place]
            positions[place + 1] = positions[place]
    if place < len(found):
        found[place] = distance
        positions[place] = point
