"""K-medoids: PAM's objective, by FasterPAM's swaps (Schubert and Rousseeuw, 2021).

One pass over the rows prices a candidate against every medoid at once. Here a pass prices a
batch of candidates, one a lane, and the best swap of the batch is made at once. Distances are
measured as they are needed, so memory is linear, except for a few thousand wide rows.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.kmeans.starts import STARTS
from bateia.clustering.metric import METRICS
from bateia.clustering.partition import Partition
from bateia.clustering.precomputed import StoredDistances, wide_distances
from bateia.clustering.predictors import Nearest, nearest, two_nearest
from bateia.clustering.rows import sample_positions
from bateia.clustering.tiles import distances, tile_range
from bateia.runtime import lanes, progress
from bateia.runtime.arrays import Codes, Floats, Ints, frozen_floats
from bateia.runtime.jit import kernel
from bateia.runtime.lanes import LANES
from bateia.runtime.workers import Workers
from bateia.text import Message

# The sample on which a start runs has this many rows, or so many for each medoid. Both are
# judgements.
_ROWS_FOR_STARTS = 1_000
_ROWS_PER_MEDOID = 20
# Judgements: a batch is large enough to share among threads, and a pass still makes several swaps.
_PAIRS_A_BATCH = 4_000_000
_BATCHES_AT_LEAST = 16
# A gain under this share of the loss may be rounding, and could make the swaps cycle.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class PamResult:
    """The medoids at which a search ended, and the sum of the distances to them."""

    medoids: Ints
    loss: float
    passes: int
    converged: bool


class Distances(Protocol):
    """What the search needs to know of the rows, which it names by position."""

    @property
    def rows(self) -> Floats:
        """Equal for rows that are copies of each other."""

    def among(self, positions: Ints) -> "Distances":
        """The distances between these rows alone."""

    def start(self, init: str, k: int, random: np.random.Generator, workers: Workers) -> Ints:
        """The first medoids."""

    def two_nearest(self, medoids: Ints) -> tuple[Codes, Floats, Floats]:
        """Each row's nearest medoid, its distance, and the distance to the second nearest."""

    def best_swap(
        self, candidates: Ints, owners: Codes, first: Floats, second: Floats, k: int
    ) -> tuple[float, int, int]:
        """The lowest change in the loss, which candidate brings it and which medoid leaves."""


@dataclass(frozen=True)
class MeasuredDistances:
    """Distances between points, in one of the kernels' forms."""

    rows: Floats
    form: int

    def among(self, positions: Ints) -> "MeasuredDistances":
        return MeasuredDistances(self._at(positions), self.form)

    def start(self, init: str, k: int, random: np.random.Generator, workers: Workers) -> Ints:
        centers = STARTS[init](self.rows, k, random, workers)
        return nearest(centers, self.rows, self.form, workers)[0].astype(np.int64)

    def two_nearest(self, medoids: Ints) -> tuple[Codes, Floats, Floats]:
        return two_nearest(self.rows, self._at(medoids), self.form)

    def best_swap(
        self, candidates: Ints, owners: Codes, first: Floats, second: Floats, k: int
    ) -> tuple[float, int, int]:
        return _best_swap(self.rows, self._at(candidates), owners, first, second, k, self.form)

    def _at(self, positions: Ints) -> Floats:
        return frozen_floats(self.rows[positions])


def kmedoids(config: FitConfig, rows: Floats, k: int, workers: Workers) -> Partition:
    """Search for medoids among as many rows as the limit allows, and assign all the rows."""
    points = config.metric.embed(rows)
    searched = sample_positions(points, config.limits.pairwise_rows, config.seed, k)
    apart = MeasuredDistances(points, config.metric.form).among(searched)
    matrix = wide_distances(apart.rows, apart.form)
    search = best_search(apart if matrix is None else StoredDistances(matrix), k, config, workers)
    medoids = searched[search.medoids]
    predictor = Nearest(rows[medoids], metric=config.metric)
    return Partition(
        predictor.assign(rows, workers),
        predictor,
        search.converged,
        medoids,
        searched_rows=len(searched) if len(searched) < len(rows) else None,
        passes=search.passes,
    ).by_size()


KMEDOIDS = Method(
    "kmedoids",
    kmedoids,
    rival_for=METRICS,
    row_limit="pairwise_rows",
    uses_starts=True,
    has_formula=True,
)


def best_search(apart: Distances, k: int, config: FitConfig, workers: Workers) -> PamResult:
    """Run each start on a sample of its own, and the best of them on over all the points."""

    def start(restart: int) -> tuple[float, Ints]:
        random = np.random.default_rng([config.seed, restart])
        size = max(_ROWS_FOR_STARTS, _ROWS_PER_MEDOID * k)
        drawn = sample_positions(apart.rows, size, int(random.integers(2**63)), k)
        sample = apart.among(drawn)
        seeds = sample.start(config.init, k, random, workers)
        medoids = drawn[swap(sample, seeds, config.max_iter, workers).medoids]
        return float(apart.two_nearest(medoids)[1].sum()), medoids

    starts = workers.map(start, range(config.restarts), Message("progress.restarts", k=k))
    _, medoids = min(starts, key=lambda found: found[0])
    return swap(apart, medoids, config.max_iter, workers)


def swap(apart: Distances, medoids: Ints, max_passes: int, workers: Workers) -> PamResult:
    """Swap until no exchange of a medoid for another point lowers the sum of distances."""
    rows = len(apart.rows)
    medoids = medoids.copy()
    # Files are often sorted, and eager swaps do better on candidates from all over.
    order = np.random.default_rng(0).permutation(rows)
    size = min(_PAIRS_A_BATCH // rows, rows // _BATCHES_AT_LEAST)
    size = max(1, size // (2 * LANES)) * 2 * LANES
    batches = range(0, rows, size)
    owners, first, second = apart.two_nearest(medoids)

    def price(start: int) -> tuple[float, int, int]:
        candidates = order[start : start + 2 * LANES]
        gain, candidate, medoid = apart.best_swap(candidates, owners, first, second, len(medoids))
        return gain, int(candidates[candidate]), medoid

    tried = since_swap = 0
    with progress.task(Message("progress.swaps"), len(batches)) as advance:
        while since_swap < len(batches) and tried < max_passes * len(batches):
            start = batches[tried % len(batches)]
            parts = range(start, min(start + size, rows), 2 * LANES)
            change, candidate, medoid = min(workers.map(price, parts))
            tried, since_swap = tried + 1, since_swap + 1
            if change < -_ROUNDING * first.sum():
                medoids[medoid], since_swap = candidate, 0
                owners, first, second = apart.two_nearest(medoids)
            advance()
    return PamResult(
        medoids, float(first.sum()), -(-tried // len(batches)), since_swap >= len(batches)
    )


@kernel
def _best_swap(
    points: Floats,
    candidates: Floats,
    owners: Codes,
    first: Floats,
    second: Floats,
    k: int,
    form: int,
) -> tuple[float, int, int]:
    """The lowest change in the loss, the candidate that brings it and the medoid that leaves."""
    tile = np.empty((points.shape[1], LANES))
    changes = np.empty((k, LANES))
    lowest, best_candidate, best_medoid = np.inf, 0, 0
    for start in range(0, len(candidates), LANES):
        tile_range(tile, candidates, start, len(candidates))
        for medoid in range(k):
            lanes.store(changes, medoid, lanes.fill(0.0))
        # Points nearer to the candidate gain whoever leaves; the others lose if their owner does.
        gain = lanes.fill(0.0)
        for point in range(len(points)):
            apart = distances(tile, points, point, form)
            change = lanes.minimum(apart, lanes.fill(second[point])) - first[point]
            gain = gain + lanes.minimum(change, lanes.fill(0.0))
            owner = int(owners[point])
            loss = lanes.load(changes, owner) + lanes.maximum(change, lanes.fill(0.0))
            lanes.store(changes, owner, loss)
        for medoid in range(k):
            lanes.store(changes, medoid, lanes.load(changes, medoid) + gain)
            for lane in range(min(LANES, len(candidates) - start)):
                if changes[medoid, lane] < lowest:
                    lowest, best_candidate, best_medoid = (
                        changes[medoid, lane],
                        start + lane,
                        medoid,
                    )
    return lowest, best_candidate, best_medoid
