"""Decide what each column holds, and turn text into the numbers that it spells."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from bateia.errors import InputError
from bateia.tables import spelling
from bateia.tables.grid import Table, has_text_form
from bateia.tables.inference import dates
from bateia.tables.inference.numbers import OTHER_MARK, DecimalClues, PlainNumbers, WrittenNumbers
from bateia.tables.names import is_pattern, sounds_like_date
from bateia.tables.options import Reading
from bateia.text import Count, Location, Message

Kind = Literal["number", "code", "text", "date", "other"]

# Digits that arithmetic would spoil: leading zeros, or more than an integer holds.
CODE = r"^\s*(0[0-9]+|[0-9]{19,})\s*$"
# A judgement: up to this share of words, a column is numbers with slips in it.
_STRAY_WORD_SHARE = 0.1


@dataclass(frozen=True)
class Column:
    """Holds one column and what was found in it.

    `values` holds numbers for the kind "number", and otherwise the cells as given.
    """

    name: str
    kind: Kind
    values: pl.Series
    decimal: str | None = None
    dashes: int = 0
    has_words: bool = False
    is_percent: bool = False
    notes: list[Message] = field(default_factory=list)


def typed_columns(
    table: Table, reading: Reading, numbers: Collection[str] = (), usual_decimal: str | None = None
) -> list[Column]:
    """Type every column. Those named in `numbers` are numbers whatever else they hold."""
    examined = [_examine(cells, table, cells.name in numbers) for cells in table.cells]
    shown = {
        mark for found in examined if not isinstance(found, Column) for mark in found.evidence.shows
    }
    file_mark = reading.decimal or (shown.pop() if len(shown) == 1 else usual_decimal)
    return [
        found if isinstance(found, Column) else _as_numbers(cells, found, table, reading, file_mark)
        for cells, found in zip(table.cells, examined, strict=True)
    ]


def _examine(
    cells: pl.Series, table: Table, must_be_number: bool
) -> Column | PlainNumbers | WrittenNumbers:
    """Type a column, or give its numbers that still wait for the file's decimal mark."""
    name, dtype = cells.name, cells.dtype
    if is_pattern(name):
        raise InputError(Message("columns.pattern", column=name))
    if dtype == pl.Decimal and not must_be_number:
        digits = cells.cast(pl.String).str.replace(r"\.0*$", "")
        if codes := _not_a_quantity(digits, None):
            return codes
    if dtype.is_numeric() or dtype == pl.Duration or (dtype == pl.Boolean and must_be_number):
        return stored_numbers(cells, must_be_number)
    if dtype in (pl.Date, pl.Datetime):
        return Column(name, "date", cells)
    if dtype == pl.Time or not has_text_form(dtype):
        return Column(name, "other", cells)
    text = cells.cast(pl.String)
    if dtype != pl.String and not must_be_number:
        return Column(name, "text", text)
    stored = table.numbers.get(name)
    if stored is None and (plain := PlainNumbers.of(text)):
        return plain if must_be_number else _not_a_quantity(text, plain.values) or plain
    if not must_be_number and dates.holds_dates(text):
        return Column(name, "date", text)
    written = WrittenNumbers(text, stored)
    few_words = written.words <= max(2, _STRAY_WORD_SHARE * (written.numbers + written.words))
    if must_be_number or (written.words < written.numbers and few_words) or not written.words:
        return written if must_be_number else _not_a_quantity(text, None) or written
    mixed = written.numbers >= written.words
    notes = [_words_note("columns.mixed", text, written, table)] if mixed else []
    return Column(name, "text", text, notes=notes)


def stored_numbers(cells: pl.Series, must_be_number: bool) -> Column:
    """A column that came with a type of numbers, flags or durations, which count as days."""
    if cells.dtype == pl.Duration:
        cells = cells.dt.total_microseconds() / 86_400e6
    if not cells.dtype.is_integer():
        cells = cells.cast(pl.Float64).fill_nan(None)
    is_date = (
        not must_be_number and sounds_like_date(cells.name) and dates.holds_compact_dates(cells)
    )
    return Column(cells.name, "date" if is_date else "number", cells)


def _not_a_quantity(text: pl.Series, values: pl.Series | None) -> Column | None:
    if values is not None and sounds_like_date(text.name) and dates.holds_compact_dates(values):
        return Column(text.name, "date", text)
    if text.head(200).str.contains(r"[0-9][.,]").any() or not text.str.contains(CODE).any():
        return None
    return Column(text.name, "code", text)


def _as_numbers(
    text: pl.Series,
    found: PlainNumbers | WrittenNumbers,
    table: Table,
    reading: Reading,
    file_mark: str | None,
) -> Column:
    text = text.cast(pl.String)
    notes: list[Message] = []
    mark = _decimal_mark(text, found.evidence, table, reading.decimal, file_mark, notes)
    if isinstance(found, PlainNumbers):
        if mark != ",":
            has_nan = found.values.dtype.is_float() and math.isnan(found.values.sum())
            values = found.values.fill_nan(None) if has_nan else found.values
            return Column(text.name, "number", values, mark, notes=notes)
        found = WrittenNumbers(text)
    values = found.values(mark or ".", reading.dash == "zero")
    return written_column(text, found, values, mark, table, notes)


def written_column(
    text: pl.Series,
    written: WrittenNumbers,
    values: pl.Series,
    mark: str | None,
    table: Table,
    notes: list[Message],
) -> Column:
    """The column of the numbers that `text` spells, with notes on the rest that it held."""
    name, percentages, notes = text.name, written.percentages, list(notes)
    if written.words:
        notes.append(_words_note("columns.words", text, written, table))
    if written.footnoted:
        notes.append(Message("columns.footnotes", column=name, cells=Count(written.footnoted)))
    if 0 < percentages < written.numbers:
        notes.append(Message("columns.some_percentages", column=name, cells=Count(percentages)))
    return Column(
        name,
        "number",
        values,
        mark,
        written.dashes,
        has_words=written.words > 0,
        is_percent=2 * percentages > written.numbers,
        notes=notes,
    )


def _decimal_mark(
    text: pl.Series,
    evidence: DecimalClues,
    table: Table,
    given: str | None,
    file_mark: str | None,
    notes: list[Message],
) -> str | None:
    """The column's decimal mark, or None if it has only whole numbers."""
    column = text.name
    require_mark(text, evidence, table, given)
    if len(evidence.shows) > 1:
        point, comma = (quoted(text, cell, table) for cell in evidence.shows.values())
        raise InputError(Message("columns.two_decimals", column=column, point=point, comma=comma))
    if evidence.shows or evidence.either is None:
        return next(iter(evidence.shows), None)
    cell = quoted(text, evidence.either, table)
    if file_mark:
        if not given and file_mark == "," == table.separator and "." in evidence.either:
            notes.append(Message("columns.assumed_comma", column=column, cell=cell))
        return file_mark
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    if "," in evidence.either or "R$" in evidence.either or table.separator == ";":
        raise InputError(Message("columns.ambiguous_decimal", column=column, cell=cell))
    notes.append(Message("columns.assumed_point", column=column, cell=cell))
    return "."


def require_mark(text: pl.Series, evidence: DecimalClues, table: Table, given: str | None) -> None:
    """Refuse a cell that cannot have the decimal mark that the user named."""
    if given and (against := evidence.shows.get(OTHER_MARK[given])):
        cell = quoted(text, against, table)
        raise InputError(
            Message("columns.against_decimal", column=text.name, cell=cell, mark=given)
        )


def _words_note(key: str, text: pl.Series, written: WrittenNumbers, table: Table) -> Message:
    cell = quoted(text, written.first_word() or "", table)
    return Message(key, column=text.name, cells=Count(written.words), cell=cell)


def quoted(text: pl.Series, cell: str, table: Table) -> Location:
    """A cell of the column, with the first place where it stands."""
    return Location("common.cell", value=cell, place=table.place(text.index_of(cell) or 0))


def as_text(column: Column) -> tuple[pl.Series, list[str]]:
    """The column as categories, with variants unified, and the categories that had variants."""
    values = column.values
    if values.dtype.is_float():
        return spelling.spelled(values), []
    return spelling.unify(values.cast(pl.String))


def reading_notes(columns: list[Column], reading: Reading) -> list[Message]:
    """Gather the columns' notes, and add those on dashes and on mixed decimal marks."""
    notes = [note for column in columns for note in column.notes]
    if dashed := [column for column in columns if column.dashes]:
        cells, names = sum(column.dashes for column in dashed), [column.name for column in dashed]
        key = "columns.dash_zero" if reading.dash == "zero" else "columns.dash_missing"
        notes.append(Message(key, cells=Count(cells), columns=names))
    by_mark = [[column.name for column in columns if column.decimal == mark] for mark in OTHER_MARK]
    if all(by_mark):
        notes.append(Message("columns.both_decimals", point=by_mark[0], comma=by_mark[1]))
    return notes
