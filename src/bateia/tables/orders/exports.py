"""Work out how a table reads as an order export, and complete its lines."""

from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
import polars as pl

from bateia.tables.blanks import nan_as_blank
from bateia.tables.grid import Table
from bateia.tables.orders import roles
from bateia.tables.orders.behaviour import (
    NEARLY_ALL,
    LineSample,
    as_text,
    day_of,
    distinct,
    repeats,
    stands_together,
)
from bateia.tables.orders.columns import OrderColumns, OrderLinesNote
from bateia.tables.orders.headings import Topic, speaks_of
from bateia.text import Message

# Judgements. A narrow table has little else to be, and no export is wider than a few hundred.
_NARROW = 4
_WIDEST = 300


@dataclass(frozen=True)
class Export:
    """Holds the plausible readings of a table as order lines: none, one, or a choice."""

    readings: list[OrderColumns]
    is_evident: bool = False
    """Whether the table is order lines, and not just one that could be mined as such."""
    has_order_ids: bool = False
    """Whether headings name the basket: an order's number, or a customer and a date."""

    def notes(self) -> list[Message]:
        """Tell someone who takes the table for an ordinary one what it is, and what to run."""
        if not self.is_evident:
            return []
        first = self.readings[0]
        item = first.label or first.item
        return [OrderLinesNote("orders.not_a_table", basket=list(first.basket), item=item)]

    @property
    def flags(self) -> list[str]:
        """The flags for the likeliest reading, or none if that is more than flags can say."""
        first = self.readings[0]
        return [] if first.filled_ids or first.by_day else first.flags


def read_export(table: Table) -> Export:
    """Find every plausible reading of the table as order lines, the likeliest first."""
    cells = table.cells
    if len(cells) < 2 or not 1 < cells.width <= _WIDEST:
        return Export([])
    lines = _sample(cells)
    found = [(key, item) for key in roles.baskets(lines) for item in roles.products(lines, key)]
    # Repeated measures have an id that repeats too, but as often for each.
    found = [
        (key, item)
        for key, item in found
        if item.is_named or roles.names_order(key.columns[0]) or _sizes_differ(key)
    ]
    readings = [_columns(lines, key, item, cells) for key, item in found]
    is_evident = any(_is_evident(key, item, cells.width) for key, item in found)
    return Export(readings, is_evident, any(key.is_named for key, _ in found))


def readings_with(table: Table, basket: tuple[str, ...], item: str | None) -> list[OrderColumns]:
    """Find the plausible readings that have this basket and this item, where they are given."""
    if not basket and item is None:
        return read_export(table).readings
    lines = _sample(table.cells)
    keys = roles.baskets(lines)
    if basket:
        keys = [key for key in keys if key.columns == basket]
        keys = keys or [roles.BasketKey(basket, lines.groups(basket))]
    readings = []
    for key in keys:
        products = roles.products(lines, key)
        if item is not None:
            products = [one for one in products if one.item == item][:1]
            products = products or [roles.Product(item, None, True)]
        readings += [_columns(lines, key, product, table.cells) for product in products]
    if item is None:
        return readings
    return [
        one if one.item == item else replace(one, item=item, label=one.item) for one in readings
    ]


def _is_evident(key: roles.BasketKey, item: roles.Product, width: int) -> bool:
    if item.is_named:
        return key.is_named or width <= _NARROW
    return (roles.names_order(key.columns[0]) or width == 2) and stands_together(key.groups)


def export_notes(table: Table) -> list[Message]:
    """Give a note if the table is evidently order lines. Most tables cost only their headings."""
    names = table.cells.columns
    telling = (roles.names_product(name) or roles.names_order(name) for name in names)
    return read_export(table).notes() if len(names) == 2 or any(telling) else []


def _sample(cells: pl.DataFrame) -> LineSample:
    """Sample the lines so that orders are whole, and each line has its order's id."""
    lines = LineSample.of(cells)
    vague = (name for name in lines.names if roles.may_name_order(name) and lines.holds_codes(name))
    orders = [name for name in lines.names if roles.names_order(name)] or list(islice(vague, 1))
    buyers = [name for name in lines.names if roles.names_customer(name)]
    if filled := _given_once(lines, orders, buyers):
        return LineSample(lines.cells, filled)
    if len(lines) == len(cells) or any(repeats(lines.codes(name)) for name in orders):
        return lines
    named = filter(roles.names_order, orders)
    key = next(chain(named, (name for name in buyers if lines.filled(name) > 0.5)), None)
    return lines.of_whole_groups(cells, key) if key else lines


def _given_once(lines: LineSample, orders: list[str], buyers: list[str]) -> tuple[str, ...]:
    """Find the columns that would identify an order, had they a value on each of its lines."""
    keys = orders or buyers
    if not keys or any(lines.filled(name) == 1 for name in keys):
        return ()
    blank = lines.codes(keys[0]) < 0
    beside = [
        name
        for name in lines.names
        if name != keys[0]
        and speaks_of(name, Topic.TIME, Topic.TILL, Topic.CUSTOMER)
        and np.array_equal(lines.codes(name) < 0, blank)
    ]
    has_date = any(map(lines.holds_times, beside))
    if has_date and not blank[0] and np.diff(lines.codes(keys[0]))[~blank[1:]].all():
        return keys[0], *beside
    return tuple(name for name in orders if opens_orders(lines.text(name)))


def opens_orders(ids: pl.Series, at_least: int = 1) -> bool:
    """Whether ids stand only on first lines: none recurs, and so many have blanks under them."""
    blank = ids.is_null().to_numpy()
    continued = int((blank[1:] & ~blank[:-1]).sum())
    return (
        continued >= max(at_least, (1 - NEARLY_ALL) * ids.count())
        and not blank[0]
        and ids.drop_nulls().is_unique().all()
    )


def _sizes_differ(key: roles.BasketKey) -> bool:
    return distinct(np.bincount(key.groups[key.groups >= 0])) > 1


def _columns(
    lines: LineSample, key: roles.BasketKey, product: roles.Product, cells: pl.DataFrame
) -> OrderColumns:
    item, label = product.item, product.label
    if label and cells[item].null_count() > cells[label].null_count():
        item, label = label, None  # codes are missing beyond the sample
    quantity = roles.quantity(lines, key.groups)
    price, amount = roles.money(lines, key.groups, item, quantity)
    customer, time = roles.customer(lines, key.groups), roles.time(lines, key.groups)
    further = np.diff(key.groups, prepend=-2) == 0
    once = [
        name
        for name in dict.fromkeys(filter(None, (*key.columns, customer, time)))
        if name in lines.filled_down or (further.any() and (lines.codes(name)[further] < 0).all())
    ]
    return OrderColumns(
        key.columns, item, label, quantity, price, amount, customer, time, tuple(once), key.by_day
    )


def completed(table: Table, columns: OrderColumns) -> Table:
    """Give every line what stands only on the first of its order."""
    cells = table.cells.with_columns(
        _without_blanks(table.cells[name]).forward_fill() for name in columns.filled_ids
    )
    for name in columns.first_line_only:
        if name not in columns.basket:
            parts = {str(at): cells[key] for at, key in enumerate(columns.basket)}
            lines = pl.DataFrame(parts | {"value": _without_blanks(cells[name])})
            filled = lines.select(pl.col("value").forward_fill().over(list(parts)))
            cells = cells.with_columns(filled.to_series().alias(name))
    return replace(table, cells=cells)


def with_days(table: Table, columns: OrderColumns) -> Table:
    """Drop the hours of the time that is part of a basket's id, if only its day counts."""
    if not columns.by_day:
        return table
    return replace(table, cells=table.cells.with_columns(day_of(table.cells[columns.basket[-1]])))


def _without_blanks(cells: pl.Series) -> pl.Series:
    return as_text(cells) if cells.dtype == pl.String else nan_as_blank(cells)
