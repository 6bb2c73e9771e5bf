"""Dates in their usual spellings, as days since 1970."""

import math
import re
from datetime import date, timedelta

import polars as pl

from bateia.errors import InputError
from bateia.tables import spelling
from bateia.text import Message

EPOCH = date(1970, 1, 1)
_COMPACT = r"^((?:19|20)[0-9]{2})(0[1-9]|1[0-2])([0-3][0-9])$"
# A judgement, which leaves dates the room for stray words that numbers have.
_DATE_SHARE = 0.9
# Arrow's dates go beyond Python's years 1 to 9999.
_FIRST_DAY = (date.min - EPOCH).days
_LAST_DAY = (date.max - EPOCH).days


def as_date(days: float) -> date:
    """Give the date so many days after 1970. An axis may pass the calendar's ends; this stops."""
    return EPOCH + timedelta(min(max(math.floor(days), _FIRST_DAY), _LAST_DAY))


def holds_dates(cells: pl.Series) -> bool:
    """Whether the text is dates, judged on the first thousand cells that are not gaps."""
    text = cells.drop_nulls().head(1000).str.strip_chars()
    text = text.filter(~spelling.are_gaps(text))
    return len(text) > 0 and text.str.contains(spelling.DATE).sum() >= _DATE_SHARE * len(text)


def holds_compact_dates(numbers: pl.Series) -> bool:
    """Whether the numbers are all dates written as 20240131."""
    present = numbers.drop_nulls()
    return (
        numbers.dtype.is_integer()
        and len(present) > 0
        and all(
            part.cast(pl.String).str.contains(_COMPACT).all()
            for part in (present.head(20), present)
        )
    )


def as_days(cells: pl.Series, day_first: bool | None = None) -> tuple[pl.Series, bool | None]:
    """Convert to days, null where a cell is no date, and tell whether the day came first."""
    if cells.dtype.is_temporal():
        counted = cells.dt.date().cast(pl.Int32).cast(pl.Float64)
        return counted.set(~counted.is_between(_FIRST_DAY, _LAST_DAY), None), day_first
    text = (
        cells.cast(pl.String)
        .str.strip_chars()
        .str.replace(_COMPACT, "$1-$2-$3")
        .str.extract(spelling.DATE)
    )
    spellings = text.drop_nulls().unique(maintain_order=True).to_list()
    if day_first is None:
        day_first = _day_comes_first(cells.name, spellings)
    days = {cell: _days(cell, bool(day_first)) for cell in spellings}
    return text.replace_strict(days, default=None, return_dtype=pl.Float64), day_first


def _day_comes_first(column: str, spellings: list[str]) -> bool | None:
    matches = (re.fullmatch(r"(\d\d?)\D(\d\d?)\D\d+", cell) for cell in spellings)
    pairs = {match[0]: (int(match[1]), int(match[2])) for match in matches if match}
    unequal = {cell: pair for cell, pair in pairs.items() if pair[0] != pair[1]}
    if not unequal:
        return None
    day_first, month_first = (any(pair[at] > 12 for pair in unequal.values()) for at in (0, 1))
    if day_first == month_first:
        raise InputError(
            Message("columns.ambiguous_date", column=column, value=next(iter(unequal)))
        )
    return day_first


def _days(cell: str, day_first: bool) -> float | None:
    digits = re.findall(r"\d+", cell)
    year = int(digits.pop(0 if len(digits[0]) == 4 else -1))
    rest = [int(part) for part in digits]
    named = [
        number for number, name in enumerate(spelling.MONTHS, 1) if re.search(name, cell.lower())
    ]
    if named:
        rest.insert(0, named[0])
    elif day_first and not cell[:4].isdecimal():
        rest.reverse()
    if year < 100:
        year += 2000 if year < 69 else 1900
    try:
        return float((date(year, rest[0], rest[1] if len(rest) > 1 else 1) - EPOCH).days)
    except ValueError:
        return None
