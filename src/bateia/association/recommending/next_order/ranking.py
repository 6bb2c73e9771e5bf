"""Rank every customer's candidates once, so that serving needs only plain arrays."""

import numpy as np

from bateia.association.recommending.next_order.backtest import Backtest, baseline_scores
from bateia.association.recommending.next_order.candidates import (
    Shortlister,
    best_of_each,
    places_in_runs,
)
from bateia.association.recommending.next_order.habits import Habits
from bateia.association.recommending.next_order.records import RankedOffers
from bateia.association.recommending.next_order.timeline import OrderSequence
from bateia.runtime.blocks import spans
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import bounds_of
from bateia.text import Message

# Judgements: the customers in one task, and the new items kept for each.
_BLOCK_CUSTOMERS = 512
_NEW_ITEMS = 25


def rank_offers(
    timeline: OrderSequence, customers: int, chosen: Backtest, workers: Workers
) -> RankedOffers:
    """Rank the offers of all customers, each of whom has an order, in the way that was chosen."""
    habits = Habits(timeline, customers)
    shortlister = Shortlister(habits, workers)

    def rank(block: slice) -> list[np.ndarray]:
        listed = shortlister.shortlist(np.arange(block.start, block.stop))
        if chosen.ranker:
            scores = chosen.ranker.chances(shortlister.features(listed))
        else:
            scores = baseline_scores(chosen.served, habits, listed)
        order = best_of_each(listed.customers, scores, len(scores))
        new = np.flatnonzero(listed.pairs[order] < 0)
        order = np.delete(order, new[places_in_runs(listed.customers[order[new]]) >= _NEW_ITEMS])
        owners, items, pairs = listed.customers[order], listed.items[order], listed.pairs[order]

        is_new = pairs < 0
        partners, together = np.full(len(items), -1), np.zeros(len(items), np.int64)
        if chosen.ranker:
            partners[is_new], together[is_new] = shortlister.partners(owners[is_new], items[is_new])
        columns = owners, items, habits.counts[pairs] * ~is_new, partners, together
        in_latest = ~is_new & (habits.orders_since[pairs] == 0)
        return [in_latest, *(column.astype(np.int32) for column in columns)]

    parts = workers.map(rank, spans(customers, _BLOCK_CUSTOMERS), Message("next_order.ranking"))
    in_latest, owners, items, counts, partners, together = map(
        np.concatenate, zip(*parts, strict=True)
    )
    return RankedOffers(
        bounds=bounds_of(np.bincount(owners, minlength=customers)),
        items=items,
        counts=counts,
        in_latest=in_latest,
        partners=partners,
        together=together,
        orders=habits.orders.astype(np.int32),
        best_sellers=habits.best_sellers,
    )
