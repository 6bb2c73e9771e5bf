"""Prim's minimum spanning tree of all pairs of points, in linear memory."""

from typing import NamedTuple

import numpy as np

from bateia.clustering.hierarchy.linkage import TERMS_A_CALL
from bateia.clustering.tiles import distances, first_lowest, in_lanes
from bateia.runtime import lanes, progress
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.lanes import LANES
from bateia.runtime.workers import Workers
from bateia.text import Message


class Edges(NamedTuple):
    """Edge i joins the two points `ends[i]`, and is `lengths[i]` long."""

    ends: Ints
    lengths: Floats


def prim(points: Floats, form: int, floors: Floats, workers: Workers) -> Edges:
    """Grow the tree from point 0. Edge i brings in the point `ends[i, 1]`.

    An edge is as long as the distance between its ends, or as the higher of their `floors`.
    """
    ends = np.zeros((len(points) - 1, 2), np.int64)
    lengths = np.empty(len(points) - 1)
    outside = np.arange(1, len(points))
    gaps = np.full(len(outside), np.inf)
    sources = np.zeros(len(outside))
    newest = 0
    with progress.task(Message("progress.tree"), len(plan := _rounds(points))) as advance:
        for span in plan:
            workers.raise_if_stopped()
            tiles = in_lanes(points[outside], np.inf)
            state = in_lanes(np.column_stack([gaps, sources, floors[outside]]), np.inf)
            _grow(points, floors, form, outside, tiles, state, newest, ends[span], lengths[span])
            newest = int(ends[span.stop - 1, 1])
            left = np.flatnonzero(state[:, _GAP].ravel() < np.inf)
            outside = outside[left]
            gaps = state[:, _GAP].ravel()[left]
            sources = state[:, _SOURCE].ravel()[left]
            advance()
    return Edges(ends, lengths)


def _rounds(points: Floats) -> list[slice]:
    """Divide the edges into rounds. Between two, joined points are dropped and Ctrl-C acts."""
    found, done = [], 0
    while (left := len(points) - 1 - done) > 0:
        count = max(LANES, min(left // 16, TERMS_A_CALL // (left * points.shape[1])))
        found.append(slice(done, done := done + min(count, left)))
    return found


# What is kept for each point outside the tree: its shortest edge to the tree, the point at the
# other end of that edge, and its floor.
_GAP, _SOURCE, _FLOOR = range(3)


@kernel
def _grow(
    points: Floats,
    floors: Floats,
    form: int,
    outside: Ints,
    tiles: Floats,
    state: Floats,
    newest: int,
    ends: Ints,
    lengths: Floats,
) -> None:
    """Add the point nearest the tree, again and again. It then lies at infinity."""
    scratch = np.empty((2, LANES))
    for step in range(len(lengths)):
        position, lengths[step] = _nearest_outside(
            points, newest, floors[newest], form, tiles, state, scratch
        )
        part, lane = position // LANES, position % LANES
        newest = outside[position]
        ends[step, 0] = state[part, _SOURCE, lane]
        ends[step, 1] = newest
        tiles[part, 0, lane] = np.inf
        state[part, _GAP, lane] = np.inf


@kernel_part
def _nearest_outside(
    points: Floats,
    newest: int,
    floor: float,
    form: int,
    tiles: Floats,
    state: Floats,
    scratch: Floats,
) -> tuple[int, float]:
    """Update each outside point's gap to the tree with `newest`, and find the smallest."""
    lowest, where = lanes.fill(np.inf), lanes.fill(0.0)
    for part in range(len(tiles)):
        own = state[part]
        length = distances(tiles[part], points, newest, form)
        gap = lanes.load(own, _GAP)
        # Few points come nearer, so most tiles are only read.
        if lanes.any_less(length, gap):
            length = lanes.maximum(
                length, lanes.maximum(lanes.load(own, _FLOOR), lanes.fill(floor))
            )
            source = lanes.where_less(length, gap, float(newest), lanes.load(own, _SOURCE))
            gap = lanes.minimum(length, gap)
            lanes.store(own, _SOURCE, source)
            lanes.store(own, _GAP, gap)
        where = lanes.where_less(gap, lowest, float(part), where)
        lowest = lanes.minimum(gap, lowest)
    return first_lowest(lowest, where, scratch)
