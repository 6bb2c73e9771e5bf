"""How a fitted clustering labels new rows. Predictors are plain data."""

from dataclasses import dataclass, replace
from typing import ClassVar, Protocol, Self, runtime_checkable

import numpy as np

from bateia.clustering.metric import METRICS, Metric
from bateia.clustering.tiles import MANHATTAN, SQUARED, distances, tile_range
from bateia.runtime import lanes
from bateia.runtime.arrays import Codes, Floats, frozen_floats
from bateia.runtime.blocks import BLOCK_ROWS, spans
from bateia.runtime.jit import kernel
from bateia.runtime.lanes import LANES
from bateia.runtime.workers import Workers

NO_GROUP = -1

# A judgement: a block is a fraction of a second's work, so that threads share it and Ctrl-C acts.
_TERMS_A_BLOCK = 200_000_000


@runtime_checkable
class Predictor(Protocol):
    """What the rest of Bateia asks of a fitted clustering.

    A predictor is a frozen dataclass of arrays and plain values. Its fields are what is saved.
    """

    saved_as: ClassVar[str]
    """Its name in a model file."""

    @property
    def landmarks(self) -> "Nearest | None":
        """The points whose `distances` explain its choices, or None if it has no such points."""

    def assign(self, rows: Floats, workers: Workers) -> Codes:
        """Give each row its group, or -1 for none."""

    def renumbered(self, numbers: Codes) -> Self:
        """The same predictor, with group g called `numbers[g]`."""

    def is_valid(self, width: int, k: int) -> bool:
        """Whether a loaded one is whole, for rows of `width` columns and k groups.

        Kernels do not check bounds, so this must hold before it assigns any row.
        """


@dataclass(frozen=True, init=False)
class Nearest:
    """Gives a row the label of the nearest point: a centre, a medoid or a tree's own row."""

    saved_as: ClassVar[str] = "nearest"

    points: Floats
    labels: Codes
    metric: Metric = Metric()  # noqa: RUF009

    def __init__(
        self, points: Floats, labels: Codes | None = None, metric: Metric = metric
    ) -> None:
        """Without `labels`, point i stands for group i."""
        if labels is None:
            labels = np.arange(len(points), dtype=np.int32)
        vars(self).update(points=points, labels=labels, metric=metric)

    @property
    def landmarks(self) -> Self:
        return self

    def assign(self, rows: Floats, workers: Workers) -> Codes:
        points, rows = self.metric.embed(self.points), self.metric.embed(rows)
        return self.labels[nearest(rows, points, self.metric.ranking_form, workers)[0]]

    def distances(self, row: Floats, units: Floats) -> Floats:
        """What each column adds to the row's distance from each point, measured in `units`.

        Euclidean distances are squared, so that they add up by column.
        """
        gaps = self.metric.embed(self.points / units) - self.metric.embed(row[None] / units)
        return np.abs(gaps) if self.metric.form == MANHATTAN else np.square(gaps)

    def renumbered(self, numbers: Codes) -> Self:
        # Points stay in their fitted order, because a tie goes to the first.
        return replace(self, labels=renumber(self.labels, numbers))

    def is_valid(self, width: int, k: int) -> bool:
        return (
            _name_every_group(self.labels, k)
            and self.points.shape == (len(self.labels), width)
            and self.metric.name in METRICS
            and bool(np.isfinite(self.points).all())
        )


@dataclass(frozen=True)
class Descent:
    """Sends a row down a tree of splits in two.

    Rows start in part 0. Split i sends the rows of part `parents[i]` that are nearer to the second
    of `centers[i]` to part i + 1. `labels` gives each part's group.
    """

    saved_as: ClassVar[str] = "descent"
    landmarks: ClassVar[None] = None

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
        return replace(self, labels=renumber(self.labels, numbers))

    def is_valid(self, width: int, k: int) -> bool:
        return (
            _name_every_group(self.labels, k)
            and self.centers.shape == (len(self.labels) - 1, 2, width)
            and self.parents.shape == (len(self.centers),)
            and bool(np.isfinite(self.centers).all())
        )


def renumber(labels: Codes, numbers: Codes) -> Codes:
    """Replace each label g with `numbers[g]`. A row in no group stays in none."""
    return np.append(numbers, np.int32(NO_GROUP))[labels]


def _name_every_group(labels: Codes, k: int) -> bool:
    """Whether the labels hold each of k groups, and nothing else but -1."""
    return labels.ndim == 1 and np.array_equal(np.unique(labels[labels != NO_GROUP]), np.arange(k))


def nearest(rows: Floats, points: Floats, form: int, workers: Workers) -> tuple[Codes, Floats]:
    """Find each row's nearest point (the first, on a tie) and its distance."""
    rows, points = frozen_floats(rows), frozen_floats(points)
    block = min(BLOCK_ROWS, max(LANES, _TERMS_A_BLOCK // points.size))
    parts = workers.map(lambda span: two_nearest(rows[span], points, form), spans(len(rows), block))
    positions, costs, _ = zip(*parts, strict=True)
    return np.concatenate(positions), np.concatenate(costs)


@kernel
def two_nearest(rows: Floats, points: Floats, form: int) -> tuple[Codes, Floats, Floats]:
    """Find each row's nearest point, its distance, and the distance to the second nearest."""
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
