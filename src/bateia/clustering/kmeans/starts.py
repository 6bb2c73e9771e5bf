"""Starting centres for k-means."""

import math
from collections.abc import Callable

import numpy as np

from bateia.clustering.tiles import in_lanes, squared_distances, tile_range
from bateia.runtime import lanes
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.jit import kernel
from bateia.runtime.lanes import LANES
from bateia.runtime.workers import Workers

# `_try_centers`, for the candidates at some positions.
Trial = Callable[[Ints, Floats, Floats], Floats]


def random_rows(
    rows: Floats,
    k: int,
    random: np.random.Generator,
    workers: Workers,
    weights: Floats | None = None,
) -> Floats:
    """Draw k rows as centres, each with a chance in proportion to its weight."""
    chances = None if weights is None else weights / weights.sum()
    return rows[random.choice(len(rows), k, replace=False, p=chances)]


def kmeans_plus_plus(
    rows: Floats,
    k: int,
    random: np.random.Generator,
    workers: Workers,
    weights: Floats | None = None,
) -> Floats:
    """Choose k rows as centres by greedy k-means++."""

    def try_rows(drawn: Ints, costs: Floats, trial_costs: Floats) -> Floats:
        return _try_centers(rows, rows[drawn], costs, trial_costs)

    return rows[greedy_positions(try_rows, len(rows), k, random, workers, weights)]


def greedy_positions(
    try_rows: Trial,
    rows: int,
    k: int,
    random: np.random.Generator,
    workers: Workers,
    weights: Floats | None = None,
) -> Ints:
    """Choose k rows in turn: draw a few by weighted squared distance, and keep the best of them."""
    trials = 2 + int(math.log(k))
    tiles = -(-rows // LANES)
    costs = np.full((tiles, LANES), np.inf)
    costs.flat[rows:] = 0
    trial_costs = np.empty((trials, tiles, LANES))
    positions = np.empty(k, np.int64)
    tiled_weights = None if weights is None else in_lanes(weights, 0.0)
    drawn = random.integers(rows, size=1) if weights is None else _draw(weights, random.random(1))
    for center in range(k):
        workers.raise_if_stopped()
        tile_costs = try_rows(drawn, costs, trial_costs)
        if tiled_weights is not None:
            tile_costs = np.einsum("tpl,pl->tp", trial_costs[: len(drawn)], tiled_weights)
        best = tile_costs.sum(axis=1).argmin()
        positions[center] = drawn[best]
        if center == k - 1:
            break
        costs[:] = trial_costs[best]
        # Drawing a tile and then a lane spares a running sum over all rows.
        chosen = _draw(tile_costs[best], random.random(trials))
        chances = costs[chosen] if tiled_weights is None else costs[chosen] * tiled_weights[chosen]
        drawn = chosen * LANES + _draw_in_each_row(chances, random.random(trials))
    return positions


def _draw(chances: Floats, uniform: Floats) -> Ints:
    """Draw a position for each uniform number, in proportion to the chances."""
    running_sums = chances.cumsum()
    return np.asarray(running_sums.searchsorted(uniform * running_sums[-1]))


def _draw_in_each_row(chances: Floats, uniform: Floats) -> Ints:
    """Do as `_draw`, where each uniform number has its own row of chances."""
    running_sums = chances.cumsum(axis=1)
    return np.asarray((running_sums < uniform[:, None] * running_sums[:, -1:]).sum(axis=1))


@kernel
def _try_centers(rows: Floats, candidates: Floats, costs: Floats, trial_costs: Floats) -> Floats:
    """Store each row's cost were each candidate added, and return the sums by tile."""
    tile = np.empty((rows.shape[1], LANES))
    tile_costs = np.empty((len(candidates), len(costs)))
    for part in range(len(costs)):
        tile_range(tile, rows, part * LANES, len(rows))
        for trial in range(len(candidates)):
            distances = squared_distances(tile, candidates, trial)
            lowered = lanes.minimum(distances, lanes.load(costs, part))
            lanes.store(trial_costs, trial * len(costs) + part, lowered)
            tile_costs[trial, part] = lanes.total(lowered)
    return tile_costs


STARTS = {"k-means++": kmeans_plus_plus, "random": random_rows}
