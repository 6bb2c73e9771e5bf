"""Orders and returns without their items, and the table of customers that they add up to."""

from dataclasses import dataclass
from typing import Self, cast

import numpy as np
import polars as pl

from bateia.runtime.arrays import Ints
from bateia.tables.baskets.coding import CodedBaskets
from bateia.tables.orders.columns import OrderColumns
from bateia.tables.orders.details import UNKNOWN
from bateia.text import Message


@dataclass(frozen=True, kw_only=True)
class Ledger:
    """Who ordered or returned how much, and when."""

    columns: OrderColumns
    orders: pl.DataFrame
    """Each order's `customer` (a code, or `UNKNOWN`), `time` in days or NaN, and `amount`."""
    returns: pl.DataFrame
    """The same for what was taken back, whose amounts are not over 0."""
    customers: pl.Series | None
    """The id that each code stands for."""
    items: Ints
    """How many different items each customer bought."""
    is_dated: bool

    @classmethod
    def of(cls, baskets: CodedBaskets) -> Self:
        """Add up the lines of baskets that were read with their details."""
        details, count = baskets.details, len(baskets)
        assert details
        keys, amounts = details.customers, details.amounts
        buyers = keys.codes if keys else np.full(count, UNKNOWN, np.int32)
        basket = np.repeat(np.arange(count), np.diff(baskets.bounds))
        orders = {
            "customer": buyers,
            "time": np.full(count, np.nan) if details.times is None else details.times,
            "amount": np.zeros(count) if amounts is None else np.bincount(basket, amounts, count),
        }
        bought = pl.DataFrame({"customer": buyers[basket], "item": baskets.items})
        return cls(
            columns=details.columns,
            orders=pl.DataFrame(orders),
            returns=details.returns.drop("item"),
            customers=keys.values if keys else None,
            items=different_items(bought, len(keys.values) if keys else 0),
            is_dated=details.is_dated,
        )

    @property
    def has_money(self) -> bool:
        return bool(self.columns.price or self.columns.amount)

    @property
    def period(self) -> tuple[int, int] | None:
        """The first and the last day of the export, if its orders have times."""
        if not self.orders["time"].is_finite().any():
            return None
        days = pl.concat([self.orders["time"], self.returns["time"]]).drop_nans().floor()
        return int(cast(float, days.min())), int(cast(float, days.max()))

    def customer_table(self) -> tuple[pl.DataFrame | None, list[Message]]:
        """Make a row for each customer, with the figures that the export's columns allow."""
        if self.customers is None:
            return None, []
        table = self._sums(self.customers)
        if not table["frequency"].sum():
            return None, []
        first, last = self.period or (0, 0)
        orders = pl.col("frequency")

        def days_since(day: str) -> pl.Expr:
            # Whoever only returned things last ordered before the export begins.
            return (last - pl.when(orders > 0).then(day).otherwise(first)).cast(pl.Int64)

        table = table.select(
            "customer",
            recency=days_since("last"),
            frequency=orders,
            monetary=pl.col("monetary").round(8),
            average_order=pl.when(orders > 0).then(pl.col("monetary") / orders).round(8),
            different_items=pl.Series(self.items, dtype=pl.Int64),
            tenure=days_since("first"),
        )
        table = table if self.period else table.drop("recency", "tenure")
        table = table if self.has_money else table.drop("monetary", "average_order")
        returners = int((table["frequency"] == 0).sum())
        return table, [Message("sales.only_returns", customers=returners)] if returners else []

    def _sums(self, customers: pl.Series) -> pl.DataFrame:
        def by_customer(rows: pl.DataFrame, weights: bool) -> np.ndarray:
            known = rows.filter(pl.col("customer") != UNKNOWN)
            amounts = known["amount"].to_numpy() if weights else None
            return np.bincount(known["customer"].to_numpy(), amounts, len(customers))

        day = pl.col("time").fill_nan(None).floor()
        days = self.orders.group_by("customer").agg(first=day.min(), last=day.max())
        sums = {
            "code": np.arange(len(customers), dtype=np.int32),
            "customer": customers,
            "frequency": by_customer(self.orders, False),
            "monetary": by_customer(self.orders, True) + by_customer(self.returns, True) + 0.0,
        }
        return pl.DataFrame(sums).join(
            days, left_on="code", right_on="customer", how="left", maintain_order="left"
        )


def different_items(bought: pl.DataFrame, customers: int) -> Ints:
    """Count each customer's different items, from rows of a `customer` code and an `item`."""
    pairs = bought.filter(pl.col("customer") != UNKNOWN).unique()
    return np.bincount(pairs["customer"].to_numpy(), minlength=customers)
