"""An order export with all its columns in use: those named, and the rest worked out."""

from dataclasses import replace
from typing import Any

from bateia.errors import InputError
from bateia.runtime.limits import Limits
from bateia.tables.baskets.coding import CodedBaskets
from bateia.tables.baskets.loading import BasketReading, from_export
from bateia.tables.grid import Table
from bateia.tables.names import resolve, resolve_all
from bateia.tables.orders.columns import OTHER_ROLES, OrderColumns, ReadingsQuestion
from bateia.tables.orders.exports import readings_with
from bateia.tables.reading import files, frames
from bateia.tables.reading.sources import open_file, table_of
from bateia.text import Message


def load_export(data: Any, reading: BasketReading, limits: Limits) -> CodedBaskets:
    """Read every line of an export, with its details. No item is left out yet."""
    is_file = files.is_file(data)
    source = open_file(data, reading, limits) if is_file else frames.from_memory(data, limits)
    table = table_of(source, reading, limits)
    baskets = from_export(table, all_columns(table, reading), replace(reading, with_details=True))
    return replace(baskets, from_pandas=frames.is_pandas(data))


def all_columns(table: Table, reading: BasketReading) -> OrderColumns:
    """Give each role the column that `reading` names, or else the one that it seems to have."""
    names = table.cells.columns
    basket = () if reading.basket is None else tuple(resolve_all(reading.basket, names))
    item = None if reading.item is None else resolve(reading.item, names)
    named = reading.columns_of(table, *OTHER_ROLES)
    readings = [one.with_named(named) for one in readings_with(table, basket, item)]
    if not readings:
        raise InputError(Message("sales.not_an_export", columns=names))
    if len(readings := list(dict.fromkeys(readings))) > 1:
        raise InputError(ReadingsQuestion(readings))
    return readings[0]
