"""The baskets of one part, read the way that the whole dataset is laid out."""

import shlex
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import islice
from typing import Literal, NamedTuple

import polars as pl
from dask.sizeof import sizeof

from bateia.errors import InputError
from bateia.runtime.limits import Limits
from bateia.scale_out.dataset import AnyPart
from bateia.tables.baskets import lines, one_hot, packed
from bateia.tables.baskets.coding import CodedBaskets
from bateia.tables.baskets.contents import Contents
from bateia.tables.baskets.loading import (
    BasketReading,
    export_columns,
    from_basket_column,
    from_rows,
    long_columns,
    naming,
    settled_contents,
)
from bateia.tables.baskets.order_lines import orders_in
from bateia.tables.grid import Table
from bateia.tables.names import resolve
from bateia.tables.orders.columns import OrderColumns
from bateia.tables.part_notes import located
from bateia.tables.parts.file_parts import TextRange
from bateia.tables.reading.delimited import Delimited
from bateia.tables.reading.sources import Source, TextFile
from bateia.text import Message


class Layout(NamedTuple):
    name: str
    row_names: list[str]
    """In a one-hot table, the columns that are no items."""
    reading: BasketReading
    """With all that one part showed named in it, so that no other part decides anew."""
    basket_column: str | None = None
    notes: tuple[Message, ...] = ()


@dataclass(frozen=True)
class PartBaskets:
    """In the part's own codes, and with letter case still apart."""

    coded: CodedBaskets
    ids: pl.DataFrame | None = None
    labels: pl.DataFrame | None = None
    emptied: pl.DataFrame | None = None


sizeof.register(
    PartBaskets,
    lambda part: sizeof([part.coded.items, part.coded.bounds, part.ids, part.labels]),
)


def layout_of(part: AnyPart, reading: BasketReading, limits: Limits) -> Layout:
    """Work out from one part how to read them all."""
    source = part.beginning() if isinstance(part, TextRange) else part.source()
    contents = settled_contents(source, reading, limits)
    if contents.layout == "table":
        raise InputError(Message("spread.no_table_layout"))
    if contents.layout == "long":
        return _of_order_lines(part.table(), contents, reading)
    if contents.layout == "rows":
        return _of_rows(source, contents, reading)
    table = part.table().without_index()
    items = set(one_hot.item_columns(table))
    return Layout("onehot", [name for name in table.cells.columns if name not in items], reading)


def require_plain_ids(columns: OrderColumns) -> None:
    """Refuse orders whose ids are filled down from the line above, or made from the day."""
    if columns.filled_ids:
        raise InputError(Message("orders.no_filling_on_dask", columns=columns.filled_ids))
    if columns.by_day:
        raise InputError(Message("orders.no_days_on_dask", time=columns.basket[-1]))


def _of_order_lines(table: Table, contents: Contents, reading: BasketReading) -> Layout:
    notes = []
    wants_details, reading = reading.with_details, replace(reading, with_details=False)
    if reading.basket is None and reading.item is None:
        columns = export_columns(table, contents, reading)
        require_plain_ids(columns)
        reading, notes = naming(reading, columns), columns.notes()
        details = columns.amount or columns.price, columns.customer, columns.time
        unused = [name for name in details if name and name not in columns.basket]
        if wants_details and unused:
            notes.append(Message("details_on_dask.unused", columns=unused))
    found = orders_in(table, long_columns(table, reading), reading, reading.keep_case).baskets
    if found.item_separator and reading.item_separator is None:
        # Only all the parts together could show that each order has a single line.
        separator = shlex.quote(found.item_separator)
        notes.append(Message("orders.not_split_on_dask", column=reading.item, separator=separator))
    reading = replace(reading, item_separator=reading.item_separator or packed.NEVER)
    return Layout("long", [], reading, notes=tuple(notes))


def _of_rows(source: Source, contents: Contents, reading: BasketReading) -> Layout:
    if contents.table and (column := contents.basket_column):
        found = from_basket_column(contents.table, column, reading)
    else:
        found = from_rows(source, reading)
    if found.has_receipts:
        raise InputError(Message("orders.no_receipts_on_dask"))
    separator = found.item_separator or packed.NEVER
    reading = replace(reading, layout="rows", item_separator=separator)
    return Layout("rows", [], reading, contents.basket_column)


def baskets_in(part: AnyPart, layout: Layout) -> PartBaskets:
    reading, notes = layout.reading, list[Message]()
    cased = replace(reading, keep_case=True)
    if layout.basket_column:
        table = part.table()
        column = resolve(layout.basket_column, table.cells.columns)
        found = PartBaskets(from_basket_column(table, column, cased))
    elif layout.name == "rows":
        found = PartBaskets(_lines(part, cased))
    elif layout.name == "onehot":
        table = part.table().without_index()
        items = [name for name in table.cells.columns if name not in layout.row_names]
        found, notes = PartBaskets(one_hot.from_one_hot(table, items)), table.notes
    else:
        table = part.table()
        orders = orders_in(table, long_columns(table, reading), reading, reading.keep_case)
        # One file may store as text the ids that another stores as numbers.
        ids, emptied = orders.ids.cast(pl.String), orders.emptied.cast(pl.String)
        found = PartBaskets(orders.baskets, ids, orders.labels, emptied)
        notes = table.notes
    notes = located([*notes, *found.coded.notes], part.path)
    return replace(found, coded=replace(found.coded, notes=notes))


def _lines(part: AnyPart, reading: BasketReading) -> CodedBaskets:
    if not isinstance(part, TextRange):
        return from_rows(part.source(), reading)
    beginning, text = part.beginning(), part.source()
    separator = lines.basket_separator(beginning.content, beginning.is_fimi)
    content, header_row = text.content.text, reading.header_row
    if part.first:
        content, header_row = _under_the_header(beginning, content, reading)
    source = replace(text, content=Delimited(content, separator))
    return from_rows(source, replace(reading, header_row=header_row))


def _under_the_header(
    beginning: TextFile, content: bytes, reading: BasketReading
) -> tuple[bytes, int | Literal["none"] | None]:
    """Put the file's header, if it has one, above a later chunk, and give the `header_row` for it.

    A header can also say that the first column holds no items, so every chunk needs it.
    """
    if line := from_rows(beginning, reading).header_line:
        return b"".join(islice(BytesIO(beginning.content.text), line)) + content, None
    return content, "none"
