"""K-means: several starts, Lloyd's iterations from each, the lowest inertia kept."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from bateia.clustering.lloyd import Fit, lloyd, nearest_centers, row_blocks
from bateia.clustering.partition import Partition, numbers_by_size
from bateia.clustering.starts import STARTS
from bateia.errors import InputError
from bateia.runtime.arguments import one_of, whole_number
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.blocks import spans
from bateia.runtime.workers import Workers
from bateia.text import Message


@dataclass(frozen=True)
class KMeansSettings:
    init: str = "k-means++"
    restarts: int = 10
    max_iter: int = 300
    seed: int = 0
    tolerance: float = 1e-4
    """A start ends once the centres' squared moves sum to this share of the mean variance."""

    def __post_init__(self) -> None:
        one_of("init", self.init, STARTS)
        whole_number("restarts", self.restarts)
        whole_number("max_iter", self.max_iter)
        whole_number("seed", self.seed, at_least=0)


def best_of_restarts(rows: Floats, k: int, settings: KMeansSettings, workers: Workers) -> Fit:
    tolerance = absolute_tolerance(rows, settings.tolerance)
    blocks = row_blocks(rows, workers)
    kept: dict[tuple[float, int], Fit] = {}

    def run(restart: int) -> None:
        random = np.random.default_rng([settings.seed, restart])
        start = STARTS[settings.init](rows, k, random, workers)
        fit = lloyd(blocks, start, settings.max_iter, tolerance)
        kept[fit.inertia, restart] = fit
        for beaten in sorted(kept.copy())[1:]:
            kept.pop(beaten, None)

    workers.map(run, range(settings.restarts), Message("progress.restarts", k=k))
    return kept[min(kept)]


def kmeans(settings: KMeansSettings, rows: Floats, k: int, workers: Workers) -> Partition:
    """The best start, run on until no row moves."""
    rough = best_of_restarts(rows, k, settings, workers)
    fit = lloyd(row_blocks(rows, workers), rough.centers, settings.max_iter)
    numbers = numbers_by_size(fit.labels, k)
    assign = partial(_assign, fit.centers, numbers)
    return Partition(numbers[fit.labels], fit.inertia, fit.converged, assign)


def _assign(centers: Floats, numbers: Codes, rows: Floats, workers: Workers) -> Codes:
    # Centres stay in their fitted order, because a tie goes to the first.
    return numbers[nearest_centers(row_blocks(rows, workers), centers).labels]


def absolute_tolerance(rows: Floats, share: float) -> float:
    if share == 0:
        return 0.0
    mean = np.einsum("ij->j", rows) / len(rows)
    gaps = (rows[span] - mean for span in spans(len(rows)))
    return share * float(sum(np.einsum("ij,ij->", gap, gap) for gap in gaps)) / rows.size


def distinct_rows(rows: Floats, enough: int) -> int:
    """The number of different rows, counted no further than `enough`."""
    seen: set[bytes] = set()
    for span in spans(len(rows), max(2 * enough, 256)):
        block = np.ascontiguousarray(rows[span] + 0.0)  # adding zero turns -0.0 into 0.0
        seen.update(block.view(f"V{block[0].nbytes}").ravel().tolist())
        if len(seen) >= enough:
            return enough
    return len(seen)


def require_distinct_rows(rows: Floats, k: int) -> None:
    if (distinct := distinct_rows(rows, k)) < k:
        raise InputError(Message("groups.too_few_distinct", k=k, distinct=distinct))
