"""The forms that a mixture's covariances may take."""

from dataclasses import dataclass

import numpy as np

from bateia.runtime.arrays import Ints


@dataclass(frozen=True)
class CovarianceForm:
    """Whether the groups share one covariance, and whether it holds correlations."""

    shared: bool
    correlated: bool

    def pairs(self, numbers: int) -> Ints:
        """The two numbers of each kept cell: the lower triangle by rows, or the diagonal."""
        if self.correlated:
            return np.array(np.tril_indices(numbers), np.int64)
        return np.tile(np.arange(numbers, dtype=np.int64), (2, 1))

    def cells(self, numbers: int) -> int:
        """How many cells of one covariance are kept."""
        return numbers * (numbers + 1) // 2 if self.correlated else numbers

    def terms(self, numbers: int, levels: int) -> Ints:
        """The two features whose product makes each term of a group's score.

        Feature 0 is the constant 1, and the numbers and levels follow. A shared covariance needs no
        products of numbers, since they would add the same to every group's score.
        """
        features = np.arange(1 + numbers + levels, dtype=np.int64)
        linear = np.array([np.zeros_like(features), features])
        return linear if self.shared else np.hstack([linear, 1 + self.pairs(numbers)])


COVARIANCE_FORMS = {
    "tied": CovarianceForm(shared=True, correlated=True),
    "tied-diag": CovarianceForm(shared=True, correlated=False),
    "diag": CovarianceForm(shared=False, correlated=False),
    "full": CovarianceForm(shared=False, correlated=True),
}
