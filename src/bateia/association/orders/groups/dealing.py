"""How rarely a random deal of customers would give a group so high a total of scores."""

import numpy as np
from scipy.special import expit, gammaln, ndtri_exp

from bateia.runtime.arrays import Flags, Floats

# Scores are rounded, so that the many customers who are alike are handled once.
_DECIMALS = 3
_STEPS = 25
_SETTLED = 1e-4


def dealt_deviate(scores: Floats, inside: Flags) -> float:
    """Give the upper tail of the permutation test of `scores[inside].sum()`, as a normal deviate.

    It is the double saddlepoint approximation of Skovgaard (1987). Unlike a normal curve, it stays
    right far into the tail when a few customers hold most of the total.
    """
    values, places, counts = np.unique(
        scores.round(_DECIMALS), return_inverse=True, return_counts=True
    )
    total, drawn = len(scores), int(inside.sum())
    if len(values) < 2 or not 0 < drawn < total:
        return 0.0
    chosen = np.bincount(places, inside, len(values)).astype(float)
    slope, gain, information = _tilt(values, counts.astype(float), chosen)
    if slope <= 0 or gain < _SETTLED:
        return 0.0
    root = np.sqrt(2 * gain)
    wald = slope * np.sqrt(max(information, 1e-300) / (drawn * (1 - drawn / total)))
    approximate = root + np.log(wald / root) / root
    # The approximation fails where the group holds all the highest scores. Chernoff's bound holds.
    log_bound = -gain - _log_chance_of_size(drawn, total)
    return float(max(approximate, -ndtri_exp(min(log_bound, np.log(0.5)))))


def _log_chance_of_size(drawn: int, total: int) -> float:
    """Give the log binomial chance of `drawn` in `total`, at the rate that makes it the mean."""
    ways = gammaln(total + 1) - (gammaln(drawn + 1) + gammaln(total - drawn + 1))
    return float(ways + drawn * np.log(drawn / total) + (total - drawn) * np.log1p(-drawn / total))


def _tilt(values: Floats, counts: Floats, chosen: Floats) -> tuple[float, float, float]:
    """Find the saddlepoint, which is the logistic regression of being chosen on the score.

    Give its slope, its gain in log-likelihood, and the determinant of its information.
    """
    terms = np.stack([np.ones_like(values), values])

    def likelihood(at: Floats) -> float:
        odds = at @ terms
        return float(chosen @ odds - counts @ np.logaddexp(0, odds))

    at = np.array([np.log(chosen.sum() / (counts - chosen).sum()), 0.0])
    start = reached = likelihood(at)
    for _ in range(_STEPS):
        chances = expit(at @ terms)
        information = (terms * (counts * chances * (1 - chances))) @ terms.T
        gradient = terms @ (chosen - counts * chances)
        step = np.linalg.solve(information + 1e-9 * np.eye(2), gradient)
        if step @ gradient < _SETTLED:
            break
        while (tried := likelihood(at + step)) < reached:
            step /= 2
        at, reached = at + step, tried
    return float(at[1]), reached - start, float(np.linalg.det(information))
