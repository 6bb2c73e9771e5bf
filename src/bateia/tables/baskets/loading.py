"""From the user's data to coded baskets, whatever the layout."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.arguments import one_of
from bateia.runtime.limits import Limits
from bateia.tables.baskets import layouts, lines, one_hot
from bateia.tables.baskets.attributes import from_attributes
from bateia.tables.baskets.coding import CodedBaskets, Item
from bateia.tables.baskets.lists import from_lists
from bateia.tables.baskets.order_lines import LongColumns, from_order_lines
from bateia.tables.grid import Table
from bateia.tables.inference.loading import with_types
from bateia.tables.names import Names, split_at_commas
from bateia.tables.options import Reading, ReadOptions, no_effect
from bateia.tables.parts.notes import SingleItemsNote
from bateia.tables.reading import files, frames
from bateia.tables.reading.locate_table import unique_names
from bateia.tables.reading.sources import Source, TextFile, open_file, table_of
from bateia.tables.spelling import folded
from bateia.text import Message


class BasketOptions(ReadOptions, total=False):
    """The keyword arguments that say how to read baskets."""

    layout: str | None
    basket: Names | None
    item: str | None
    quantity: str | None
    label: str | None
    exclude_items: Item | Iterable[Item] | None
    keep_case: bool
    categories: Names | None


@dataclass
class BasketReading(Reading):
    """Holds `BasketOptions`, checked. Naming a column of order lines sets the layout."""

    layout: str | None = None
    basket: Names | None = None
    item: str | None = None
    quantity: str | None = None
    label: str | None = None
    exclude_items: Item | Iterable[Item] | None = None
    keep_case: bool = False
    categories: Names | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(name is not None for name in (self.basket, self.item, self.quantity, self.label)):
            if self.layout not in (None, "long"):
                raise InputError(Message("baskets.not_long", layout=self.layout))
            self.layout = "long"
        if self.layout is not None:
            one_of("layout", self.layout, layouts.LAYOUTS)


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
        baskets = from_source(
            frames.from_memory(data, limits), replace(reading, exclude_items=None), limits
        )
    else:
        baskets = from_lists(data)
        unused = reading.unused_by("frame") + _unused_by_layout(reading, "rows")
        baskets = replace(baskets, notes=no_effect(unused, Message("baskets.in_lists")))
    from_pandas = frames.is_pandas(data) or frames.is_pandas_column(data)
    return replace(finished(baskets, reading), from_pandas=from_pandas)


def from_source(source: Source, reading: BasketReading, limits: Limits) -> CodedBaskets:
    """Read the baskets of an open source, in the layout given or detected."""
    layout, table = settled_layout(source, reading, limits)
    if layout == "rows":
        baskets = from_rows(source, reading)
    else:
        baskets = _from_table(table or table_of(source, reading, limits), layout, reading, limits)
    facts = [*baskets.facts, Message(f"layout.{layout}")]
    notes = baskets.notes + layout_notes(reading, layout)
    return finished(replace(baskets, facts=facts, notes=notes), reading)


def layout_notes(reading: BasketReading, layout: str) -> list[Message]:
    """A note on the options that have no effect in this layout, if any were set."""
    subject = Message("baskets.in_layout", layout=Message(f"layout.{layout}"))
    return no_effect(_unused_by_layout(reading, layout), subject)


def _unused_by_layout(reading: BasketReading, layout: str) -> list[str]:
    if layout == "table":
        return reading.given("keep_case")
    reads_numbers = reading.quantity is not None
    return reading.given("categories", *(() if reads_numbers else ("decimal", "dash")))


def settled_layout(
    source: Source, reading: BasketReading, limits: Limits
) -> tuple[str, Table | None]:
    """The layout given, or else the one detected, unless that takes the user's word."""
    if reading.layout:
        return reading.layout, None
    layout, table = detect(source, reading, limits)
    if table is not None and layout in ("long", "table"):
        raise layouts.needs_flags(table, layout)
    return layout, table


def detect(source: Source, reading: Reading, limits: Limits) -> tuple[str, Table | None]:
    """The likely layout, and the table if it had to be read to tell."""
    if isinstance(source, TextFile):
        separator = source.content.table_separator()
        if separator == " " or not layouts.has_equal_lines(source.content.sample(separator)):
            return "rows", None
    try:
        table = table_of(source, reading, limits)
    except InputError:
        # Baskets of nearly equal length make a broken table. A sound head shows a real one.
        layout = "rows"
        if not isinstance(source, Table):
            with suppress(InputError):
                layout = layouts.guess_layout(source.beginning(reading))
        if layout != "rows":
            raise
        return layout, None
    return layouts.guess_layout(table), table


def from_rows(source: Source, reading: BasketReading) -> CodedBaskets:
    """The baskets of a source that has one on each line or row."""
    if isinstance(source, Table):
        table = source.without_index()
        baskets = _from_table_rows(table, reading.keep_case)
        unused = no_effect(reading.unused_by(table.origin), Message(f"origin.{table.origin}"))
        return replace(baskets, notes=table.notes + unused + baskets.notes)
    if isinstance(source, TextFile):
        separator = lines.basket_separator(source.content, source.is_fimi)
        fields, fact = lines.from_text(source.content, separator), source.fact(separator)
        notes = no_effect(reading.unused_by("text"), Message("origin.text"))
    else:
        fields, fact = lines.from_cells(source.grid.cells), source.fact()
        notes = source.notes + no_effect(reading.unused_by("workbook"), Message("origin.workbook"))
    baskets = lines.from_file_lines(fields, reading.header_row, reading.keep_case)
    if len(baskets) == len(baskets.items) > 0:
        notes = [*notes, SingleItemsNote("baskets.all_single")]
    return replace(baskets, facts=[fact], notes=notes + baskets.notes)


def _from_table_rows(table: Table, keep_case: bool) -> CodedBaskets:
    cells = table.cells
    if table.is_file:
        return lines.from_file_lines(lines.from_cells(cells), "none", keep_case)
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
        baskets, table = from_attributes(loaded, reading, reading.categories, limits), loaded.table
    else:
        baskets = from_order_lines(table, long_columns(table, reading), reading, reading.keep_case)
    return replace(baskets, facts=table.facts, notes=table.notes + baskets.notes)


def long_columns(table: Table, reading: BasketReading) -> LongColumns:
    """Give the columns named for order lines, or raise an error that suggests some."""
    if reading.basket is None or reading.item is None:
        raise layouts.needs_flags(table, "long")
    return LongColumns(reading.basket, reading.item, reading.quantity, reading.label)


def finished(baskets: CodedBaskets, reading: BasketReading) -> CodedBaskets:
    """Drop the excluded items, and refuse baskets that hold nothing."""
    if reading.exclude_items is not None:
        baskets = _excluding(baskets, reading.exclude_items)
    if not len(baskets.items):
        raise InputError(Message("baskets.none", notes=" ".join(map(str, baskets.notes))))
    return baskets


def _excluding(baskets: CodedBaskets, unwanted: Item | Iterable[Item]) -> CodedBaskets:
    if isinstance(unwanted, str):
        known = {folded(name) for name in baskets.vocabulary.names.cast(pl.String)}
        unwanted = [name.strip() for name in split_at_commas(unwanted, known)]
    listed = unwanted if isinstance(unwanted, Iterable) else [unwanted]
    codes = {item: baskets.vocabulary.find(item) for item in listed}
    notes = [
        Message(key, names=names)
        for key, known_only in (("baskets.excluded", True), ("baskets.not_excluded", False))
        if (names := [item for item, code in codes.items() if (code is not None) == known_only])
    ]
    kept = baskets.without([code for code in codes.values() if code is not None])
    return replace(kept, notes=baskets.notes + notes)
