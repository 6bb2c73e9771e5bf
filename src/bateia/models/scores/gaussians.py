"""Probabilities for the groups of a method that has none of its own."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bateia.clustering.metric import METRICS, Metric
from bateia.runtime.arrays import Codes, Floats

# No coordinate counts as farther out than this, so that its square cannot overflow.
_FARTHEST = 1e50
# A limit on cost, which grows with its square. Up to 17 groups lose nothing by it.
MOST_AXES = 16


@dataclass(frozen=True)
class GroupGaussians:
    """Normal distributions that stand for the groups, along the axes on which their means differ.

    Component i belongs to group `owners[i]`, in rising order. The log of its weighted density is
    column i of `coefficients` times the `quadratic_terms` of a row's coordinates.
    """

    metric: Metric
    center: Floats
    axes: Floats
    coefficients: Floats
    owners: Codes

    @classmethod
    def round(cls, means: Floats, shares: Floats, variance: float) -> Self:
        """Give each group the same variance in every direction."""
        center = shares @ means
        axes = axes_between(means - center, MOST_AXES) / np.sqrt(variance)
        covariances = np.tile(np.eye(axes.shape[1]), (len(means), 1, 1))
        coefficients = coefficients_of(shares, (means - center) @ axes, covariances)
        return cls(Metric(), center, axes, coefficients, np.arange(len(means), dtype=np.int32))

    def probabilities(self, rows: Floats, labels: Codes) -> Floats:
        """The probability of each row's own group. No other group counts as likelier than it."""
        points = (self.metric.embed(rows) - self.center) @ self.axes
        logs = by_group(quadratic_terms(points) @ self.coefficients, self.owners)
        odds = np.exp(np.minimum(logs - logs[np.arange(len(rows)), labels, None], 0))
        return np.asarray(1 / odds.sum(axis=1))

    def is_valid(self, width: int, k: int) -> bool:
        """Whether a loaded one is whole, for rows of `width` columns and k groups."""
        if self.metric.name not in METRICS or self.axes.ndim != 2 or self.owners.ndim != 1:
            return False
        terms = (self.axes.shape[1] + 1) * (self.axes.shape[1] + 2) // 2
        return (
            self.center.shape == self.axes.shape[:1]
            and len(self.center) == self.metric.embed(np.ones((1, width))).shape[1]
            and self.coefficients.shape == (terms, len(self.owners))
            and np.array_equal(np.unique(self.owners), np.arange(k))
            and all(np.isfinite(one).all() for one in (self.center, self.axes, self.coefficients))
        )


def axes_between(means: Floats, most: int) -> Floats:
    """The directions in which centred means differ, one a column, the widest first."""
    return np.asarray(np.linalg.svd(means, full_matrices=False)[2][: min(most, len(means) - 1)].T)


def quadratic_terms(points: Floats) -> Floats:
    """For each point, the products of every two of 1 and its coordinates."""
    factors = np.vstack([np.ones(len(points)), points.T.clip(-_FARTHEST, _FARTHEST)])
    left, right = np.triu_indices(len(factors))
    return np.asarray((factors[left] * factors[right]).T)


def coefficients_of(shares: Floats, means: Floats, covariances: Floats) -> Floats:
    """Write each weighted normal log density as a column of weights on the `quadratic_terms`."""
    count, width = means.shape
    centering = np.concatenate([-means[..., None], np.tile(np.eye(width), (count, 1, 1))], axis=2)
    forms = -centering.transpose(0, 2, 1) @ np.linalg.solve(covariances, centering) / 2
    forms[:, 0, 0] += np.log(shares) - np.linalg.slogdet(covariances)[1] / 2
    left, right = np.triu_indices(width + 1)
    return np.ascontiguousarray((forms[:, left, right] * np.where(left == right, 1, 2)).T)


def by_group(logs: Floats, owners: Codes) -> Floats:
    """Add up the densities of each group's components, in logs."""
    firsts = np.unique(owners, return_index=True)[1]
    return logs if len(firsts) == len(owners) else np.logaddexp.reduceat(logs, firsts, axis=1)
