"""How many segments to cut where there are no natural groups. There the silhouette is no guide."""

from collections.abc import Sequence

import numpy as np

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.partition import group_sizes
from bateia.clustering.quality.agreement import agreement
from bateia.clustering.rows import distinct_rows, sample_positions
from bateia.runtime.arrays import Floats, frozen_floats
from bateia.runtime.workers import Workers
from bateia.selection.candidates import fit_each
from bateia.text import Message

# The range, the least agreement between resamples and the least group's share were found by
# experiment on tables with no groups. The other numbers are judgements.
KS = range(3, 7)
LEAST_ROWS = 30

_MOST_ROWS = 2_000
_RESAMPLES = 8
_STABLE = 0.8
_LEAST_SHARE = 0.05


def stable_k(
    method: Method, config: FitConfig, rows: Floats, ks: Sequence[int], workers: Workers
) -> tuple[int, bool]:
    """The largest k whose groups survive resampling and are of useful size, or the most stable.

    Also tells whether another seed might well give other groups.
    """
    fit, seed = method.fitter(config), config.seed
    rows = frozen_floats(
        rows[sample_positions(config.metric.embed(rows), _MOST_ROWS, seed, ks[-1])]
    )
    fits = [partition.labels for partition in fit_each(fit, rows, ks, workers)]

    def agreements(resample: int) -> list[float]:
        random = np.random.default_rng([seed, resample])
        drawn = frozen_floats(rows[random.integers(len(rows), size=len(rows))])
        distinct = distinct_rows(config.metric.embed(drawn), ks[-1])
        refits = fit_each(fit, drawn, [min(k, distinct) for k in ks], workers)
        return [
            agreement(labels, refit.predictor.assign(rows, workers))
            for labels, refit in zip(fits, refits, strict=True)
        ]

    each = np.array(workers.map(agreements, range(_RESAMPLES), Message("progress.stable")))
    stability, errors = each.mean(axis=0), each.std(axis=0, ddof=1) / np.sqrt(_RESAMPLES)
    useful = [(group_sizes(labels, 1) >= _LEAST_SHARE * len(rows)).all() for labels in fits]

    def choose(stability: Floats) -> int:
        return max(zip(useful, np.minimum(stability, _STABLE), ks, strict=True))[-1]

    k = choose(stability)
    is_sure = k == choose(stability + errors) == choose(stability - errors)
    return k, not is_sure or stability[ks.index(k)] < _STABLE
