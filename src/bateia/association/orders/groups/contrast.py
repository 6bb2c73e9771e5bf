"""Whether a group's baskets hold an item more often than the others, customer by customer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from bateia.association.orders.groups.dealing import dealt_deviate
from bateia.runtime.arrays import Flags, Floats, Ints

# These are judgements. However often a customer orders, they weigh as so many baskets at most.
MOST_WEIGHT = 4
# Customers are classed by these numbers of orders, and by their baskets' size in powers of 3.
_ORDER_CLASSES = (2, 5)
_SIZE_CLASS = np.log(3)
# Under this normal deviate nothing can pass, so the exact tail is not worked out.
_HOPELESS = 2.5
_STEPS = 12


def basket_weights(customers: Ints) -> Floats:
    """Weigh each basket the less, the more of them its customer has."""
    orders = np.bincount(customers)[customers]
    return np.asarray(MOST_WEIGHT / (MOST_WEIGHT + orders - 1))


def size_bands(sizes: Ints) -> Ints:
    """Band baskets of like size. The more baskets there are, the narrower the bands."""
    width = max(0.05, 3 / np.sqrt(len(sizes)))
    return np.asarray(np.log(np.maximum(sizes, 1)) / width, np.int64)


@dataclass(frozen=True)
class Contrast:
    """Some baskets, split between a group and the rest. Each method takes the baskets that hold an
    item, and gives a normal deviate: the higher, the surer that the group holds it more."""

    customers: Ints
    """Numbered from 0 with no gaps. One who buys on both sides has a number on each."""
    inside: Flags
    sizes: Ints

    @classmethod
    def of(cls, customers: Ints, inside: Flags, sizes: Ints) -> "Contrast":
        return cls(np.unique(2 * customers + inside, return_inverse=True)[1], inside, sizes)

    def plain(self, holds: Flags) -> float:
        """Compare the two sides as they are. This is the test that a random deal must pass."""
        expected = self.weights @ holds / self.weights.sum()
        leverage = (self._members - self._members.mean()) ** 2
        return self._deviate(holds - expected, leverage, least_spread=1)

    def at_equal_size(self, holds: Flags, head_start: float = 0) -> float:
        """Compare baskets of like size, granting the group a `head_start` in log odds."""
        expected = self._band_means(holds)
        if head_start:
            expected = self._with_head_start(expected, head_start)
        return self._deviate(holds - expected, self._leverage_at_equal_size, least_spread=0.1)

    @cached_property
    def weights(self) -> Floats:
        return basket_weights(self.customers)

    @cached_property
    def bands(self) -> Ints:
        return size_bands(self.sizes)

    def _deviate(self, residuals: Floats, leverage: Floats, least_spread: float) -> float:
        """Test the customers' scores by permutation, allowing for their unequal spread.

        A deal treats customers as alike, but a group may gather those whose scores vary most.
        """
        scores = np.bincount(self.customers, self.weights * residuals).astype(float)
        share, squares = self._members.mean(), scores**2
        if (dealt := share * (1 - share) * squares.sum()) < 1e-12:
            return 0.0
        variances = np.bincount(self._classes, squares) / np.bincount(self._classes)
        spread = max(least_spread, leverage @ variances[self._classes] / dealt)
        if scores @ self._members < _HOPELESS * np.sqrt(dealt * spread):
            return 0.0
        return float(dealt_deviate(scores, self._members) / np.sqrt(spread))

    def _with_head_start(self, shares: Floats, head_start: float) -> Floats:
        """Give chances that keep each band's share, with the group's odds that much higher."""
        odds = np.log((shares + 1e-9) / (1 - shares + 1e-9))
        low, high = odds - head_start, odds
        for _ in range(_STEPS):
            middle = (low + high) / 2
            chances = expit(middle + head_start * self.inside)
            is_over = self._band_means(chances) > shares
            low, high = np.where(is_over, low, middle), np.where(is_over, middle, high)
        return np.asarray(chances)

    def _band_means(self, values: Floats | Flags) -> Floats:
        sums = np.bincount(self.bands, self.weights * values)
        return np.asarray(sums[self.bands] / self._band_weights)

    def _customer_means(self, values: Floats | Flags) -> Floats:
        return np.asarray(np.bincount(self.customers, values) / np.bincount(self.customers))

    @cached_property
    def _band_weights(self) -> Floats:
        return np.asarray(np.bincount(self.bands, self.weights)[self.bands], float)

    @cached_property
    def _members(self) -> Flags:
        return self._customer_means(self.inside) > 0

    @cached_property
    def _leverage_at_equal_size(self) -> Floats:
        return self._customer_means((self.inside - self._band_means(self.inside)) ** 2)

    @cached_property
    def _classes(self) -> Ints:
        by_orders = np.digitize(np.bincount(self.customers), _ORDER_CLASSES)
        by_size = self._customer_means(np.log(np.maximum(self.sizes, 1))) // _SIZE_CLASS
        return np.unique(by_size * (len(_ORDER_CLASSES) + 1) + by_orders, return_inverse=True)[1]


def common_odds(cells: Floats) -> tuple[float, float]:
    """Give the Mantel-Haenszel log odds ratio of 2 x 2 tables, and roughly its variance.

    `cells[i, j, band]` is a count.
    """
    totals = np.maximum(cells.sum(axis=(0, 1)), 1e-9)
    agree = (cells[1, 1] * cells[0, 0] / totals).sum()
    differ = (cells[1, 0] * cells[0, 1] / totals).sum()
    variance = (1 / (cells.sum(axis=2) + 0.5)).sum()
    return float(np.log((agree + 0.25) / (differ + 0.25))), float(variance)
