"""The second test of a rule: does it hold within periods of time, and beyond a few customers?

As in the first test, each item on the "if" side must add to the rule without it. But the chance of
the "then" side now follows the basket's period too, and a customer's baskets are not independent.
The first test's evidence, the logarithm of its p-value, is cut by the share that this loses.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from bateia.association.data.baskets import Baskets
from bateia.association.data.strata import size_bins
from bateia.association.mining.budget import LEAST_COUNT
from bateia.association.orders.holders import ItemIndex, buyers_of, patterns_at
from bateia.association.orders.reductions import highest, sum_of
from bateia.association.orders.trends import cut_periods
from bateia.association.rules.generation import RuleSet, list_subsets
from bateia.association.rules.significance import RuleTests, shorter_rules
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.blocks import spans
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.workers import Workers
from bateia.tables.orders.details import OrderDetails

# All are judgements. With fewer customers than this in the whole file, no rule could pass.
LEAST_CUSTOMERS = 20
# Periods are about a week long, but are joined until each has enough baskets to give a rate.
_PERIODS = (52, 156)
_PERIOD_BASKETS = 30
# A season never ends just where a period does, so a little of its effect is always left over.
_LEFT_OVER = 0.2
# A variance that is estimated from fewer independent baskets than this is not trusted.
_LEAST_INDEPENDENT = 10
_RULES_A_TASK = 8192
_TINY = 1e-300


class _Places(NamedTuple):
    """Each basket's period, buyer, and bin of size with and without one of its items."""

    periods: Codes
    buyers: Codes
    bins: Ints
    bins_less_one: Ints


class Retested(NamedTuple):
    """Each rule's expected count and p-value within periods, and its p-value by customers too."""

    expected: Floats
    by_period: Floats
    by_both: Floats


@dataclass(frozen=True)
class Retest:
    """Tests rules again on the baskets of one file."""

    index: ItemIndex
    places: _Places
    has_periods: bool
    has_customers: bool

    @classmethod
    def of(cls, index: ItemIndex, sizes: Ints, details: OrderDetails) -> Self:
        """Prepare the test. `sizes` has each basket's number of different items."""
        periods = _periods(details, len(sizes))
        customers = details.customers.codes if details.customers else None
        if customers is not None and len(np.unique(customers[customers >= 0])) < LEAST_CUSTOMERS:
            customers = None
        bins = size_bins(np.bincount(sizes))
        places = _Places(
            periods, buyers_of(customers, len(sizes)), bins[sizes], bins[np.maximum(sizes - 1, 0)]
        )
        return cls(index, places, bool(periods.max() > periods.min()), customers is not None)

    def weigh(self, rules: RuleSet, first: RuleTests, workers: Workers) -> Retested:
        """Test rules again, given the outcome of their first test."""
        subsets = list_subsets(rules.tree)
        order = np.argsort(rules.wholes, kind="stable")  # neighbours share most of their itemsets

        def test(span: slice) -> Floats:
            part = rules[order[span]]
            bounds, *shorter = shorter_rules(part, subsets)
            own = [nodes.repeat(np.diff(bounds)) for nodes in (part.antecedents, part.wholes)]
            figures = self._compared(part, np.stack([*own, *shorter]))
            return np.maximum.reduceat(figures, bounds[:-1], axis=1)

        figures = np.empty((4, len(rules)))
        figures[:, order] = np.hstack(workers.map(test, spans(len(rules), _RULES_A_TASK)))
        logs = np.log(np.clip([first.p_value, *figures[1:]], _TINY, 1))
        kept = np.minimum(logs[2:] / np.minimum(logs[1], -_TINY), 1)
        by_period, by_both = (_as_pairs(np.exp(logs[0] * share), rules) for share in kept)
        count, expected = rules.counts.both, np.maximum(figures[0], first.expected)
        if not self.has_periods:
            return Retested(first.expected, first.p_value, by_both)
        by_period[count - expected < _LEFT_OVER * (count - first.expected)] = 1
        return Retested(expected, by_period, np.maximum(by_period, by_both))

    def _compared(self, rules: RuleSet, nodes: Codes) -> Floats:
        """Compare each rule with each shorter one. Give the count expected within periods, and the
        p-values: with neither periods nor customers, with periods, and with both.

        The rows of `nodes` are the "if" side and the whole, of the rule and then of the shorter.
        """
        distinct, lists = np.unique(np.append(nodes, 0), return_inverse=True)
        lists = lists[:-1].reshape(nodes.shape)
        held = self.index.holders(patterns_at(distinct[1:], rules))
        everyone = np.arange(len(self.places.periods), dtype=np.int32)  # for the empty itemset
        held = Baskets(np.append(everyone, held.items), np.append(0, held.bounds + len(everyone)))
        sums = _compare(held.items, held.bounds, lists, np.argsort(lists[2]), self.places)
        expected, repeats, once_seen, once_expected, buyers, timeless = sums
        trials, seen = held.sizes[lists[:2]]
        # Two ways to allow for repeats. The first suits many regulars, the second one huge buyer.
        scaled = _tail(seen / repeats, expected / repeats, trials / repeats)
        scaled[seen / repeats < _LEAST_INDEPENDENT] = 1
        once = np.where(once_seen < LEAST_COUNT, 1, _tail(once_seen, once_expected, buyers))
        by_period = _tail(seen, expected, trials)
        by_both = np.minimum(scaled, once) if self.has_customers else by_period
        worst: Floats = np.max(
            [expected, _tail(seen, timeless, trials), by_period, by_both], axis=1
        )
        return worst


def _periods(details: OrderDetails, baskets: int) -> Codes:
    """Number the periods from 1. Baskets with no time make period 0."""
    if details.times is None or not np.isfinite(details.times).any():
        return np.zeros(baskets, np.int32)
    steps = np.floor(details.times) if details.is_dated else details.times
    weeks = len(np.unique(steps // 7)) if details.is_dated else 0
    return cut_periods(steps, int(np.clip(weeks, *_PERIODS))) + 1


def _as_pairs(p_values: Floats, rules: RuleSet) -> Floats:
    """Give both directions of a pair the lower of their p-values, since they are one finding."""
    pairs = np.flatnonzero(rules.sizes(rules.wholes) == 2)
    pair = np.unique(rules.wholes[pairs], return_inverse=True)[1]
    best = np.ones(len(pairs))
    np.minimum.at(best, pair, p_values[pairs])
    p_values[pairs] = best[pair]
    return p_values


def _tail(seen: Floats, expected: Floats, trials: Floats) -> Floats:
    """Give the binomial chance of `seen` or more, which need not be a whole number."""
    failures = np.maximum(trials - seen, 0)
    p_values: Floats = special.betainc(seen, failures + 1, np.minimum(expected / trials, 1))
    return p_values


@kernel
def _compare(holders: Codes, bounds: Ints, lists: Ints, order: Ints, places: _Places) -> Floats:
    """Give the six sums of `_add_up` for each comparison: by period and size, and by period alone.

    In `order`, the comparisons with one shorter "if" side come together, and share its counts.
    """
    sums = np.zeros((6, 2, len(order)))
    bins, periods = highest(places.bins) + 1, highest(places.periods) + 1
    pool, joined = np.zeros((periods, bins)), np.zeros(periods, np.int64)
    sized, in_pool = np.zeros(bins), np.zeros(periods)
    by_buyer = np.zeros((highest(places.buyers) + 1, 3))
    used, pooled = 0, -1
    for at in order:
        left = holders[bounds[lists[0, at]] : bounds[lists[0, at] + 1]]
        whole = holders[bounds[lists[1, at]] : bounds[lists[1, at] + 1]]
        if lists[2, at] != pooled:
            pooled = lists[2, at]
            rest = holders[bounds[pooled] : bounds[pooled + 1]]
            used = _fill_pool(rest, places, joined, pool, sized, in_pool)
        rates, among, hits, due = np.zeros(bins), np.zeros(bins), np.zeros(used), np.zeros(used)
        for size in range(bins):
            among[size] = sized[size]
        for basket in holders[bounds[lists[3, at]] : bounds[lists[3, at] + 1]]:
            rates[places.bins[basket]] += 1
            hits[joined[places.periods[basket]]] += 1
        _shrink(whole, places, rates)
        _shrink(left, places, among)
        for size in range(bins):
            rates[size] /= max(among[size], 1)
        for period in range(used):
            for size in range(bins):
                due[period] += pool[period, size] * rates[size]
        for basket in left:
            change = rates[places.bins_less_one[basket]] - rates[places.bins[basket]]
            due[joined[places.periods[basket]]] += change
        _add_up(left, whole, places, joined, rates, hits, due, by_buyer, sums[:, 0, at])
        rates[:] = sum_of(hits) / sum_of(sized)
        for period in range(used):
            due[period] = in_pool[period] * rates[0]
        _add_up(left, whole, places, joined, rates, hits, due, by_buyer, sums[:, 1, at])
    return sums


@kernel_part
def _fill_pool(
    baskets: Codes, places: _Places, joined: Ints, pool: Floats, sized: Floats, in_pool: Floats
) -> int:
    """Join thin periods, count these baskets by period and size, and give how many periods."""
    pool[:] = 0
    sized[:] = 0
    in_pool[:] = 0
    joined[:] = 0
    for basket in baskets:
        joined[places.periods[basket]] += 1
    current, gathered, remaining = 0, 0, len(baskets)
    for period in range(len(joined)):
        if min(gathered, remaining) >= _PERIOD_BASKETS:
            current, gathered = current + 1, 0
        gathered, remaining = gathered + joined[period], remaining - joined[period]
        joined[period] = current
    for basket in baskets:
        pool[joined[places.periods[basket]], places.bins[basket]] += 1
        sized[places.bins[basket]] += 1
        in_pool[joined[places.periods[basket]]] += 1
    return current + 1


@kernel_part
def _shrink(baskets: Codes, places: _Places, counts: Floats) -> None:
    """Count these baskets as one item smaller: the item on trial is no part of their size."""
    for basket in baskets:
        counts[places.bins[basket]] -= 1
        counts[places.bins_less_one[basket]] += 1


@kernel_part
def _add_up(
    left: Codes,
    whole: Codes,
    places: _Places,
    joined: Ints,
    rates: Floats,
    hits: Floats,
    due: Floats,
    by_buyer: Floats,
    sums: Floats,
) -> None:
    """Put in `sums` the expected count and how far repeats inflate its variance; then, with each
    buyer's baskets averaged into one, the count seen, the count expected and the buyers; and last
    the count expected if periods did not matter.

    A basket's chance is its size's rate times its period's `hits` over `due`. `by_buyer` is zeros,
    before and after.
    """
    at, apart, together = 0, 0.0, 0.0
    for basket in left:
        period, buyer = joined[places.periods[basket]], places.buyers[basket]
        factor = hits[period] / max(due[period], 1e-9)
        chance = min(rates[places.bins_less_one[basket]] * factor, 1.0)
        is_hit = int(at < len(whole) and whole[at] == basket)
        at += is_hit
        by_buyer[buyer, 0] += 1
        by_buyer[buyer, 1] += is_hit
        by_buyer[buyer, 2] += chance
        sums[0] += chance
        sums[5] += rates[places.bins_less_one[basket]]
        apart += (is_hit - chance) * (is_hit - chance)
    for basket in left:
        buyer = places.buyers[basket]
        orders = by_buyer[buyer, 0]
        if orders:
            excess = by_buyer[buyer, 1] - by_buyer[buyer, 2]
            together += excess * excess
            sums[2] += by_buyer[buyer, 1] / orders
            sums[3] += by_buyer[buyer, 2] / orders
            sums[4] += 1
            by_buyer[buyer, 0] = by_buyer[buyer, 1] = by_buyer[buyer, 2] = 0
    sums[1] = max(together / apart, 1.0) if apart else 1.0
