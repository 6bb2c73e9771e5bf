"""The search for bundles and cross-sells: group the products, value the groups, rank and name."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from bateia.analysis.baskets.evidence import OrderEvidence
from bateia.analysis.baskets.mining import MiningInput
from bateia.association.data.baskets import Baskets
from bateia.association.data.taxonomy import Taxonomy
from bateia.association.mining.budget import LEAST_COUNT
from bateia.association.mining.miners import Mining
from bateia.association.orders.bundles.families import Families, Holdings
from bateia.association.orders.bundles.linkage import link_items
from bateia.association.orders.bundles.naming import FamilyNamer
from bateia.association.orders.bundles.pairs import WeighedPairs, weigh_pairs
from bateia.association.orders.holders import count_customers, lists_from
from bateia.association.orders.returns import net_amounts
from bateia.association.orders.trends import Timeline
from bateia.facts.baskets.bundles import Bundle, BundleFacts, CrossSell, ProductFamily
from bateia.runtime.arrays import Flags, Floats, Ints
from bateia.runtime.blocks import spans
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import CodedBaskets, Vocabulary
from bateia.tables.orders.non_products import likely_non_products
from bateia.text import Message

# The least mean cosine within a family. It was chosen on a gift wholesaler's orders.
_CUT = 0.3
_LEAST_KNOWN = 0.25  # a judgement: the share of a row's baskets that must name their customer
_LINKS_AT_ONCE = 512  # a judgement, which bounds the lists of baskets held at once
_DECIMALS = 6  # drops the dust of adding in binary


def has_money(baskets: CodedBaskets) -> bool:
    return baskets.details is not None and baskets.details.amounts is not None


def find_bundles(as_read: CodedBaskets, workers: Workers) -> BundleFacts:
    """Find the bundles and cross-sells of these baskets."""
    names = as_read.vocabulary.names
    services = np.intersect1d(likely_non_products(names).arg_true(), as_read.items).tolist()
    search = _BundleSearch(as_read.without(services), workers)
    bundles, cross_sells = search.bundles(), search.cross_sells()
    details = as_read.details
    notes = [Message("bundles.past" if has_money(as_read) else "bundles.no_prices")]
    if services:
        notes.append(Message("bundles.services", names=names.gather(services).to_list()))
    return BundleFacts(
        bundles=bundles,
        cross_sells=cross_sells,
        notes=notes + search.notes,
        has_money=has_money(as_read),
        has_customers=bool(details and details.customers),
        has_times=search.timeline is not None,
        has_codes=as_read.vocabulary.product_codes is not None,
    )


class _BundleSearch:
    """Holds the families of some baskets, and notes what each step leaves out."""

    def __init__(self, coded: CodedBaskets, workers: Workers) -> None:
        self.coded = coded
        self.workers = workers
        self.baskets = Baskets(coded.items, coded.bounds)
        self.labels = coded.vocabulary.names.cast(pl.String).to_list()
        self.namer = FamilyNamer(self.labels)
        self.notes: list[Message] = []

    @cached_property
    def amounts(self) -> Floats | None:
        """What each line brought, net of returns."""
        if not self.coded.details or self.coded.details.amounts is None:
            return None
        net = net_amounts(self.coded)
        if net.returned and not self.coded.details.customers:
            self.notes.append(Message("evidence.returns_unmatched"))
        elif rest := round(net.returned - net.taken_off, 2):
            self.notes.append(Message("bundles.returns", taken_off=net.taken_off, rest=rest))
        return net.amounts

    @cached_property
    def timeline(self) -> Timeline | None:
        details = self.coded.details
        if details is None:
            return None
        return Timeline.of(self.baskets.tidied(len(self.labels)).sizes, details)

    @cached_property
    def families(self) -> Families:
        items = len(self.labels)
        pairs = self._passing_pairs(
            self.coded, "bundles.rare_products", "bundles.doubtful_products"
        )
        of_item = link_items(pairs.left, pairs.right, pairs.similarity, items, _CUT)
        return Families(of_item, self.baskets.count_items(items))

    @cached_property
    def holdings(self) -> Holdings:
        return Holdings.of(self.baskets, self.families.of_item, self.amounts)

    def bundles(self) -> list[Bundle]:
        """Describe each family of several products, best first."""
        held = [self.holdings.of_several(family) for family in self._ranked]
        backing = self._customers_and_trends([baskets for baskets, _ in held])
        return [
            Bundle(
                family=self._family(family),
                baskets=len(baskets),
                value=None if self.amounts is None else round(float(spend.sum()), _DECIMALS),
                customers=customers,
                trend=trend,
            )
            for family, (baskets, spend), (customers, trend) in zip(
                self._ranked, held, backing, strict=True
            )
        ]

    def cross_sells(self) -> list[CrossSell]:
        """Describe the best links between families, with no range of products in two of them."""
        pairs = self._passing_pairs(
            self._families_as_items(), "bundles.rare_families", "bundles.doubtful_families"
        )
        sides = list(zip(pairs.left.tolist(), pairs.right.tolist(), strict=True))
        counts, expected = pairs.rules.counts, pairs.tests.expected
        confidence, worth = counts.both / counts.left, counts.both.astype(np.float64)
        are_few = np.zeros(len(sides), np.bool_)
        for span in spans(len(sides), _LINKS_AT_ONCE) if self.coded.details else ():
            held = [self.holdings.of_both(*both) for both in sides[span]]
            are_few[span] = self._rest_on_few([baskets for baskets, _ in held])
            if self.amounts is not None:
                worth[span] = (worth[span] - expected[span]) * [_median(spend) for _, spend in held]
        chosen = self._each_once(sides, np.lexsort((-confidence, -worth, are_few)))
        self._note("bundles.once", len(pairs) - len(chosen))
        self._note("bundles.few_cross_sells", int(are_few[chosen].sum()))
        backing = self._customers_and_trends(
            [self.holdings.of_both(*sides[at])[0] for at in chosen]
        )
        return [
            CrossSell(
                antecedent=self._family(sides[at][0]),
                consequent=self._family(sides[at][1]),
                count=int(counts.both[at]),
                expected=float(expected[at]),
                confidence=float(confidence[at]),
                value=None if self.amounts is None else round(float(worth[at]), _DECIMALS),
                customers=customers,
                trend=trend,
            )
            for at, (customers, trend) in zip(chosen, backing, strict=True)
        ]

    def _passing_pairs(self, coded: CodedBaskets, rare: str, doubtful: str) -> WeighedPairs:
        """Give the pairs that pass the rules' own tests. The two keys are for notes on the rest."""
        baskets, flat = Baskets(coded.items, coded.bounds), Taxonomy.flat(len(coded.vocabulary))
        # The number of pairs has a budget of its own, so the user's limits on rules do not apply.
        mining = Mining(baskets, flat, Limits(), self.workers)
        pairs = weigh_pairs(mining)
        if pairs.min_count > LEAST_COUNT:
            self._note(rare, pairs.min_count)
        unpriced = replace(coded, details=coded.details and replace(coded.details, amounts=None))
        if evidence := OrderEvidence.of(MiningInput(unpriced, unpriced, mining)):
            before = len(pairs.passing())
            pairs = replace(pairs, tests=evidence.retested(pairs.rules, pairs.tests)[0])
            self._note(doubtful, before - len(pairs.passing()))
        return pairs.passing()

    def _families_as_items(self) -> CodedBaskets:
        """Rewrite the baskets with each family as one item, named by its number."""
        baskets = self.families.as_items(self.baskets)
        numbers = Vocabulary(pl.Series(np.arange(len(self.families))))
        return replace(self.coded, items=baskets.items, bounds=baskets.bounds, vocabulary=numbers)

    @cached_property
    def _ranked(self) -> list[int]:
        """The bundles' families by revenue, then baskets. Those of a few buyers go last."""
        several = np.flatnonzero(self.families.sizes > 1)
        held = [self.holdings.of_several(family) for family in several.tolist()]
        are_few = self._rest_on_few([baskets for baskets, _ in held])
        self._note("bundles.few_bundles", int(are_few.sum()))
        counts = np.array([len(spend) for _, spend in held])
        values = np.array([spend.sum() for _, spend in held])
        return [int(family) for family in several[np.lexsort((-counts, -values, are_few))]]

    def _rest_on_few(self, baskets: list[Ints]) -> Flags:
        """Flag the lists of baskets of which three customers bought over half; and, in a shop that
        knows most of its buyers, those that are mostly anonymous, which may hide one buyer."""
        if not self.coded.details or not self.coded.details.customers:
            return np.zeros(len(baskets), np.bool_)
        holders, customers = lists_from(baskets), self.coded.details.customers.codes
        are_few = 2 * count_customers(holders, customers)[1] > holders.sizes
        if np.mean(customers >= 0) > 1 / 2:
            known = np.bincount(holders.owners, customers[holders.items] >= 0, len(holders))
            are_few |= known < _LEAST_KNOWN * holders.sizes
        return are_few

    def _customers_and_trends(self, baskets: list[Ints]) -> list[tuple[int | None, str | None]]:
        """Count the customers behind each list of baskets, and name its trend, where known."""
        details, holders, unknown = self.coded.details, lists_from(baskets), [None] * len(baskets)
        buyers = details.customers if details else None
        customers = count_customers(holders, buyers.codes)[0].tolist() if buyers else unknown
        trends = self.timeline.trends(holders) if self.timeline else unknown
        return list(zip(customers, trends, strict=True))

    def _each_once(self, sides: list[tuple[int, int]], order: Ints) -> list[int]:
        """Go down the links, and keep those between two ranges that are both still unseen."""
        linked = {family for both in sides for family in both}
        ranges = {family: self.namer.range_of(self._labels_of(family)) for family in linked}
        seen: set[object] = set()
        chosen = []
        for at in order.tolist():
            left, right = (ranges[family] for family in sides[at])
            marks = {*sides[at], *left.shared, *right.shared}
            if seen.isdisjoint(marks) and not left.is_sister_of(right):
                seen |= marks
                chosen.append(at)
        return chosen

    @cached_property
    def _names(self) -> dict[int, str]:
        """Each bundle's name. Of those that share words, the later go by their best sellers."""
        named: dict[str, int] = {}
        for family in self._ranked:
            labels = self._labels_of(family)
            name = self.namer.name(labels)
            named[labels[0] if name in named else name] = family
        return {family: name for name, family in named.items()}

    def _family(self, family: int) -> ProductFamily:
        members, vocabulary = self.families.members(family), self.coded.vocabulary
        codes = vocabulary.product_codes
        return ProductFamily(
            self._names.get(family, self.labels[members[0]]),
            [vocabulary.names[item] for item in members],
            None if codes is None else [codes[item] for item in members],
        )

    def _labels_of(self, family: int) -> list[str]:
        return [self.labels[item] for item in self.families.members(family)]

    def _note(self, key: str, count: int) -> None:
        if count:
            self.notes.append(Message(key, count=count))


def _median(values: Floats) -> float:
    """Do as `np.median`, whose checks cost more than its work on thousands of short arrays."""
    rising = np.sort(values)
    return float(rising[len(rising) // 2] + rising[(len(rising) - 1) // 2]) / 2
