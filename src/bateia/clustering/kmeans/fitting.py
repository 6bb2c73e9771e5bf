"""K-means: several starts, Lloyd's iterations from each, the best one improved by breathing."""

from functools import partial

import numpy as np

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.kmeans.breathing import breathe
from bateia.clustering.kmeans.lloyd import Fit, lloyd, row_blocks
from bateia.clustering.kmeans.sparse import sparse_blocks, sparse_start
from bateia.clustering.kmeans.starts import STARTS, kmeans_plus_plus
from bateia.clustering.kmeans.weights import SparseRows
from bateia.clustering.metric import EUCLIDEAN_ONLY
from bateia.clustering.partition import Partition
from bateia.clustering.predictors import Nearest
from bateia.clustering.rows import distinct_rows, sample_positions
from bateia.runtime.arrays import Floats, frozen_floats
from bateia.runtime.blocks import ThreadBlocks, spans
from bateia.runtime.workers import Workers
from bateia.text import Message

# A judgement: a sample this large ranks the starts well enough, and bounds their cost.
ROWS_FOR_STARTS = 200_000

# A judgement: starts whose inertias differ by less than this share found the same optimum.
_SAME_OPTIMUM = 1e-4


def best_of_restarts(
    rows: Floats, k: int, config: FitConfig, workers: Workers, weights: Floats | None = None
) -> Fit:
    """Fit from several starts, and keep the best. Any `weights` are over 0, and average about 1."""
    tolerance = absolute_tolerance(rows, config.tolerance)
    sparse = sparse_blocks(rows) if weights is None else None
    blocks = ThreadBlocks(sparse, workers) if sparse else row_blocks(rows, workers, weights)
    settle = partial(lloyd, blocks, max_iter=config.max_iter, tolerance=tolerance)
    kept: dict[tuple[float, int], Fit] = {}

    def run(restart: int) -> float:
        fit = settle(drawn_start(rows, k, config, restart, workers, weights, sparse))
        kept[fit.inertia, restart] = fit
        for beaten in sorted(kept.copy())[1:]:
            kept.pop(beaten, None)
        return fit.inertia

    inertias = workers.map(run, range(config.restarts), Message("progress.restarts", k=k))
    best = kept[min(kept)]
    agreeing = sum(inertia <= best.inertia * (1 + _SAME_OPTIMUM) for inertia in inertias)
    if not config.breathing or agreeing >= max(3, config.restarts / 2):
        return best
    return breathe(blocks, best, settle, np.random.default_rng([config.seed, config.restarts]))


def drawn_start(
    rows: Floats,
    k: int,
    config: FitConfig,
    restart: int,
    workers: Workers,
    weights: Floats | None = None,
    sparse: list[SparseRows] | None = None,
) -> Floats:
    """Draw the centres of the start that has this number."""
    random = np.random.default_rng([config.seed, restart])
    if sparse and STARTS[config.init] is kmeans_plus_plus:
        return sparse_start(sparse, rows, k, random, workers)
    return STARTS[config.init](rows, k, random, workers, weights)


def rough_kmeans(
    rows: Floats, k: int, starts: int, random: np.random.Generator, workers: Workers
) -> Fit:
    """Fit quickly, for tests that fit hundreds of times. Few distinct rows give fewer groups."""
    config = FitConfig(restarts=starts, seed=int(random.integers(2**63)), breathing=False)
    return best_of_restarts(rows, distinct_rows(rows, k), config, workers)


def kmeans(config: FitConfig, rows: Floats, k: int, workers: Workers) -> Partition:
    """Take the given start or find the best, and run it over all the rows until none moves."""
    start = config.centers
    if start is None or len(start) != k:
        some = _rows_for_starts(rows, k, config.seed, workers)
        start = best_of_restarts(some, k, config, workers).centers
    fit = lloyd(row_blocks(rows, workers), start, config.max_iter)
    return Partition(fit.labels, Nearest(fit.centers), fit.converged).by_size()


KMEANS = Method(
    "kmeans",
    kmeans,
    metrics=EUCLIDEAN_ONLY,
    rival_for=EUCLIDEAN_ONLY,
    uses_starts=True,
    rows_for_starts=ROWS_FOR_STARTS,
    continues_by_lloyd=True,
    has_formula=True,
)


def _rows_for_starts(rows: Floats, k: int, seed: int, workers: Workers) -> Floats:
    """The rows on which the starts are compared: all, or a sample of a very large table."""
    if len(rows) <= ROWS_FOR_STARTS:
        return rows
    # A small, distant group would be missed by a random sample, but not by k-means++.
    distant = kmeans_plus_plus(rows, k, np.random.default_rng(seed), workers)
    drawn = rows[sample_positions(rows, ROWS_FOR_STARTS, seed, k)]
    return frozen_floats(np.vstack([drawn, distant]))


def absolute_tolerance(rows: Floats, share: float) -> float:
    """Turn a share of the columns' mean variance into a squared distance."""
    if share == 0:
        return 0.0
    mean = np.einsum("ij->j", rows) / len(rows)
    gaps = (rows[span] - mean for span in spans(len(rows)))
    return share * float(sum(np.einsum("ij,ij->", gap, gap) for gap in gaps)) / rows.size
