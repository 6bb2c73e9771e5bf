"""The numbers in new rows. Each cell is read by itself, so that no row changes another's answer.

Only a cell such as `1.234` needs more than its own text. The fitted column settles it.
"""

import polars as pl

from bateia.errors import InputError
from bateia.tables.grid import Table, is_text
from bateia.tables.inference.columns import (
    Column,
    quoted,
    require_mark,
    stored_numbers,
    written_column,
)
from bateia.tables.inference.numbers import OTHER_MARK, PlainNumbers, WrittenNumbers
from bateia.tables.options import Reading
from bateia.tables.part_notes import MismatchNote
from bateia.tables.preparing.features import NumericFeature, typical_size
from bateia.text import Message

# The two readings of `1.234` are 1,000 times apart, so this much beyond a range tells them apart.
_NEAR_THE_RANGE = 10
# A percentage is 100 times its fraction, and this is halfway between the two on a log scale.
_TOWARDS_PERCENT = 10
# Fewer cells than this can all be words by chance. A judgement.
TELLING_CELLS = 5
FLAGS = {"true": 1.0, "false": 0.0}


def read_numbers(
    features: dict[str, NumericFeature], table: Table, reading: Reading, fitted_mark: str | None
) -> dict[str, Column]:
    """The table's columns that `features` names, as numbers."""
    point_is_decimal = _point_is_decimal(table, reading, fitted_mark)
    columns, written = {}, {}
    for name in features:
        cells, stored = table.cells[name], table.numbers.get(name)
        if not is_text(cells.dtype):
            columns[name] = _typed_column(cells)
        elif point_is_decimal and stored is None and (plain := PlainNumbers.of(cells.cast(str))):
            columns[name] = stored_numbers(plain.values, must_be_number=True)
        else:
            written[name] = WrittenNumbers(cells.cast(str), _with_flags(cells.cast(str), stored))
    shown = {mark for found in written.values() for mark in found.evidence.shows}
    for name, found in written.items():
        text = table.cells[name].cast(str)
        require_mark(text, found.evidence, table, reading.decimal)
        readings = {
            mark: found.values(mark, reading.dash == "zero").cast(pl.Float64) for mark in OTHER_MARK
        }
        has_comma = _has_decimal_comma(text, readings, features[name], table, reading, fitted_mark)
        values = readings[","].zip_with(has_comma, readings["."])
        doubtful = (readings["."] != readings[","]).fill_null(False) & (reading.decimal is None)
        marks = set(found.evidence.shows) or shown
        notes = _check_doubtful(text, doubtful, has_comma, marks, table, fitted_mark)
        columns[name] = written_column(text, found, values, None, table, notes)
        if found.words >= TELLING_CELLS and not found.numbers and table.origin != "records":
            raise InputError(Message("predict.wrong_kind", column=name))
    return columns


def _typed_column(cells: pl.Series) -> Column:
    if not (cells.dtype.is_numeric() or cells.dtype in (pl.Duration, pl.Boolean, pl.Null)):
        raise InputError(Message("predict.wrong_kind", column=cells.name))
    return stored_numbers(cells, must_be_number=True)


def _with_flags(text: pl.Series, stored: pl.Series | None) -> pl.Series | None:
    """The stored numbers, with 1 and 0 for true and false, as a column of flags would give."""
    flags = text.str.to_lowercase().replace_strict(FLAGS, default=None, return_dtype=pl.Float64)
    if not flags.count():
        return stored
    return flags if stored is None else stored.fill_null(flags)


def _point_is_decimal(table: Table, reading: Reading, fitted_mark: str | None) -> bool:
    """Whether a lone point is surely a decimal point: something says so, and nothing denies it."""
    if reading.decimal:
        return reading.decimal == "."
    return {fitted_mark, _mark_of_separator(table)} - {None} == {"."}


def _mark_of_separator(table: Table) -> str | None:
    """The decimal mark that spreadsheets write together with the file's separator."""
    return {",": ".", ";": ","}.get(table.separator or "")


def _has_decimal_comma(
    text: pl.Series,
    readings: dict[str, pl.Series],
    feature: NumericFeature,
    table: Table,
    reading: Reading,
    fitted_mark: str | None,
) -> pl.Series:
    """Decide for each cell whether it is to be read with a decimal comma.

    A cell that can be read both ways takes the usual mark, unless only the other reading is like
    the fitted values.
    """
    point, comma = readings["."], readings[","]
    if reading.decimal:
        return pl.repeat(reading.decimal == ",", len(text), eager=True)
    of_file = _mark_of_separator(table)
    usual = "." if of_file == "." else fitted_mark or of_file or "."
    fits_point, fits_comma = _is_like(point, feature), _is_like(comma, feature)
    chosen = fits_comma | ~fits_point if usual == "," else fits_comma & ~fits_point
    if _point_is_decimal(table, reading, fitted_mark):
        chosen &= text.str.contains(",", literal=True)
    return (point.is_null() | (comma.is_not_null() & chosen)).fill_null(False)


def likely_sizes(feature: NumericFeature) -> tuple[float, float]:
    """The least and the greatest size of a value that is like the fitted ones."""
    smallest, largest = max(feature.low, -feature.high, 0), max(-feature.low, feature.high)
    return smallest / _NEAR_THE_RANGE, largest * _NEAR_THE_RANGE


def _is_like(values: pl.Series, feature: NumericFeature) -> pl.Series:
    """Whether each value is of about the fitted size, and whole if the fitted ones were."""
    near = values.abs().is_between(*likely_sizes(feature))
    return near & (values % 1 == 0) if feature.is_whole else near


def _check_doubtful(
    text: pl.Series,
    doubtful: pl.Series,
    has_comma: pl.Series,
    shown: set[str],
    table: Table,
    fitted_mark: str | None,
) -> list[Message]:
    """Notes on the marks that were assumed, or a refusal if the other cells contradict them.

    Records stand each for itself, so one cannot contradict another.
    """
    notes = []
    for mark, taken in ((".", doubtful & ~has_comma), (",", doubtful & has_comma)):
        if not taken.any() or shown == {mark}:
            continue
        cell = quoted(text, text.filter(taken)[0], table)
        if shown == {OTHER_MARK[mark]} and table.origin != "records":
            raise InputError(Message("columns.doubtful_decimal", column=text.name, cell=cell))
        if {fitted_mark, _mark_of_separator(table)} != {mark}:
            key = "columns.assumed_point" if mark == "." else "columns.assumed_comma"
            notes.append(Message(key, column=text.name, cell=cell))
    return notes


def check_percentages(column: Column, feature: NumericFeature, table: Table) -> list[Message]:
    """Refuse percentages where fractions were fitted, or the reverse. Records only get a note.

    `15%` is read as 15, while a workbook stores it as 0.15.
    """
    is_version_1 = feature.typical_size is None
    # Such a model does not say which columns had a % sign, so workbooks are taken to be at risk.
    was_percent = table.origin == "workbook" if is_version_1 else feature.is_percent
    values = column.values.cast(pl.Float64)
    if column.is_percent == was_percent or not len(values := values.filter(values != 0)):
        return []
    size, fitted = typical_size(values), feature.typical_size or _estimated_size(feature)
    if column.is_percent:
        is_off = size > _TOWARDS_PERCENT * fitted
        problem = MismatchNote("predict.percent_signs", column=column.name)
    else:
        is_off = _TOWARDS_PERCENT * size < fitted and 2 * (values % 1 != 0).sum() > len(values)
        problem = MismatchNote("predict.fractions", column=column.name, typical=fitted)
    # With so little known of an old fit, one side must also be as small as fractions are.
    if not is_off or (is_version_1 and min(size, fitted) >= 1):
        return []
    if table.origin != "records":
        raise InputError(problem)
    return [problem]


def _estimated_size(feature: NumericFeature) -> float:
    """Estimate the typical size from what a model of format version 1 holds."""
    largest = max(-feature.low, feature.high)
    return feature.scaling.log_unit or abs(feature.median) or largest / 2
