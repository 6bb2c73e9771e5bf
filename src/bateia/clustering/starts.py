"""Starting centres for k-means."""

import math

import numpy as np

from bateia.clustering.tiles import squared_distances, tile_range
from bateia.runtime import lanes
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.jit import kernel
from bateia.runtime.lanes import LANES
from bateia.runtime.workers import Workers


def random_rows(rows: Floats, k: int, random: np.random.Generator, workers: Workers) -> Floats:
    return rows[random.choice(len(rows), k, replace=False)]


def kmeans_plus_plus(rows: Floats, k: int, random: np.random.Generator, workers: Workers) -> Floats:
    """Greedy k-means++: draw a few rows by squared distance, keep the one that helps most."""
    trials = 2 + int(math.log(k))
    tiles = -(-len(rows) // LANES)
    costs = np.full((tiles, LANES), np.inf)
    costs.flat[len(rows) :] = 0
    trial_costs = np.empty((trials, tiles, LANES))
    centers = np.empty((k, rows.shape[1]))
    drawn = random.integers(len(rows), size=1)
    for center in range(k):
        workers.raise_if_stopped()
        tile_costs = _try_centers(rows, rows[drawn], costs, trial_costs)
        best = tile_costs.sum(axis=1).argmin()
        centers[center] = rows[drawn[best]]
        costs[:] = trial_costs[best]
        # Drawing a tile and then a lane spares a running sum over all rows.
        chosen = _draw(np.cumsum(tile_costs[best])[None], random.random(trials))
        drawn = chosen * LANES + _draw(np.cumsum(costs[chosen], axis=1), random.random(trials))
    return centers


def _draw(running_sums: Floats, uniform: Floats) -> Ints:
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
