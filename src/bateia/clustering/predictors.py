"""How a fitted clustering labels new rows. Predictors are plain data."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bateia.clustering.metric import Metric
from bateia.clustering.tiles import SQUARED, distances, tile_range
from bateia.runtime import lanes
from bateia.runtime.arrays import Codes, Floats, frozen_floats
from bateia.runtime.blocks import BLOCK_ROWS, spans
from bateia.runtime.jit import kernel
from bateia.runtime.lanes import LANES
from bateia.runtime.workers import Workers

_TERMS_A_BLOCK = 200_000_000


@dataclass(frozen=True)
class Nearest:
    """A row takes the label of the nearest point: a centre, a medoid or a linkage's own row."""

    points: Floats
    labels: Codes
    metric: Metric = Metric()  # noqa: RUF009

    def assign(self, rows: Floats, workers: Workers) -> Codes:
        points, rows = self.metric.embed(self.points), self.metric.embed(rows)
        return self.labels[nearest(rows, points, self.metric.ranking_form, workers)[0]]

    def renumbered(self, numbers: Codes) -> Self:
        # Points stay in their fitted order, because a tie goes to the first.
        return replace(self, labels=numbers[self.labels])


@dataclass(frozen=True)
class Descent:
    """Rows start in part 0. Split i sends the rows of part `parents[i]` that are nearer to the
    second of `centers[i]` to part i + 1. `labels` gives each part's group."""

    parents: Codes
    centers: Floats
    labels: Codes

    def assign(self, rows: Floats, workers: Workers) -> Codes:
        parts = np.zeros(len(rows), np.int32)
        for split, (parent, pair) in enumerate(zip(self.parents, self.centers, strict=True)):
            members = np.flatnonzero(parts == parent)
            parts[members[nearest(rows[members], pair, SQUARED, workers)[0] == 1]] = split + 1
        return self.labels[parts]

    def renumbered(self, numbers: Codes) -> Self:
        return replace(self, labels=numbers[self.labels])


Predictor = Nearest | Descent


def nearest(rows: Floats, points: Floats, form: int, workers: Workers) -> tuple[Codes, Floats]:
    """Each row's nearest point (the first, on a tie) and its distance."""
    rows, points = frozen_floats(rows), frozen_floats(points)
    block = min(BLOCK_ROWS, max(LANES, _TERMS_A_BLOCK // points.size))
    parts = workers.map(lambda span: two_nearest(rows[span], points, form), spans(len(rows), block))
    positions, costs, _ = zip(*parts, strict=True)
    return np.concatenate(positions), np.concatenate(costs)


@kernel
def two_nearest(rows: Floats, points: Floats, form: int) -> tuple[Codes, Floats, Floats]:
    """Each row's nearest point, its distance, and the distance to the second nearest."""
    owners = np.empty(len(rows), np.int32)
    first, second = np.empty(len(rows)), np.empty(len(rows))
    tile = np.empty((rows.shape[1], LANES))
    found = np.empty((3, LANES))
    for start in range(0, len(rows), LANES):
        tile_range(tile, rows, start, len(rows))
        lowest, runner_up, winner = lanes.fill(np.inf), lanes.fill(np.inf), lanes.fill(0.0)
        for point in range(len(points)):
            cost = distances(tile, points, point, form)
            winner = lanes.where_less(cost, lowest, float(point), winner)
            runner_up = lanes.minimum(runner_up, lanes.maximum(cost, lowest))
            lowest = lanes.minimum(cost, lowest)
        lanes.store(found, 0, winner)
        lanes.store(found, 1, lowest)
        lanes.store(found, 2, runner_up)
        for lane in range(min(LANES, len(rows) - start)):
            owners[start + lane] = found[0, lane]
            first[start + lane] = found[1, lane]
            second[start + lane] = found[2, lane]
    return owners, first, second
