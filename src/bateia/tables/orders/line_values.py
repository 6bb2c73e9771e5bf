"""The money, times and customers of order lines, read from their cells."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.arrays import Floats
from bateia.tables.grid import Table, has_text_form
from bateia.tables.inference import dates
from bateia.tables.inference.columns import reading_notes, typed_columns
from bateia.tables.inference.roles import require_finite
from bateia.tables.options import Reading
from bateia.tables.orders.details import UNKNOWN, Keys
from bateia.tables.spelling import are_gaps, unify
from bateia.text import Count, Message

_SECONDS_A_DAY = 86_400
# As days, a number past this would be 270,000 years. As seconds since 1970, it is in 1973.
_LEAST_UNIX_TIME = 1e8
_CLOCK = r"(?i)(?<hour>\d{1,2}):(?<minute>\d\d)(?::(?<second>\d\d))?(?:\.\d+)?\s*(?<half>[ap]\.?m)?"
_WHOLE_NUMBER = r"^(0|[1-9][0-9]{0,17})(\.0+)?$"


@dataclass(frozen=True)
class Times:
    """Each line's time in days, or NaN."""

    days: Floats
    is_dated: bool


def amounts_of(
    table: Table, money: str, is_unit_price: bool, quantity: str | None, reading: Reading
) -> tuple[Floats, list[Message]]:
    """Work out what each line brought. That of a return is under 0, however it was written."""
    names = list(dict.fromkeys([money, *([quantity] if quantity else [])]))
    columns = typed_columns(table.select(names), reading, names)
    if not columns[0].values.count():
        raise InputError(Message("details.bad_money", column=money))
    values = columns[0].values.cast(pl.Float64)
    require_finite(money, values, table)
    notes = reading_notes(columns[:1], reading)
    if blanks := values.null_count():
        notes.append(Message("details.no_money", column=money, lines=Count(blanks)))
    amounts = values.fill_null(0).to_numpy()
    if quantity is None:
        return amounts, notes
    units = columns[-1].values.cast(pl.Float64).fill_null(0).to_numpy()
    amounts = amounts * units if is_unit_price else amounts
    return np.where(units < 0, -np.abs(amounts), amounts), notes


def times_of(cells: pl.Series) -> Times:
    """Read dates, with their hours if they have any, seconds since 1970, or numbers of days."""
    if cells.dtype in (pl.Date, pl.Datetime):
        moments = cells.cast(pl.Datetime("ms")) if cells.dtype == pl.Date else cells
        local = moments.dt.replace_time_zone(None).dt.epoch("s")
        return Times((local / _SECONDS_A_DAY).to_numpy(), is_dated=True)
    if not has_text_form(cells.dtype):
        raise InputError(Message("details.bad_time", column=cells.name))
    text = cells.cast(pl.String)
    written = text.drop_nulls().unique(maintain_order=True)
    days, is_dated = _days(written)
    found = text.replace_strict(written, days, default=None, return_dtype=pl.Float64)
    return Times(found.to_numpy(), is_dated)


def _days(written: pl.Series) -> tuple[pl.Series, bool]:
    numbers = written.str.strip_chars().cast(pl.Float64, strict=False)
    numbers = numbers.set(~numbers.is_finite().fill_null(True), None)
    if dates.holds_dates(written) or dates.holds_compact_dates(
        numbers.cast(pl.Int64, strict=False)
    ):
        return dates.as_days(written)[0] + _part_of_day(written), True
    if 2 * numbers.count() <= len(written):
        raise InputError(Message("details.bad_time", column=written.name))
    middle = cast(float, numbers.median())
    if middle < _LEAST_UNIX_TIME:
        return numbers, False
    a_second = 1000 if middle > 1000 * _LEAST_UNIX_TIME else 1
    return numbers / (a_second * _SECONDS_A_DAY), True


def _part_of_day(written: pl.Series) -> pl.Series:
    clock = written.str.extract_groups(_CLOCK).struct.unnest()
    hour, minute, second = (
        pl.col(part).cast(pl.Int64).fill_null(0) for part in ("hour", "minute", "second")
    )
    half = pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * half.str.starts_with("p"))
    seconds = (3600 * hour + 60 * minute + second).clip(0, _SECONDS_A_DAY - 1)
    return clock.select(seconds / _SECONDS_A_DAY).to_series()


def identifiers(cells: pl.Series, fold: bool) -> pl.Series:
    """Give the cells as integers or text, with null for a blank. Text never becomes a number."""
    if cells.dtype == pl.Binary:  # as Parquet stores a UUID, and some writers any text
        cells = pl.Series(cells.name, [_decoded(cell) for cell in cells], pl.String)
    if not has_text_form(cells.dtype):
        raise InputError(Message("baskets.nested", column=cells.name))
    if cells.dtype.is_float():
        cells = cells.fill_nan(None)
        if ((cells % 1 == 0) & (cells.abs() < 2**63)).all():
            return cells.cast(pl.Int64)
    if cells.dtype.is_integer():
        return cells
    text = cells.cast(pl.String)
    bare = text.str.strip_chars()
    return (bare.str.to_lowercase() if fold else text).set((bare == "").fill_null(False), None)


def _decoded(cell: bytes | None) -> str | None:
    return None if cell is None else cell.decode(errors="backslashreplace")


def keys_of(ids: pl.Series, is_file: bool) -> Keys:
    """Number the distinct ids. In a file, spellings merge, and 17850.0 is the number 17850."""
    if is_file and ids.dtype == pl.String:
        written = ids.drop_nulls().value_counts(name="uses")
        typed = written[ids.name]
        names = unify(typed, uses=written["uses"].to_numpy())[0]
        names = names.set(are_gaps(names), None)
        if names.drop_nulls().str.contains(_WHOLE_NUMBER).all():
            names = names.str.extract(_WHOLE_NUMBER).cast(pl.Int64)
        ids = ids.replace_strict(typed, names, default=None, return_dtype=names.dtype)
    codes = ids.rank("dense").cast(pl.Int32) - 1
    return Keys(ids.drop_nulls().unique().sort(), codes.fill_null(UNKNOWN).to_numpy())
