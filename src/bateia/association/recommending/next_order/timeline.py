"""Customers' orders in the order of time, and the cuts that part a past from a future."""

from dataclasses import dataclass

import numpy as np

from bateia.association.data.baskets import Baskets
from bateia.runtime.arrays import Codes, Floats, Ints


@dataclass(frozen=True)
class OrderSequence:
    """Holds orders, earliest first. Each is sorted, without repeats, and has a customer."""

    orders: Baskets
    customers: Codes
    times: Floats
    distinct_items: int

    @classmethod
    def of(cls, baskets: Baskets, customers: Codes, times: Floats, items: int) -> "OrderSequence":
        """Keep the baskets that have a customer and an item. Ties stay in the input's order."""
        kept = np.flatnonzero((customers >= 0) & (baskets.sizes > 0))
        kept = kept[np.argsort(times[kept], kind="stable")]
        return cls(baskets.take(kept), customers[kept], times[kept], items)

    def __len__(self) -> int:
        return len(self.times)

    def before(self, cut: float) -> "OrderSequence":
        """Keep the orders that are earlier than `cut`."""
        end = int(np.searchsorted(self.times, cut))
        bounds = self.orders.bounds[: end + 1]
        orders = Baskets(self.orders.items[: bounds[-1]], bounds)
        return OrderSequence(orders, self.customers[:end], self.times[:end], self.distinct_items)

    def next_orders(self, cut: float) -> Ints:
        """Find the first order from `cut` on of each customer who ordered before, by customer."""
        start = int(np.searchsorted(self.times, cut))
        later, first = np.unique(self.customers[start:], return_index=True)
        return start + first[np.isin(later, self.customers[:start])]

    def cuts(self, shares: tuple[float, ...]) -> list[float]:
        """Give the times by which these shares of the orders had been placed."""
        return [float(self.times[int(share * len(self))]) for share in shares]
