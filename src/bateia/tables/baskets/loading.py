"""From the user's data to coded baskets, whatever the layout."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.arguments import one_of
from bateia.runtime.limits import Limits
from bateia.tables.baskets import layouts, lines, one_hot, packed
from bateia.tables.baskets.attributes import from_attributes
from bateia.tables.baskets.coding import CodedBaskets, Item, Vocabulary
from bateia.tables.baskets.contents import Contents, contents_of
from bateia.tables.baskets.detail_lines import WantedDetails
from bateia.tables.baskets.in_python.lists import from_lists
from bateia.tables.baskets.order_lines import LongColumns, from_order_lines
from bateia.tables.grid import Table
from bateia.tables.inference.loading import with_types
from bateia.tables.names import Names, resolve, resolve_all
from bateia.tables.options import Reading, ReadOptions, no_effect
from bateia.tables.orders import exports
from bateia.tables.orders.columns import OTHER_ROLES, OrderColumns
from bateia.tables.orders.non_products import likely_non_products
from bateia.tables.part_notes import SingleItemsNote
from bateia.tables.reading import files, frames
from bateia.tables.reading.locate_table import unique_names
from bateia.tables.reading.sources import Source, TextFile, open_file, table_of
from bateia.text import Message


class BasketOptions(ReadOptions, total=False):
    """The keyword arguments that say how to read baskets."""

    layout: str | None
    basket: Names | None
    item: str | None
    quantity: str | None
    label: str | None
    item_separator: str | None
    exclude_items: Item | Iterable[Item] | None
    keep_case: bool
    categories: Names | None


class OrderOptions(BasketOptions, total=False):
    """The keyword arguments for baskets, and those that name more columns of order lines."""

    customer: str | None
    time: str | None
    price: str | None
    amount: str | None


@dataclass
class BasketReading(Reading):
    """Holds `BasketOptions`, checked. Naming a column of order lines sets the layout."""

    layout: str | None = None
    basket: Names | None = None
    item: str | None = None
    quantity: str | None = None
    label: str | None = None
    item_separator: str | None = None
    exclude_items: Item | Iterable[Item] | None = None
    keep_case: bool = False
    categories: Names | None = None
    customer: str | None = None
    time: str | None = None
    price: str | None = None
    amount: str | None = None
    by: str | None = None
    columns: Names | None = None
    exclude: Names | None = None
    with_details: bool = False
    """Whether to keep the customers, times and amounts of order lines."""
    products_only: bool = False
    """Whether to leave out what is no product, such as postage, and not only point it out."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.exclude_items, Iterator):
            self.exclude_items = list(self.exclude_items)  # it is read more than once
        if self.price is not None and self.amount is not None:
            raise InputError(Message("details.price_and_amount"))
        if self.by is not None and self.layout not in (None, "long"):
            raise InputError(Message("by_group.not_long", layout=self.layout))
        if self.given("basket", "item", "by", *OTHER_ROLES):
            if self.layout not in (None, "long"):
                raise InputError(Message("baskets.not_long", layout=self.layout))
            self.layout = "long"
        if self.layout is not None:
            one_of("layout", self.layout, layouts.LAYOUTS)
        if self.item_separator == "" or not isinstance(self.item_separator, str | None):
            raise InputError(Message("baskets.bad_item_separator", value=self.item_separator))

    def columns_of(self, table: Table, *roles: str) -> dict[str, Any]:
        """Find the table's column for each of these roles that has one named."""
        given, names = {role: getattr(self, role) for role in roles}, table.cells.columns
        return {role: resolve(name, names) for role, name in given.items() if name is not None}


def load_baskets(data: Any, reading: BasketReading, limits: Limits) -> CodedBaskets:
    """Read baskets from a file, a frame, a sparse matrix or lists."""
    if files.is_file(data):
        return from_source(open_file(data, reading, limits), reading, limits)
    if hasattr(data, "tocsr"):
        baskets = one_hot.from_sparse(data)
    elif frames.is_pandas(data) and data.shape[1] and hasattr(data, "sparse"):
        baskets = one_hot.from_sparse(data.sparse.to_coo(), unique_names(data.columns))
    elif (
        frames.is_frame(data)
        or (isinstance(data, np.ndarray) and data.ndim == 2)
        or reading.layout not in (None, "rows")
    ):
        baskets = _in_layout(frames.from_memory(data, limits), reading, limits)
    else:
        baskets = from_lists(data)
        unused = reading.unused_by("frame") + _unused_by_layout(reading, "rows")
        unused += reading.given("item_separator")
        baskets = replace(baskets, notes=no_effect(unused, Message("baskets.in_lists")))
    from_pandas = frames.is_pandas(data) or frames.is_pandas_column(data)
    return replace(finished(baskets, reading), from_pandas=from_pandas)


def from_source(
    source: Source, reading: BasketReading, limits: Limits, contents: Contents | None = None
) -> CodedBaskets:
    """Read the baskets of an open source, whose `contents` may be known already."""
    return finished(_in_layout(source, reading, limits, contents), reading)


def _in_layout(
    source: Source, reading: BasketReading, limits: Limits, contents: Contents | None = None
) -> CodedBaskets:
    contents = contents or settled_contents(source, reading, limits)
    layout, table = contents.layout, contents.table
    if table and contents.basket_column:
        baskets = from_basket_column(table, contents.basket_column, reading)
    elif layout == "rows":
        baskets = from_rows(source, reading)
    elif layout == "long" and reading.basket is None and reading.item is None:
        table = table or table_of(source, reading, limits)
        columns = export_columns(table, contents, reading)
        baskets = from_export(table, columns, reading)
    else:
        baskets = _from_table(table or table_of(source, reading, limits), layout, reading, limits)
    facts = [*baskets.facts, Message(f"layout.{layout}")]
    return replace(baskets, facts=facts, notes=baskets.notes + layout_notes(reading, layout))


def from_export(table: Table, columns: OrderColumns, reading: BasketReading) -> CodedBaskets:
    """Read order lines whose columns were worked out, but for those that `reading` names."""
    table = exports.with_days(exports.completed(table, columns), columns)
    named = long_columns(table, naming(reading, columns), guessed=columns)
    baskets = from_order_lines(table, named, reading, reading.keep_case)
    taken = baskets.details.columns.notes(in_full=True) if baskets.details else columns.notes()
    notes = table.notes + taken + baskets.notes
    return replace(baskets, facts=table.facts, notes=notes, order_columns=columns)


def layout_notes(reading: BasketReading, layout: str) -> list[Message]:
    """A note on the options that have no effect in this layout, if any were set."""
    subject = Message("baskets.in_layout", layout=Message(f"layout.{layout}"))
    return no_effect(_unused_by_layout(reading, layout), subject)


def _unused_by_layout(reading: BasketReading, layout: str) -> list[str]:
    if layout == "table":
        return reading.given("keep_case", "item_separator")
    numbers = () if reading.given("quantity", "price", "amount") else ("decimal", "dash")
    of_tables = "columns", "exclude", "categories"
    return reading.given(*of_tables, *numbers, *["item_separator"] * (layout == "onehot"))


def settled_contents(source: Source, reading: BasketReading, limits: Limits) -> Contents:
    """Give the layout that was named, or else the one found. An ordinary table is refused."""
    if reading.layout:
        return Contents(reading.layout)
    contents = contents_of(source, reading, limits, reading.item_separator)
    if contents.layout == "table":
        raise InputError(Message("baskets.is_table"))
    return contents


def export_columns(table: Table, contents: Contents, reading: BasketReading) -> OrderColumns:
    """Work out the columns of order lines, or raise an error that gives the choices."""
    export = contents.export if contents.table else exports.read_export(table)
    named = reading.columns_of(table, *OTHER_ROLES)
    if len(readings := list(dict.fromkeys(one.with_named(named) for one in export.readings))) != 1:
        raise layouts.needs_flags(table, readings)
    return readings[0]


def naming(reading: BasketReading, columns: OrderColumns) -> BasketReading:
    """Give the reading that names these columns."""
    return replace(
        reading,
        basket=list(columns.basket),
        item=columns.item,
        quantity=columns.quantity,
        label=columns.label,
    )


def from_basket_column(table: Table, column: str, reading: BasketReading) -> CodedBaskets:
    """Read the baskets that one column holds, one in each cell."""
    baskets = _from_table_rows(table.select([column]), reading)
    taken = [Message("baskets.in_column", column=column)] if table.cells.width > 1 else []
    return replace(baskets, facts=table.facts, notes=table.notes + taken + baskets.notes)


def from_rows(source: Source, reading: BasketReading) -> CodedBaskets:
    """The baskets of a source that has one on each line or row."""
    if isinstance(source, Table):
        table = source.without_index()
        baskets = _from_table_rows(table, reading)
        unused = no_effect(reading.unused_by(table.origin), Message(f"origin.{table.origin}"))
        return replace(baskets, notes=table.notes + unused + baskets.notes)
    if isinstance(source, TextFile):
        separator = lines.basket_separator(source.content, source.is_fimi)
        fields, fact = lines.from_text(source.content, separator), source.fact(separator)
        notes = source.notes + no_effect(reading.unused_by("text"), Message("origin.text"))
    else:
        fields, fact = lines.from_cells(source.grid.cells), source.fact()
        notes = source.notes + no_effect(reading.unused_by("workbook"), Message("origin.workbook"))
    baskets = _from_lines(fields, reading.header_row, reading)
    if len(baskets) == len(baskets.items) > 0:
        notes = [*notes, SingleItemsNote("baskets.all_single")]
    return replace(baskets, facts=[fact], notes=notes + baskets.notes)


def _from_lines(
    fields: pl.Series, header: int | str | None, reading: BasketReading
) -> CodedBaskets:
    as_named = reading.layout == "rows"
    return lines.from_file_lines(
        fields, header, reading.keep_case, reading.item_separator, as_named
    )


def _from_table_rows(table: Table, reading: BasketReading) -> CodedBaskets:
    cells = table.cells
    if table.is_file:
        return _from_lines(lines.from_cells(cells), "none", reading)
    if set(cells.dtypes) == {pl.String}:
        lists, separator = lines.unpacked(lines.from_cells(cells), reading.item_separator)
        if separator:
            notes = packed.split_notes(separator)
            return replace(from_lists(lists.to_list()), notes=notes, item_separator=separator)
    is_list = cells.width == 1 and cells.dtypes[0].is_nested()
    return from_lists(cells.to_series().to_list() if is_list else cells.rows())


def _from_table(table: Table, layout: str, reading: BasketReading, limits: Limits) -> CodedBaskets:
    if layout == "onehot":
        table = table.without_index()
        baskets = one_hot.from_one_hot(table, one_hot.item_columns(table))
        if table.is_file:
            baskets = lines.in_one_spelling(baskets, reading.keep_case)
    elif layout == "table":
        loaded = with_types(table, reading)
        choices = reading.columns, reading.exclude, reading.categories
        baskets, table = from_attributes(loaded, reading, limits, *choices), loaded.table
    else:
        baskets = from_order_lines(table, long_columns(table, reading), reading, reading.keep_case)
    return replace(baskets, facts=table.facts, notes=table.notes + baskets.notes)


def long_columns(
    table: Table, reading: BasketReading, guessed: OrderColumns | None = None
) -> LongColumns:
    """Give the columns named for order lines, or raise an error that suggests some."""
    if reading.basket is None or reading.item is None:
        raise layouts.needs_flags(table, exports.read_export(table).readings[:1])
    details = _wanted_details(table, reading, guessed) if reading.with_details else None
    names = reading.basket, reading.item, reading.quantity, reading.label
    return LongColumns(*names, reading.item_separator, details)


def _wanted_details(
    table: Table, reading: BasketReading, guessed: OrderColumns | None
) -> WantedDetails:
    names = table.cells.columns
    named = reading.columns_of(table, "item", "by", *OTHER_ROLES)
    by = named.pop("by", None)
    if guessed is None:
        return WantedDetails(OrderColumns(tuple(resolve_all(reading.basket, names)), **named), by)
    return WantedDetails(guessed, by, frozenset(OTHER_ROLES).difference(named))


def finished(baskets: CodedBaskets, reading: BasketReading) -> CodedBaskets:
    """Drop the excluded items, refuse baskets that hold nothing, and point out non-products."""
    if reading.exclude_items is not None:
        baskets = _excluding(baskets, reading.exclude_items)
    if not len(baskets.items):
        raise InputError(Message("baskets.none", notes=" ".join(map(str, baskets.notes))))
    if not (suspects := _non_products(baskets)):
        return baskets
    found = baskets.vocabulary.names.gather(suspects).to_list()
    if reading.products_only and len((products := baskets.without(suspects)).items):
        return replace(products, notes=[*baskets.notes, Message("sales.non_products", names=found)])
    return replace(baskets, notes=baskets.notes + _non_product_notes(found, reading))


def _non_products(baskets: CodedBaskets) -> list[int]:
    names = baskets.vocabulary.names
    if baskets.columns or names.dtype != pl.String:
        return []
    suspects = likely_non_products(names).arg_true().to_numpy()
    return list(suspects[np.isin(suspects, baskets.items)].tolist()) if len(suspects) else []


def _non_product_notes(found: list[str], reading: BasketReading) -> list[Message]:
    # The flag has to repeat what it already leaves out.
    given = reading.exclude_items
    already = [] if given is None else [given] if isinstance(given, str | int) else list(given)
    items = shlex.quote(",".join(map(str, already + found)))
    return [Message("orders.non_products", names=found, items=items)]


def codes_of(items: Item | Iterable[Item], vocabulary: Vocabulary) -> dict[Item, int | None]:
    """Look up the items that a user listed. Text is split at commas that are in no name."""
    if isinstance(items, str):
        items = vocabulary.split(items)
    listed = items if isinstance(items, Iterable) else [items]
    return {item: vocabulary.find(item) for item in listed}


def _excluding(baskets: CodedBaskets, unwanted: Item | Iterable[Item]) -> CodedBaskets:
    codes = codes_of(unwanted, baskets.vocabulary)
    notes = [
        Message(key, names=names)
        for key, known_only in (("baskets.excluded", True), ("baskets.not_excluded", False))
        if (names := [item for item, code in codes.items() if (code is not None) == known_only])
    ]
    kept = baskets.without([code for code in codes.values() if code is not None])
    return replace(kept, notes=baskets.notes + notes)
