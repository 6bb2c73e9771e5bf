"""Upper tails of two distributions, for kernels. Both are summed from a point above the mean."""

import math

from bateia.runtime.jit import kernel_part

_NEGLIGIBLE = 1e-15  # about the precision of a double


@kernel_part
def binomial_tail(hits: float, trials: float, chance: float) -> float:
    """Give the probability of `hits` or more."""
    first = _log_choose(trials, hits) + hits * math.log(chance)
    first += (trials - hits) * math.log1p(-chance)
    term = total = 1.0
    while term > _NEGLIGIBLE * total:
        term *= (trials - hits) / (hits + 1) * chance / (1 - chance)
        total += term
        hits += 1
    return math.exp(first) * total


@kernel_part
def fisher_tail(both: float, left: float, right: float, baskets: float) -> float:
    """Give Fisher's one-sided p for an overlap of `both`, or 1 if that is no more than expected."""
    if both * baskets <= left * right:
        return 1.0
    first = _log_choose(right, both) + _log_choose(baskets - right, left - both)
    first -= _log_choose(baskets, left)
    term = total = 1.0
    while term > _NEGLIGIBLE * total:
        term *= (left - both) * (right - both) / (both + 1) / (baskets - left - right + both + 1)
        total += term
        both += 1
    return math.exp(first) * total


@kernel_part
def _log_choose(whole: float, part: float) -> float:
    return math.lgamma(whole + 1) - math.lgamma(part + 1) - math.lgamma(whole - part + 1)
