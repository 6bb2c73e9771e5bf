"""How many segments to cut where there are no natural groups. There the silhouette is no guide."""

from collections.abc import Sequence

import numpy as np

from bateia.clustering.base import Fitter
from bateia.clustering.partition import group_sizes
from bateia.clustering.quality.agreement import agreement
from bateia.clustering.rows import distinct_rows
from bateia.runtime.arrays import Floats, frozen_floats
from bateia.runtime.workers import Workers
from bateia.selection.candidates import fit_each
from bateia.text import Message

# The range, the least agreement between resamples and the least group's share were found by
# experiment on tables with no groups. The number of resamples is a judgement.
KS = range(3, 7)

_RESAMPLES = 8
_STABLE = 0.8
_LEAST_SHARE = 0.05


def stable_k(fit: Fitter, rows: Floats, ks: Sequence[int], seed: int, workers: Workers) -> int:
    """The largest k whose groups survive resampling and are of useful size, or the most stable."""
    fits = [partition.labels for partition in fit_each(fit, rows, ks, workers)]

    def agreements(resample: int) -> list[float]:
        random = np.random.default_rng([seed, resample])
        drawn = frozen_floats(rows[random.integers(len(rows), size=len(rows))])
        distinct = distinct_rows(drawn, ks[-1])
        refits = fit_each(fit, drawn, [min(k, distinct) for k in ks], workers)
        return [
            agreement(labels, refit.predictor.assign(rows, workers))
            for labels, refit in zip(fits, refits, strict=True)
        ]

    stability = np.mean(workers.map(agreements, range(_RESAMPLES), Message("progress.stable")), 0)
    useful = [(group_sizes(labels, 1) >= _LEAST_SHARE * len(rows)).all() for labels in fits]
    ranked = zip(useful, np.minimum(stability, _STABLE), ks, strict=True)
    return max(ranked)[-1]
