"""Replay the past: learn from early cuts, choose at a later one, and judge at the last."""

from dataclasses import dataclass

import numpy as np

from bateia.association.recommending.next_order.candidates import (
    Shortlist,
    Shortlister,
    best_of_each,
)
from bateia.association.recommending.next_order.habits import Habits, positions_in
from bateia.association.recommending.next_order.ranker import Ranker
from bateia.association.recommending.next_order.records import OFFERS, NextOrderTest, Way
from bateia.association.recommending.next_order.timeline import OrderSequence
from bateia.association.recommending.trials import leads
from bateia.runtime.arrays import Codes, Flags, Floats, Ints
from bateia.runtime.workers import Workers
from bateia.text import Message

# Judgements. The cuts are shares of the orders, so that they suit four months or four years.
_CUTS = (0.4, 0.55, 0.7, 0.85)
FEWEST_CUSTOMERS = 30
MOST_CUSTOMERS = 5000
_MISSES_KEPT = 0.25


@dataclass(frozen=True)
class Replay:
    """Holds the candidates at one cut, and which of them each customer went on to buy."""

    listed: Shortlist
    features: Floats
    bought: Flags
    times: Floats
    """By candidate, the time of the customer's next order."""
    baselines: dict[Way, Floats]
    is_lesson: Flags
    """The candidates to learn from: all that were bought, and a sample of the rest."""
    is_sample: bool

    def hits(self, scores: Floats, until: float = np.inf, n: int = OFFERS) -> Codes:
        """Count the `n` best offers that were bought, for each who came back before `until`."""
        best = best_of_each(self.listed.customers, scores, n)
        best = best[self.times[best] < until]
        rows = np.unique(self.listed.customers[best], return_inverse=True)[1]
        return np.bincount(rows, self.bought[best]).astype(np.int32)


@dataclass(frozen=True)
class Backtest:
    """Holds the way to serve, how each way did, and the ranker if it is the one."""

    served: Way = "own_most_ordered"
    test: NextOrderTest | None = None
    ranker: Ranker | None = None
    is_sample: bool = False


def backtest(timeline: OrderSequence, customers: int, seed: int, workers: Workers) -> Backtest:
    """Choose a way to rank and judge it on later orders, if enough customers come back."""
    *early, choice, last = timeline.cuts(_CUTS)
    returning = (
        len(timeline.before(until).next_orders(cut))
        for cut, until in ((early[-1], choice), (choice, last), (last, np.inf))
    )
    if min(returning) < FEWEST_CUSTOMERS:
        return Backtest()
    cuts = [cut for cut in sorted({*early, choice, last}) if len(timeline.next_orders(cut))]
    replays = workers.map(
        lambda at: replay(timeline, customers, cuts[at], [seed, at], workers),
        range(len(cuts)),
        Message("next_order.replaying"),
    )
    *_, choosing, judging = replays
    ranker, final = workers.map(
        lambda until: _trained(replays, until, seed),
        [choice, np.inf],
        Message("next_order.learning"),
    )
    if ranker is None:
        return Backtest()

    def scores_at(one: Replay) -> dict[Way, Floats]:
        return {"ranker": ranker.chances(one.features), **one.baselines}

    to_choose, to_judge = workers.map(scores_at, [choosing, judging])
    # Looking twice as deep as well tells close ways apart with less noise.
    earlier = {
        way: choosing.hits(scores, last) + choosing.hits(scores, last, 2 * OFFERS)
        for way, scores in to_choose.items()
    }
    later = {way: judging.hits(scores) for way, scores in to_judge.items()}
    served = _way_to_serve(earlier, later)
    test = NextOrderTest(last, later["ranker"], later["own_most_ordered"], later["best_sellers"])
    is_sample = any(one.is_sample for one in replays)
    return Backtest(served, test, final if served == "ranker" else None, is_sample)


def replay(
    timeline: OrderSequence, customers: int, cut: float, seeds: list[int], workers: Workers
) -> Replay:
    """List candidates from the orders before `cut`, for the customers who came back after it."""
    random = np.random.default_rng(seeds)
    orders = timeline.next_orders(cut)
    if is_sample := len(orders) > MOST_CUSTOMERS:
        orders = orders[np.sort(random.choice(len(orders), MOST_CUSTOMERS, replace=False))]
    returning = timeline.customers[orders].astype(np.int64)
    habits = Habits(timeline.before(cut), customers)
    shortlister = Shortlister(habits, workers)
    listed = shortlister.shortlist(returning)

    wanted = timeline.orders.take(orders)
    keys = habits.keys_of(returning[wanted.owners], wanted.items)
    bought = positions_in(keys, habits.keys_of(listed.customers, listed.items)) >= 0
    return Replay(
        listed=listed,
        features=shortlister.features(listed),
        bought=bought,
        times=timeline.times[orders][np.searchsorted(returning, listed.customers)],
        baselines={
            way: baseline_scores(way, habits, listed)
            for way in ("own_most_ordered", "best_sellers")
        },
        is_lesson=bought | (random.random(len(bought)) < _MISSES_KEPT),
        is_sample=is_sample,
    )


def baseline_scores(way: Way, habits: Habits, listed: Shortlist) -> Floats:
    """Score by recent sales, or by the customer's own orders with recent sales to break ties."""
    places = np.zeros(habits.distinct_items, np.int64)
    places[habits.best_sellers] = np.arange(len(habits.best_sellers), 0, -1)
    scores: Ints = places[listed.items]
    if way == "own_most_ordered":
        scores += np.where(listed.pairs >= 0, habits.counts[listed.pairs], 0) * (len(places) + 1)
    # Ranks are small enough to stay apart in single precision.
    return np.unique(scores, return_inverse=True)[1].astype(np.float64)


def _trained(replays: list[Replay], until: float, seed: int) -> Ranker | None:
    """Fit on the next orders placed before `until`, unless all or none of the offers hit."""
    lessons = [(one, one.is_lesson & (one.times < until)) for one in replays]
    bought = np.concatenate([one.bought[kept] for one, kept in lessons])
    if bought.all() or not bought.any():
        return None
    return Ranker(np.vstack([one.features[kept] for one, kept in lessons]), bought, seed)


def _way_to_serve(earlier: dict[Way, Codes], later: dict[Way, Codes]) -> Way:
    """Leave the baseline only for a way that leads, and is still ahead on the later orders.

    The later orders can send the choice back to a simpler way, but never promote one.
    """
    served: Way = "own_most_ordered"
    for way in ("best_sellers", "ranker"):
        if leads(earlier[way], earlier[served]) and later[way].sum() > later[served].sum():
            served = way
    return served
