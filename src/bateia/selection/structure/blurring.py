"""Smoothing away the gaps and spikes that come from how a column was recorded."""

from functools import lru_cache
from statistics import NormalDist

import numpy as np

from bateia.runtime.arrays import Floats

# A column of so few values is a rating, and gets noise of this many steps. Both were found by
# experiment, with the verdict's thresholds.
_FEW_VALUES = 10
_NOISE_IN_STEPS = 0.7
# The share of the rows at a floor or ceiling that makes a spike, from the same experiment.
_SPIKE_SHARE = 0.1


def blur(rows: Floats, random: np.random.Generator) -> Floats:
    """Add noise to tied values, or each step of a rating or a count would look like a group."""
    return np.column_stack([_blurred(column, random) for column in rows.T])


def despike(rows: Floats, random: np.random.Generator) -> Floats:
    """Turn a column that piles up at its floor or ceiling, as spending does at 0, into a bell."""
    return np.column_stack([_despiked(column, random) for column in rows.T])


@lru_cache(maxsize=4)
def normal_scores(count: int) -> Floats:
    """The rising values that a normal sample of this size is expected to have."""
    return np.array([NormalDist().inv_cdf((rank + 0.5) / count) for rank in range(count)])


def _blurred(column: Floats, random: np.random.Generator) -> Floats:
    """Add normal noise to a rating. In another column, spread ties halfway to the next values."""
    values, which, counts = np.unique(column, return_inverse=True, return_counts=True)
    steps = np.diff(values)
    if len(values) in (1, len(column)):
        return column
    if len(values) <= _FEW_VALUES:
        return column + random.normal(0, _NOISE_IN_STEPS * np.median(steps), len(column))
    below, above = np.r_[steps[0], steps] / 2, np.r_[steps, steps[-1]] / 2
    return np.where(counts[which] > 1, column + random.uniform(-below[which], above[which]), column)


def _despiked(column: Floats, random: np.random.Generator) -> Floats:
    """Replace a column that has a spike with normal scores, breaking ties at random."""
    _, counts = np.unique(column, return_counts=True)
    if len(counts) <= _FEW_VALUES or max(counts[0], counts[-1]) < max(
        2, _SPIKE_SHARE * len(column)
    ):
        return column
    bell = np.empty(len(column))
    bell[np.lexsort((random.random(len(column)), column))] = normal_scores(len(column))
    return np.asarray(bell * column.std())
