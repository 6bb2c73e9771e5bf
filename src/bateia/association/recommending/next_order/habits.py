"""What the orders up to some time tell of each item, each customer, and each pair of the two."""

from functools import cached_property

import numpy as np
from scipy import sparse

from bateia.association.recommending.fitting import within_pair_budget
from bateia.association.recommending.history import History
from bateia.association.recommending.neighbours import ItemNeighbours, nearest
from bateia.association.recommending.next_order.timeline import OrderSequence
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import bounds_of

# Half-lives of an item's sales, as shares of all the orders, so that they suit any length of
# history and any unit of time. These and the other numbers here are judgements.
_LATEST, _RECENT, _LONG = 0.02, 0.08, 0.4
_NEIGHBOURS = 15
_PRIOR_CHANCES = 20


class Habits:
    """Sums up a timeline. A *pair* is a customer and an item that they have bought.

    Pairs are sorted by customer and item, and customer c's are `bounds[c]:bounds[c + 1]`.
    """

    def __init__(self, past: OrderSequence, customers: int) -> None:
        self.past = past
        self.distinct_items = past.distinct_items
        self.orders = np.bincount(past.customers, minlength=customers)
        by_customer = np.argsort(past.customers, kind="stable")
        ends = np.cumsum(self.orders)
        self._latest_orders = by_customer[ends - 1]
        self._first_orders = by_customer[(ends - self.orders).clip(max=len(past) - 1)]
        # For each order, how many more its customer has placed since.
        self._later = np.empty(len(past), np.int64)
        self._later[by_customer] = np.repeat(ends, self.orders) - 1 - np.arange(len(past))

        owners = past.orders.owners
        keys = self.keys_of(past.customers[owners], past.orders.items)
        by_pair = np.argsort(keys, kind="stable")
        self._starts = np.flatnonzero(np.diff(keys[by_pair], prepend=-1))
        self._line_orders = owners[by_pair]
        self.keys = keys[by_pair[self._starts]]
        self.customers, self.items = np.divmod(self.keys, self.distinct_items)
        self.bounds = bounds_of(np.bincount(self.customers, minlength=customers))
        self.counts = np.diff(self._starts, append=len(keys))
        self._first = self._line_orders[self._starts]
        self._last = self._line_orders[self._starts + self.counts - 1]
        self.orders_since = self._later[self._last]

        self.recent_sales = self._sales(_RECENT)
        ranked = np.argsort(-self.recent_sales, kind="stable").astype(np.int32)
        self.best_sellers = ranked[: np.count_nonzero(self.recent_sales)]

    def keys_of(self, customers: Codes | Ints, items: Codes | Ints) -> Ints:
        """Give each customer and item one number, which sorts as pairs do."""
        return customers.astype(np.int64) * self.distinct_items + items

    def pairs_of(self, keys: Ints) -> Ints:
        """Find the pair of each key, or -1 where the customer has not bought the item."""
        return positions_in(self.keys, keys)

    @cached_property
    def item_features(self) -> Floats:
        """By item: its sales over three spans, two trends, and how often it is ordered again."""
        latest, recent, long = self._sales(_LATEST), self.recent_sales, self._sales(_LONG)
        floor = 1 / len(self.past)
        trends = (latest + floor) / (recent + floor), (recent + floor) / (long + floor)
        return np.column_stack([latest, recent, long, *trends, self._reorder_rates])

    @cached_property
    def customer_features(self) -> Floats:
        """By customer: their orders, usual size, share of repeats, absence and usual gap."""
        past, orders = self.past, self.orders.clip(min=1)
        lines = np.bincount(past.customers, past.orders.sizes, len(orders))
        latest = past.times[self._latest_orders]
        gaps = (latest - past.times[self._first_orders]) / (orders - 1).clip(min=1)
        repeats = 1 - np.diff(self.bounds) / lines.clip(min=1)
        return np.column_stack([orders, lines / orders, repeats, past.times[-1] - latest, gaps])

    @cached_property
    def pair_features(self) -> Floats:
        """By pair: how often and how lately it was bought, and whether it is due again."""
        times, orders = self.past.times, self.orders[self.customers]
        absence = times[-1] - times[self._last]
        rhythm = (times[self._last] - times[self._first]) / (self.counts - 1).clip(min=1)
        due = np.divide(absence, rhythm, out=np.full(len(rhythm), -1.0), where=rhythm > 0)
        lately = self._share_of_orders(self._decay(0.15))
        columns = [
            self.counts,
            self.counts / (orders + 1),
            self.counts / (self._later[self._first] + 2),
            self._share_of_orders(np.power(0.6, self._later)),
            self.liking,
            lately,
            lately * self._reorder_rates[self.items],
            self.liking * self._lift_of_late[self.items],
            self.orders_since,
            absence,
            due,
        ]
        return np.column_stack([column.astype(np.float32) for column in columns])

    @cached_property
    def liking(self) -> Floats:
        """By pair, the share of the customer's orders that hold it, late ones weighing more."""
        return self._share_of_orders(np.power(0.85, self._later))

    def neighbours(self, workers: Workers) -> tuple[ItemNeighbours, sparse.csr_array]:
        """Find the items most often bought with each, and a matrix of their cosines."""
        orders = self.past.orders.take(within_pair_budget(self.past.orders))
        history = History.of(orders, self.distinct_items)
        scales = np.diff(history.holder_bounds).clip(min=1) ** -0.5
        near = nearest(history, np.ones(len(orders)), scales, _NEIGHBOURS, workers)
        cosines = near.weights * scales[near.items] * scales[near.owners]
        return near, sparse.csr_array((cosines, near.items, near.bounds), (len(scales),) * 2)

    @cached_property
    def _reorder_rates(self) -> Floats:
        """By item, the share of its buyers' later orders that held it, drawn towards the mean."""
        again = np.bincount(self.items, self.counts - 1, self.distinct_items)
        chances = np.bincount(self.items, self._later[self._first], self.distinct_items)
        mean = again.sum() / max(chances.sum(), 1)
        rates: Floats = (again + _PRIOR_CHANCES * mean) / (chances + _PRIOR_CHANCES)
        return rates

    @cached_property
    def _lift_of_late(self) -> Floats:
        floor = 1 / len(self.past)
        lift: Floats = np.sqrt((self._sales(_LATEST) + floor) / (self._sales(_LONG) + floor))
        return lift

    def _decay(self, half_life: float) -> Floats:
        """Weigh each order by how many came after it. Orders of one time weigh the same."""
        times = self.past.times
        after = len(times) - np.searchsorted(times, times, side="right")
        return 0.5 ** (after / (half_life * len(times)))

    def _sales(self, half_life: float) -> Floats:
        orders, weights = self.past.orders, self._decay(half_life)
        by_line = np.repeat(weights / weights.sum(), orders.sizes)
        return np.bincount(orders.items, by_line, self.distinct_items).astype(np.float64)

    def _share_of_orders(self, weights: Floats) -> Floats:
        """By pair, the weight of its orders over that of its customer's, smoothed a little."""
        totals = np.bincount(self.past.customers, weights, len(self.orders))
        held = np.add.reduceat(weights[self._line_orders], self._starts)
        shares: Floats = held / (totals[self.customers] + 0.5)
        return shares


def positions_in(ordered: Ints, keys: Ints) -> Ints:
    """Find each key among sorted ones, or give -1."""
    if not len(ordered):
        return np.full(len(keys), -1)
    at = np.searchsorted(ordered, keys).clip(max=len(ordered) - 1)
    return np.where(ordered[at] == keys, at, -1)
