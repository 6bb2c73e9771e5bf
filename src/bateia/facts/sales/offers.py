"""The offers for each customer's next order, as a shop's plan shows them."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from bateia.association.recommending.next_order.records import OFFERS
from bateia.facts.baskets.next_order import NextOrderFacts
from bateia.text import language, number, say

_MOST_OFFERED = 3  # a display limit


@dataclass(frozen=True)
class PlannedOffers:
    """Five offers for each customer. Only `table` holds their ids."""

    facts: NextOrderFacts
    never: frozenset[int]
    customers: pl.DataFrame
    """Each `customer`, with their `frequency` and `cluster`."""
    _tables: dict[str, pl.DataFrame] = field(default_factory=dict)

    def table(self) -> pl.DataFrame:
        """List the offers with the customer's `cluster`, and reasons in the current language."""
        if language() not in self._tables:
            offers, _ = self.facts.model.table(self.customers["customer"], OFFERS, self.never)
            who = self.customers.with_columns(pl.col("customer").cast(offers["customer"].dtype))
            self._tables[language()] = offers.join(who, on="customer", maintain_order="left")
        return self._tables[language()]

    @property
    def verdict(self) -> list[str]:
        """Say where the offers come from, and how they did on later orders."""
        tried = self.facts.evaluation
        said = [say(f"plan_source.{tried.served}", n=OFFERS)]
        if tried.precision is None:
            return [*said, say("plan_offers.untested")]
        rates = {
            "rate": tried.precision,
            "own": tried.own_most_ordered_precision,
            "sellers": tried.best_sellers_precision,
        }
        shown = {name: number(rate, ".1%") for name, rate in rates.items()}
        said.append(say("plan_offers.tested", customers=tried.customers, **shown))
        said.append(say(f"plan_rivals.{tried.served}", **shown))
        if tried.verdict == "no_clear_difference":
            said.append(say("plan_offers.close"))
        return [*said, say("plan_offers.caveat")]

    @property
    def rates(self) -> list[tuple[str, float, bool]]:
        """The name and share bought of the offers that are made, and of each simpler way."""
        tried = self.facts.evaluation
        if tried.precision is None:
            return []
        others = {
            "own_most_ordered": tried.own_most_ordered_precision,
            "best_sellers": tried.best_sellers_precision,
        }
        return [(say("plan_offers.these"), tried.precision, True)] + [
            (say(f"plan_offers.{way}"), rate or 0, False)
            for way, rate in others.items()
            if way != tried.served
        ]

    @property
    def repeat_share(self) -> float:
        """The share of the offers that the customer has bought before."""
        repeats = self.table()["repeat"]
        return float(repeats.sum()) / max(len(repeats), 1)

    def example(self) -> list[tuple[str, str]]:
        """Give the products and reasons for one customer, who has a middling number of orders."""
        offers = self.table()
        returning = offers.filter(pl.col("frequency") > 1)
        pool = (returning if len(returning) else offers).sort("frequency", maintain_order=True)
        if not len(pool):
            return []
        own = pool.filter(pl.col("customer") == pool["customer"][len(pool) // 2])
        return list(zip(own["label"], own["because"], strict=True))

    def most_offered(self, cluster: int) -> list[tuple[str, int]]:
        """Give the products that most of a segment's customers are offered, and to how many."""
        counts = self.table().filter(pl.col("cluster") == cluster).group_by("label").len()
        top = counts.sort("len", "label", descending=[True, False]).head(_MOST_OFFERED)
        return list(zip(top["label"], top["len"], strict=True))

    def to_dict(self) -> dict[str, Any]:
        return self.facts.description() | {"repeat_share": self.repeat_share}
