"""What order lines add to rules: a second test, and each rule's customers, value and trend."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bateia.analysis.baskets.mining import MiningInput
from bateia.association.data.baskets import Baskets
from bateia.association.orders.holders import ItemIndex, count_customers, patterns_at
from bateia.association.orders.retest import LEAST_CUSTOMERS, Retest
from bateia.association.orders.returns import NetAmounts, net_amounts
from bateia.association.orders.trends import LEAST_PERIODS, Timeline, confirmed
from bateia.association.rules.findings import Findings
from bateia.association.rules.generation import RuleSet
from bateia.association.rules.measures import NO_TREND
from bateia.association.rules.significance import RuleTests, survivors
from bateia.runtime.arrays import Codes, Flags, Floats, Ints
from bateia.runtime.blocks import spans
from bateia.tables.orders.details import OrderDetails
from bateia.text import Message

_PATTERNS_A_TASK = 2048  # a judgement, which bounds the lists of baskets held at once


@dataclass(frozen=True)
class OrderEvidence:
    """Judges rules by the customers, times and amounts of their baskets."""

    loaded: MiningInput
    details: OrderDetails

    @classmethod
    def of(cls, loaded: MiningInput) -> "OrderEvidence | None":
        """Give None if the baskets have no customers, times or amounts."""
        details = loaded.as_read.details
        parts = (details.customers, details.times, details.amounts) if details else ()
        return cls(loaded, details) if details and any(p is not None for p in parts) else None

    def retested(self, rules: RuleSet, tests: RuleTests) -> tuple[RuleTests, list[Message]]:
        """Test the rules that passed again, at the same level, and note those that now fail."""
        tried, mining = np.flatnonzero(tests.passed), self.loaded.mining
        if not len(tried):
            return tests, []
        retest = Retest.of(self._index, self._sizes, self.details)
        notes = []
        if self.details.customers and not retest.has_customers:
            notes.append(Message("evidence.too_few_customers", least=LEAST_CUSTOMERS))
        if not retest.has_periods and not retest.has_customers:
            return tests, notes
        again = retest.weigh(rules[tried], tests[tried], mining.workers)
        expected, p_values, passed = tests.expected.copy(), tests.p_value.copy(), tests.passed
        expected[tried] = again.expected
        for is_run, name, p_again in (
            (retest.has_periods, "periods", again.by_period),
            (retest.has_customers, "customers", again.by_both),
        ):
            if is_run:
                p_values[tried] = np.maximum(p_values[tried], p_again)
                still = passed & survivors(rules, p_values, mining.source)
                notes.append(self._dropped(name, rules, passed, still, p_values))
                passed = still
        # What a season or a few customers explain is no lead either.
        return RuleTests(
            expected, p_values, tests.promising & ~tests.passed | passed, passed
        ), notes

    def described(self, *groups: Findings) -> list[Findings]:
        """Give each group of rules, all of one search, the columns that the order lines allow."""
        wholes = np.unique(np.concatenate([group.rules.wholes for group in groups]))
        parts = self.loaded.mining.workers.map(
            lambda span: self._columns(wholes[span], groups[0].rules),
            list(spans(len(wholes), _PATTERNS_A_TASK)) or [slice(0)],
        )
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        if self._timeline:
            columns["trend"] = confirmed(columns["trend"], columns.pop("trend_p_value"))
        places = (np.searchsorted(wholes, group.rules.wholes) for group in groups)
        return [
            replace(group, of_orders={name: column[own] for name, column in columns.items()})
            for group, own in zip(groups, places, strict=True)
        ]

    def notes(self, shown: Findings) -> list[Message]:
        """Say what the columns of these rules mean, and what they leave out."""
        if not len(shown):
            return []
        return [*self._on_customers(shown), *self._on_value(), *self._on_trend()]

    @cached_property
    def _baskets(self) -> Baskets:
        return Baskets(self.loaded.coded.items, self.loaded.coded.bounds)

    @cached_property
    def _sizes(self) -> Ints:
        index, taxonomy = self._index, self.loaded.mining.taxonomy
        if not taxonomy.is_flat:  # groups add nothing to a size
            index = ItemIndex.of(self._baskets, taxonomy.nodes)
        return np.bincount(index.baskets.items, minlength=len(self._baskets))

    @cached_property
    def _net(self) -> NetAmounts | None:
        return None if self.details.amounts is None else net_amounts(self.loaded.as_read)

    @cached_property
    def _index(self) -> ItemIndex:
        baskets, taxonomy = self._baskets, self.loaded.mining.taxonomy
        amounts = self._net.amounts if self._net else None
        if not taxonomy.is_flat:
            copies = taxonomy.lineages.sizes[baskets.items]
            baskets = baskets.replaced(taxonomy.lineages)
            amounts = None if amounts is None else amounts.repeat(copies)
        return ItemIndex.of(baskets, taxonomy.nodes, amounts)

    @cached_property
    def _timeline(self) -> Timeline | None:
        return Timeline.of(self._sizes, self.details)

    def _columns(self, wholes: Codes, rules: RuleSet) -> dict[str, np.ndarray]:
        holders, values = self._index.holders_and_values(patterns_at(wholes, rules))
        columns: dict[str, np.ndarray] = {}
        if self.details.customers:
            columns["customers"], keenest = count_customers(holders, self.details.customers.codes)
            columns["few_customers"] = 2 * keenest > holders.sizes
        if self._net:
            columns["value"] = values.round(6)  # without the dust of adding in binary
        if self._timeline:
            columns["trend"], columns["trend_p_value"] = self._timeline.departures(
                holders, rules.sizes(wholes)
            )
        elif self.details.times is not None:
            columns["trend"] = np.full(len(wholes), NO_TREND)
        return columns

    def _dropped(
        self, test: str, rules: RuleSet, before: Flags, after: Flags, p_values: Floats
    ) -> Message:
        """Note how many sets of items lost their last rule to a test, and name a clear case."""
        lost = np.flatnonzero(before & ~np.isin(rules.wholes, rules.wholes[after]))
        if not len(lost):
            return Message(f"retest_passed.{test}")
        wholes, names = rules.wholes[lost], self.loaded.coded.vocabulary.names
        clearest = wholes[np.lexsort((rules.tree.counts[wholes], p_values[lost]))[-1]]
        items = " + ".join(str(names[code]) for code in rules.members(clearest))
        return Message(f"retest_failed.{test}", count=len(np.unique(wholes)), items=items)

    def _on_customers(self, shown: Findings) -> list[Message]:
        if not self.details.customers:
            return []
        few = int(shown.of_orders["few_customers"].sum())
        unknown = int((self.details.customers.codes < 0).sum())
        counts = {"evidence.few": few, "evidence.no_customer": unknown}
        return [Message(key, count=count) for key, count in counts.items() if count]

    def _on_value(self) -> list[Message]:
        if not self._net:
            return []
        notes = [Message("evidence.value")]
        if self._net.returned and not self.details.customers:
            notes.append(Message("evidence.returns_unmatched"))
        elif self._net.returned:
            taken, returned = self._net.taken_off, self._net.returned
            notes.append(Message("evidence.returns", taken=taken, returned=returned))
        return notes

    def _on_trend(self) -> list[Message]:
        if self.details.times is None:
            return []
        if not self._timeline:
            key = "evidence.short" if self.details.is_dated else "evidence.few_times"
            return [Message(key, least=LEAST_PERIODS)]
        periods = self._timeline.periods
        notes = [Message("evidence.trend", periods=int(periods.max()) + 1)]
        if undated := int((periods < 0).sum()):
            notes.append(Message("evidence.undated", count=undated))
        return notes


def broad_first(found: Findings) -> Findings:
    """Move the rules that rest on a few customers to the end."""
    few = found.of_orders.get("few_customers")
    return found if few is None else found[np.argsort(few, kind="stable")]
