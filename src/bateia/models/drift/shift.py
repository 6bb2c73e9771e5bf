"""How far two sets of counts differ, and whether chance could do that."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bateia.runtime.arrays import Floats

LEAST_PSI = 0.1
"""By custom, a population stability index under this is no change worth acting on."""
# For all the tests of a comparison together. It is far under the 5% that is promised, since every
# comparison shares one reference: a model whose own rows were unusual would cry wolf every month.
_FALSE_ALARMS = 0.001
# The chi-squared distribution holds badly for a bin that expects fewer rows than this.
_LEAST_EXPECTED = 2


class Shift(NamedTuple):
    psi: float
    p_value: float

    def is_real(self, tests: int) -> bool:
        """Whether the shift is beyond chance, for one of this many tests."""
        return self.p_value * tests < _FALSE_ALARMS


def shift_between(before: ArrayLike, after: ArrayLike, unknown: int | None = None) -> Shift:
    """Compare two samples' counts. Bin `unknown` holds the categories that the fit never saw."""
    counts = np.array([before, after], float)
    return Shift(float(psi_terms(counts).sum()), _p_value(_pooled(counts, unknown)))


def psi_terms(counts: Floats) -> Floats:
    """Give each bin's part of the population stability index, from two lines of counts.

    No share counts as less than half a row of the smaller sample, so an empty bin is finite.
    """
    rows = counts.sum(axis=1, keepdims=True)
    before, after = np.maximum(counts / rows, 0.5 / rows.min())
    return np.asarray((after - before) * np.log(after / before))


def _pooled(counts: Floats, unknown: int | None) -> Floats:
    """Put the rare bins together, and drop the empty ones."""
    is_rare = counts.sum(axis=0) * counts.sum(axis=1).min() < _LEAST_EXPECTED * counts.sum()
    if unknown is not None:
        # The fit has none of these by definition, though it may have missed them by chance.
        is_rare[unknown] = True
    pooled = np.column_stack([counts[:, ~is_rare], counts[:, is_rare].sum(axis=1)])
    return pooled[:, pooled.any(axis=0)]


def _p_value(counts: Floats) -> float:
    """The likelihood-ratio test that both samples, each with its own noise, have one source."""
    from scipy.special import chdtrc, xlogy  # slow to import, and most commands need neither

    if counts.shape[1] < 2:
        return 1.0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    statistic = 2 * xlogy(counts, counts / expected).sum()
    return float(chdtrc(counts.shape[1] - 1, max(statistic, 0)))
