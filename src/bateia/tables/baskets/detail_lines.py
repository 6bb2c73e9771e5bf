"""The details of each basket, gathered from those of its lines."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.arrays import Flags, Floats, Ints
from bateia.tables.grid import Table
from bateia.tables.options import Reading
from bateia.tables.orders.columns import OrderColumns
from bateia.tables.orders.details import UNKNOWN, Keys, OrderDetails
from bateia.tables.orders.line_values import Times, amounts_of, identifiers, keys_of, times_of
from bateia.text import Count, Message

Values = TypeVar("Values")


@dataclass(frozen=True)
class WantedDetails:
    """The columns to read beyond the items."""

    columns: OrderColumns
    by: str | None = None
    guessed: frozenset[str] = frozenset()
    """Those that the user did not name. One that cannot be read is left out, with a note."""


@dataclass
class LineDetails:
    """Holds the details of every line of a table."""

    columns: OrderColumns
    customers: Keys | None = None
    times: Times | None = None
    groups: Keys | None = None
    amounts: Floats | None = None
    notes: list[Message] = field(default_factory=list)

    def spread_over(self, rows: Ints) -> "LineDetails":
        """Repeat each line for each item in its cell. They share its amount equally."""
        customers, groups = (
            keys and replace(keys, codes=keys.codes[rows]) for keys in (self.customers, self.groups)
        )
        times = self.times and replace(self.times, days=self.times.days[rows])
        amounts = None if self.amounts is None else (self.amounts / np.bincount(rows))[rows]
        notes = self.notes + [Message("details.shared_equally")] * (amounts is not None)
        return LineDetails(self.columns, customers, times, groups, amounts, notes)

    def of_baskets(
        self, ids: pl.DataFrame, lines: Ints, bounds: Ints, items: pl.Series, is_return: Flags
    ) -> tuple[OrderDetails, list[Message]]:
        """Gather the details of baskets. Basket b has the `lines[bounds[b]:bounds[b + 1]]`."""
        notes, columns = list(self.notes), self.columns
        customers, groups = (
            keys and _of_first_lines(keys, lines, bounds, notes)
            for keys in (self.customers, self.groups)
        )
        times = None
        if self.times and len(lines):
            times = np.fmin.reduceat(self.times.days[lines], bounds[:-1])
            if undated := int(np.isnan(times).sum()):
                notes.append(Message("details.no_time", column=columns.time, rows=Count(undated)))
        if customers and (unknown := int((customers.codes == UNKNOWN).sum())):
            counted = {"column": columns.customer, "rows": Count(unknown)}
            notes.append(Message("details.no_customer", **counted))
        details = OrderDetails(
            columns=columns,
            ids=ids,
            customers=customers,
            times=times,
            is_dated=bool(self.times and self.times.is_dated),
            groups=groups,
            amounts=None if self.amounts is None else self.amounts[lines],
            returns=self._returns(items, np.flatnonzero(is_return)),
        )
        return details, notes

    def _returns(self, items: pl.Series, lines: Ints) -> pl.DataFrame:
        count = len(lines)
        return pl.DataFrame(
            {
                "item": items.gather(lines).cast(pl.String),
                "customer": self.customers.codes[lines]
                if self.customers
                else np.full(count, UNKNOWN, np.int32),
                "time": self.times.days[lines] if self.times else np.full(count, np.nan),
                "amount": np.zeros(count) if self.amounts is None else self.amounts[lines],
            }
        )


def read_details(table: Table, wanted: WantedDetails, reading: Reading) -> LineDetails:
    """Read the customer, time, group and amount of every line."""
    columns, found = wanted.columns, LineDetails(wanted.columns)

    def read(role: str, name: str | None, reader: Callable[[str], Values]) -> Values | None:
        try:
            return None if name is None else reader(name)
        except InputError as problem:
            if role not in wanted.guessed:
                raise
            found.notes.append(Message("details.unread", column=name, problem=problem.args[0]))
            found.columns = replace(found.columns, **{role: None})  # type: ignore[arg-type]
            return None

    def keys(name: str) -> Keys:
        named = keys_of(identifiers(table.cells[name], fold=False), table.is_file)
        if not len(named.values):
            raise InputError(Message("details.all_blank", column=name))
        return replace(named, values=named.values.rename(name))

    def amounts(name: str) -> Floats:
        is_unit_price = columns.amount is None
        values, notes = amounts_of(table, name, is_unit_price, columns.quantity, reading)
        found.notes += notes
        return values

    found.customers = read("customer", columns.customer, keys)
    found.groups = read("by", wanted.by, lambda name: _as_typed(keys(name), table.cells[name]))
    found.times = read("time", columns.time, lambda name: times_of(table.cells[name]))
    money = "price" if columns.amount is None else "amount"
    found.amounts = read(money, getattr(columns, money), amounts)
    if found.times and not found.times.is_dated:
        found.notes.append(Message("details.plain_days", column=columns.time))
    return found


def _as_typed(keys: Keys, cells: pl.Series) -> Keys:
    """Give back their type to truth values, dates and fractions, which were keyed as text."""
    is_typed = cells.dtype in (pl.Boolean, pl.Date) or cells.dtype.is_float()
    if not is_typed or keys.values.dtype != pl.String:
        return keys
    codes, firsts = np.unique(keys.codes, return_index=True)
    values = cells.gather(firsts[codes != UNKNOWN])
    return replace(keys, values=values.cast(pl.Float64) if cells.dtype.is_float() else values)


def _of_first_lines(keys: Keys, lines: Ints, bounds: Ints, notes: list[Message]) -> Keys:
    """Give each basket the first value on its lines, and note those that have others too."""
    codes, sizes = keys.codes[lines], np.diff(bounds)
    known = codes != UNKNOWN
    baskets = np.repeat(np.arange(len(sizes)), sizes)[known]
    codes = codes[known]
    is_first = np.diff(baskets, prepend=-1) > 0
    firsts = np.full(len(sizes), UNKNOWN, np.int32)
    firsts[baskets[is_first]] = codes[is_first]
    if mixed := len(np.unique(baskets[codes != firsts[baskets]])):
        notes.append(Message("details.mixed", column=keys.values.name, rows=Count(mixed)))
    return replace(keys, codes=firsts)
