"""The valley test: do rows thin out between two groups that were found on other rows?"""

import numpy as np

from bateia.clustering.kmeans.fitting import rough_kmeans
from bateia.runtime.arrays import Codes, Floats, frozen_floats
from bateia.runtime.workers import Workers
from bateia.selection.structure.blurring import blur, despike
from bateia.selection.structure.projection import counts_near, neighbours, project_between
from bateia.text import Message

# The constants of this file were found by experiment: see `verdict.py`.
THRESHOLD = 2.0
# The score moves by about this much with the seed.
SEED_NOISE = 0.3

_REPEATS = 10
_KS = (2, 3, 4, 5, 6, 8, 12, 20)
_ROWS_A_GROUP = 10
_STARTS = 2
# Rows are counted within `_REACH` of each mark on the line between two centres.
_MARKS = np.linspace(0, 1, 9)
_REACH = 0.25


def valley_score(rows: Floats, seed: int, workers: Workers) -> float:
    """The deepest valley in standard errors, averaged over random halvings, at the best k."""
    half = len(rows) // 2
    ks = [k for k in _KS if k == 2 or half >= _ROWS_A_GROUP * k]

    def halve(repeat: int) -> list[float]:
        random = np.random.default_rng([seed, repeat])
        shuffled = frozen_floats(random.permutation(blur(despike(rows, random), random)))
        seen, held_out = shuffled[:half], shuffled[half:]
        fits = (rough_kmeans(seen, k, _STARTS, random, workers) for k in ks)
        return [_deepest_valley(seen, fit.labels, held_out) for fit in fits]

    scores = workers.map(halve, range(_REPEATS), Message("progress.verdict"))
    return float(np.mean(scores, axis=0).max())


def _deepest_valley(seen: Floats, labels: Codes, held_out: Floats) -> float:
    """The deepest dip in the held-out rows between any neighbouring groups of the seen ones."""
    lines = (
        project_between(seen[labels == a], seen[labels == b]) for a, b in neighbours(seen, labels)
    )
    return max((deepest_dip(line.positions(held_out)) for line in lines), default=0.0)


def deepest_dip(positions: Floats) -> float:
    """How many standard errors a count falls below the lower of the peaks on its two sides."""
    counts = counts_near(positions, _MARKS, _REACH)
    peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    return float(((peaks - counts) / np.sqrt(np.maximum(peaks + counts, 1))).max())
