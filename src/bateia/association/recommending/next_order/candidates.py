"""The items worth ranking for a customer: their own, best sellers, and those near their own."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from bateia.association.recommending.next_order.habits import Habits, positions_in
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.workers import Workers

# Judgements: more of either took longer and found next to nothing more.
_BEST_SELLERS = 25
_NEAREST = 15


@dataclass(frozen=True)
class Shortlist:
    """Holds candidates, sorted by customer and item."""

    customers: Ints
    items: Ints
    pairs: Ints
    """The position among the pairs of `Habits`, or -1 for an item that is new to the customer."""
    nearness: Floats


class Shortlister:
    """Lists and describes candidates from the habits at one time."""

    def __init__(self, habits: Habits, workers: Workers) -> None:
        self.habits = habits
        self._near, self._cosines = habits.neighbours(workers)
        shape = len(habits.orders), habits.distinct_items
        self._likings = sparse.csr_array((habits.liking, habits.items, habits.bounds), shape)
        # A last row stands for every item that is new to its customer.
        own = habits.pair_features
        self._by_pair = np.vstack([own, np.full((1, own.shape[1]), -1, own.dtype)])
        self._by_item = habits.item_features.astype(np.float32)
        self._by_customer = habits.customer_features.astype(np.float32)

    def shortlist(self, customers: Ints) -> Shortlist:
        """List the candidates of these customers, who are sorted and have ordered."""
        habits, own = self.habits, self._likings[customers]
        near = own @ self._cosines
        near.sort_indices()
        rows = np.repeat(customers, np.diff(near.indptr))
        near_keys = habits.keys_of(rows, near.indices)
        own_keys = habits.keys_of(np.repeat(customers, np.diff(own.indptr)), own.indices)
        is_new = np.ones(len(near_keys) + 1, np.bool_)
        is_new[positions_in(near_keys, own_keys)] = False
        new = np.flatnonzero(is_new[:-1])
        nearest = new[best_of_each(rows[new], near.data[new], _NEAREST)]
        sellers = habits.keys_of(customers[:, None], habits.best_sellers[:_BEST_SELLERS])

        keys = np.sort(np.concatenate([own_keys, near_keys[nearest], sellers.ravel()]))
        keys = keys[np.diff(keys, prepend=-1) > 0]
        nearness = np.append(near.data, 0.0)[positions_in(near_keys, keys)]
        owners, items = np.divmod(keys, habits.distinct_items)
        return Shortlist(owners, items, habits.pairs_of(keys), nearness)

    def features(self, listed: Shortlist) -> Floats:
        """Describe each candidate in a row of numbers."""
        parts = [
            self._by_pair[listed.pairs],
            self._by_item[listed.items],
            self._by_customer[listed.customers],
            listed.nearness.astype(np.float32)[:, None],
        ]
        return np.hstack(parts)

    def partners(self, customers: Ints, items: Ints) -> tuple[Ints, Ints]:
        """Give the customer's own item that is nearest to each item, and the orders with both.

        They are -1 and 0 where there is none.
        """
        distinct = np.unique(customers)
        own, near = self._likings[distinct], self._near
        sizes = np.diff(near.bounds)[own.indices]
        pairs = np.repeat(np.arange(own.nnz), sizes)
        links = np.arange(len(pairs)) + (near.bounds[own.indices] - sizes.cumsum() + sizes)[pairs]
        owners = np.repeat(distinct, np.diff(own.indptr))[pairs]

        wanted = self.habits.keys_of(customers, items)
        by_key = np.argsort(wanted)
        at = positions_in(wanted[by_key], self.habits.keys_of(owners, near.items[links]))
        offers, pairs, links = by_key[at[at >= 0]], pairs[at >= 0], links[at >= 0]
        best = best_of_each(offers, own.data[pairs] * self._cosines.data[links], 1)
        partners, together = np.full(len(items), -1), np.zeros(len(items), np.int64)
        partners[offers[best]] = own.indices[pairs[best]]
        together[offers[best]] = near.counts[links[best]]
        return partners, together


def best_of_each(groups: Ints, scores: Floats, n: int) -> Ints:
    """Give the positions of each group's `n` highest scores, by group and then best first."""
    # The bits of a float that is not negative sort as it does, so one sort of integers will do.
    bits = scores.astype(np.float32).view(np.int32)
    order = np.argsort((groups.astype(np.int64) << 32) - bits, kind="stable")
    return order[places_in_runs(groups[order]) < n]


def places_in_runs(groups: Ints) -> Ints:
    """Number the entries of each run of equal values, from 0."""
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    return np.arange(len(groups)) - np.repeat(starts, np.diff(starts, append=len(groups)))
