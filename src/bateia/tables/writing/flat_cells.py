"""Cells of any type in the forms that CSV and Excel can hold, with nothing lost."""

import json
import uuid
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

import polars as pl

_ITEM_SEPARATOR = " | "
_EXCEL_DIGITS = 15
# Excel counts a 29 February 1900, so programs disagree about the days before it.
_EXCEL_DAYS = date(1900, 3, 1), date(9999, 12, 31)
_NANOSECONDS_A_MILLISECOND = 1_000_000


def for_csv(column: pl.Series) -> pl.Series:
    """The column as text, unless it holds plain numbers, dates or times."""
    column = column.alias("")  # Polars would take some names for patterns
    dtype = column.dtype
    if isinstance(dtype, getattr(pl, "BaseExtension", ())):  # older Polars lacks it, and Map
        return for_csv(column.ext.storage())
    if isinstance(dtype, pl.List | pl.Array) and _is_simple(dtype.inner):
        return _joined(column.cast(pl.List(dtype.inner)))
    if dtype.is_nested() or isinstance(dtype, getattr(pl, "Map", ())):
        return _each(column, _json)
    if dtype == pl.Binary:
        return _each(column, _spelling_of(column.drop_nulls().to_list()))
    if dtype == pl.Duration("ns") and (column.to_physical() % 1000 != 0).any():
        return column.dt.to_string("iso")  # Python's durations end at microseconds
    if dtype == pl.Duration:
        return _each(column, str)
    return column.cast(pl.String) if dtype in (pl.Categorical, pl.Enum) else column


def for_excel(column: pl.Series) -> pl.Series:
    """The column as `for_csv` gives it, and as text also where Excel would round or shift it.

    A column of objects, which holds numbers and text side by side, stays as it is.
    """
    column = for_csv(column)
    dtype = column.dtype
    if dtype.is_float():
        # A short float is widened by its digits, so that 0.1 does not become 0.10000000149.
        wide = column if dtype == pl.Float64 else column.cast(pl.String).cast(pl.Float64)
        return wide.fill_nan(None)
    if dtype.is_numeric():
        text = column.cast(pl.String)
        digits = text.str.replace(r"(\.[0-9]*?)0+$", "$1").str.replace_all(r"^[-0.]+|\.", "")
        return text if (digits.str.len_chars() > _EXCEL_DIGITS).any() else text.cast(pl.Float64)
    if dtype.is_temporal() and not _fits_excel_calendar(column):
        return column.dt.to_string("iso")
    return column


def _fits_excel_calendar(column: pl.Series) -> bool:
    """Whether the dates or times have no zone, are in Excel's years and end at milliseconds."""
    if getattr(column.dtype, "time_zone", None):
        return False
    if column.dtype != pl.Time and not column.cast(pl.Date).is_between(*_EXCEL_DAYS).all():
        return False
    return column.dtype == pl.Date or bool(
        (column.dt.nanosecond() % _NANOSECONDS_A_MILLISECOND == 0).all()
    )


def _is_simple(dtype: Any) -> bool:
    return bool(dtype.is_numeric()) or dtype in (pl.String, pl.Categorical, pl.Enum, pl.Boolean)


def _joined(lists: pl.Series) -> pl.Series:
    """Each list as "a | b", or as JSON if that could not be split into its items again."""
    items = lists.cast(pl.List(pl.String))
    joined = items.list.join(_ITEM_SEPARATOR)
    splits_again = joined.str.split(_ITEM_SEPARATOR).eq_missing(items) | (items.list.len() == 0)
    unclear = (~splits_again).arg_true()
    return joined.scatter(unclear, _each(lists.gather(unclear), _json)) if len(unclear) else joined


def _each(column: pl.Series, spell: Callable[[Any], str]) -> pl.Series:
    cells = [None if cell is None else spell(cell) for cell in column.to_list()]
    return pl.Series(cells, dtype=pl.String)


def _json(cell: Any) -> str:
    if isinstance(cell, dict):
        pairs = (f"{_json(_text(key))}: {_json(value)}" for key, value in cell.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(cell, list):
        return "[" + ", ".join(map(_json, cell)) + "]"
    if isinstance(cell, Decimal):
        return format(cell, "f")
    return json.dumps(cell, ensure_ascii=False, default=_text)


def _text(cell: Any) -> str:
    return _spelling_of([cell])(cell) if isinstance(cell, bytes) else str(cell)


def _spelling_of(cells: list[bytes]) -> Callable[[bytes], str]:
    """How to write these bytes: as the text that they are, as UUIDs, or in hexadecimal.

    Polars reads a Parquet UUID as plain bytes, so only its length tells it.
    """
    if all(map(_is_text, cells)):
        return bytes.decode
    if all(len(cell) == 16 for cell in cells):
        return lambda cell: str(uuid.UUID(bytes=cell))
    return lambda cell: "0x" + cell.hex()


def _is_text(cell: bytes) -> bool:
    return "".join(cell.decode(errors="surrogateescape").split()).isprintable()
