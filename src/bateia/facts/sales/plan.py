"""All that a shop's plan shows, and the sentences that lead it."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, Self

import polars as pl

from bateia.facts.baskets.bundles import Bundle, BundleFacts, CrossSell
from bateia.facts.baskets.by_group import ByGroupFacts, GroupHighlights
from bateia.facts.records import records
from bateia.facts.sales.offers import PlannedOffers
from bateia.facts.sales.segments import Segment
from bateia.tables.baskets.ledger import Ledger
from bateia.tables.inference.dates import as_date
from bateia.tables.orders.columns import OTHER_ROLES, OrderColumns
from bateia.tables.orders.details import UNKNOWN
from bateia.text import Message, say
from bateia.text.figures import figure, percent

# The trends of what is still worth setting up.
_LASTING = (None, "steady", "rising")
# The kinds of segment that are worth winning back.
_SLIPPING = ("lapsing", "lapsing_big", "lapsed", "lost_big")


@dataclass(frozen=True, kw_only=True)
class ShopTotals:
    """The size of an export. A figure is None where its column is lacking."""

    orders: int
    customers: int | None
    revenue: float | None
    """Net of returns."""
    returned: float | None
    revenue_without_customer: float | None
    first_day: date | None
    last_day: date | None

    @classmethod
    def of(cls, ledger: Ledger) -> Self:
        lines = pl.concat([ledger.orders, ledger.returns], how="vertical_relaxed")

        def money(rows: pl.DataFrame) -> float | None:
            return round(float(rows["amount"].sum()), 8) if ledger.has_money else None

        period = ledger.period if ledger.is_dated else None
        first, last = map(as_date, period) if period else (None, None)
        return cls(
            orders=len(ledger.orders),
            customers=None if ledger.customers is None else len(ledger.customers),
            revenue=money(lines),
            returned=money(ledger.returns.select(pl.col("amount").abs())),
            revenue_without_customer=money(lines.filter(pl.col("customer") == UNKNOWN)),
            first_day=first,
            last_day=last,
        )

    def to_dict(self) -> dict[str, Any]:
        items = vars(self).items()
        return {name: str(value) if isinstance(value, date) else value for name, value in items}


@dataclass(frozen=True, kw_only=True)
class PlanFacts:
    """The answers to a shop's four questions. One that the export cannot give is None or empty."""

    columns: OrderColumns
    totals: ShopTotals
    customers: pl.DataFrame | None
    """With each one's `cluster`, but not its name, which depends on the language."""
    segments: list[Segment]
    differences: ByGroupFacts | None
    group_names: list[str]
    """What `differences` calls each segment."""
    together: BundleFacts | None
    offers: PlannedOffers | None
    is_on_dask: bool
    notes: list[Message]
    """What is missing from the export, and how it was read."""
    method_notes: list[Message]
    """What each search capped or left out, which fewer readers need."""

    @property
    def roles(self) -> dict[str, Any]:
        """The column of each role. A basket that several columns identify has them in a list."""
        basket = self.columns.basket
        first = {"basket": basket[0] if len(basket) == 1 else list(basket)}
        return first | {role: getattr(self.columns, role) for role in ("item", *OTHER_ROLES)}

    @property
    def ranked(self) -> list[Segment]:
        """The segments, with the most revenue first, or else the most customers."""
        return sorted(self.segments, key=lambda one: (-(one.revenue or 0), -one.customers))

    @property
    def customer_table(self) -> pl.DataFrame | None:
        if self.customers is None:
            return None
        return self.customers.with_columns(name=self.name_of(pl.col("cluster")))

    def name_of(self, cluster: pl.Expr) -> pl.Expr:
        """Turn the segments' numbers into their names."""
        names = {one.cluster: str(one.name) for one in self.segments}
        if not names:
            return pl.lit(None, pl.String)
        return cluster.replace_strict(names, default=None, return_dtype=pl.String)

    @property
    def headline(self) -> str:
        if not self.segments:
            return say("plan.headline_orders", orders=self.totals.orders)
        best = max(self.segments, key=lambda one: (one.revenue or 0) / one.customers)
        if best.revenue_share is None or not 0 < best.revenue_share < 1:
            customers = sum(one.customers for one in self.segments)
            return say("plan.headline_segments", customers=customers, k=len(self.segments))
        shares = {"share": percent(best.share), "revenue": percent(best.revenue_share)}
        return say("plan.headline", name=best.name, **shares)

    @property
    def lede(self) -> str:
        totals = self.totals
        said = [say("plan.orders", orders=totals.orders)]
        if totals.first_day and totals.last_day:
            first, last = totals.first_day, totals.last_day
            said = [say("plan.dated_orders", orders=totals.orders, first=first, last=last)]
        if totals.revenue is not None:
            said.append(say("plan.revenue", revenue=money(totals.revenue)))
        if self.segments and (unknown := totals.revenue_without_customer or 0) > 0:
            said.append(say("plan.unknown_revenue", revenue=money(unknown)))
        return " ".join(said)

    @property
    def first_steps(self) -> list[str]:
        """The few things to do first: one from each answer that has something to act on."""
        steps = []
        for one in [one for one in self.ranked if one.kind in ("best", "big", "loyal")][:1]:
            steps.append(say("plan.step_keep", name=one.name, customers=one.customers))
        slipping = [one for one in self.ranked if one.kind in _SLIPPING]
        for one in slipping[:1]:
            who = {"name": one.name, "customers": one.customers}
            steps.append(say("plan.step_win_back", days=round(one.typical.recency or 0), **who))
        for bundle in [one for one in self.bundles if one.trend in _LASTING][:1]:
            steps.append(say("plan.step_bundle", name=bundle.family.title, orders=bundle.baskets))
        for link in [one for one in self.cross_sells if one.trend in _LASTING][:1]:
            sides = {"bought": link.antecedent.title, "offer": link.consequent.title}
            steps.append(say("plan.step_cross_sell", share=percent(link.confidence), **sides))
        return steps

    @property
    def bundles(self) -> list[Bundle]:
        return self.together.bundles if self.together else []

    @property
    def cross_sells(self) -> list[CrossSell]:
        return self.together.cross_sells if self.together else []

    @cached_property
    def highlights(self) -> list[tuple[Segment, GroupHighlights]]:
        """Each segment that has orders, with the products and rules that tell it apart."""
        found = (
            {one.group: one for one in self.differences.highlights()} if self.differences else {}
        )
        named = ((one, self.group_names[one.cluster]) for one in self.ranked)
        return [(one, found[name]) for one, name in named if name in found]

    @property
    def why_unanswered(self) -> str:
        """Why a question about the customers has no answer."""
        if self.customers is None:
            return say("plan.needs_customers")
        return say("plan.not_on_dask" if self.is_on_dask and self.segments else "plan.too_few")

    @property
    def why_no_offers(self) -> str:
        return say("plan.not_on_dask" if self.is_on_dask else "plan.needs_customers")

    def to_dict(self) -> dict[str, Any]:
        """Give the answers as JSON values, with no customer's id."""
        together, differences = self.together, self.differences
        return {
            "headline": self.headline,
            "columns": self.roles,
            "totals": self.totals.to_dict(),
            "first_steps": self.first_steps,
            "segments": [one.to_dict() for one in self.segments],
            "by_group": records(differences.table) if differences else None,
            "bundles": records(together.bundle_table()) if together else None,
            "cross_sells": records(together.cross_sell_table()) if together else None,
            "next_order": self.offers.to_dict() if self.offers else None,
        }


def money(amount: float | None) -> str:
    """Write an amount with no currency: whole if it is large, else with its cents."""
    if amount is None:
        return ""
    return figure(round(amount)) if abs(amount) >= 100 else say("plan.cents", amount=amount)


def trend_mark(trend: str | None) -> str:
    """Put a trend into a shop's words. A steady one needs none."""
    return say(f"plan_trend.{trend}") if trend in ("rising", "fading", "burst") else ""
