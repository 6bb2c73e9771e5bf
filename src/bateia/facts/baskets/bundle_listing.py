"""The first bundles and cross-sells put into words, alike for the terminal and for a page."""

from dataclasses import dataclass

from bateia.facts.baskets.bundles import Bundle, BundleFacts, CrossSell, ProductFamily
from bateia.text import say
from bateia.text.figures import figure


@dataclass(frozen=True, kw_only=True)
class BundleListing:
    """A table whose rows have a family for each of `sides`, and a cell for each of `measures`."""

    title: str
    sides: list[str]
    measures: list[str]
    rows: list[tuple[list[ProductFamily], list[str]]]
    total: int
    legend: str
    """What the values mean, or that there are no rows."""


def bundle_listings(facts: BundleFacts, most: int) -> tuple[BundleListing, BundleListing]:
    """Word the first `most` bundles, and as many cross-sells."""
    known = {"value": facts.has_money, "customers": facts.has_customers, "trend": facts.has_times}
    extras = [name for name, is_known in known.items() if is_known]
    headings = [say(f"evidence_heading.{name}") for name in extras]
    priced = "" if facts.has_money else "_unpriced"

    def cells(row: Bundle | CrossSell, *counts: float) -> list[str]:
        trend = say(f"trend.{row.trend}") if row.trend else ""
        worded = {"value": figure(row.value), "customers": figure(row.customers), "trend": trend}
        return [*(figure(count, 2) for count in counts), *(worded[name] for name in extras)]

    bundles = BundleListing(
        title=say("bundles.title"),
        sides=[say("bundles.bundle")],
        measures=[say("bundles.baskets"), *headings],
        rows=[([row.family], cells(row, row.baskets)) for row in facts.bundles[:most]],
        total=len(facts.bundles),
        legend=say(f"bundles.key{priced}" if facts.bundles else "bundles.none"),
    )
    cross_sells = BundleListing(
        title=say("bundles.cross_title"),
        sides=[say("heading.if"), say("heading.then")],
        measures=[say("bundles.baskets"), say("bundles.expected"), *headings],
        rows=[
            ([row.antecedent, row.consequent], cells(row, row.count, row.expected))
            for row in facts.cross_sells[:most]
        ],
        total=len(facts.cross_sells),
        legend=say(f"bundles.cross_key{priced}" if facts.cross_sells else "bundles.no_cross_sells"),
    )
    return bundles, cross_sells
