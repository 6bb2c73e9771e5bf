"""Tables in SPSS and Stata files, whose codes come with labels."""

import io
from typing import Any, cast

import polars as pl

from bateia.errors import InputError
from bateia.runtime.limits import Limits
from bateia.tables.grid import Table, require_cells
from bateia.tables.inference.numbers import whole_if_exact
from bateia.tables.reading.failures import PathError
from bateia.tables.reading.files import SPSS_START, FilePath, unreadable
from bateia.tables.spelling import spelled
from bateia.text import Message

Labels = dict[Any, str]


def read_labelled(path: FilePath, content: bytes, limits: Limits) -> Table:
    """Read an SPSS or Stata file, with labels in place of the codes of a fully labelled column."""
    program = "SPSS" if content.startswith(SPSS_START) else "Stata"
    cells, described = _parsed(path, content, program, limits)
    columns, worded, notes = [], [], []
    for column in cells:
        column, labels = _plain(column), _labels_of(column.name, described)
        if labels and set(column.drop_nulls().unique()) <= labels.keys():
            is_ordinal = described.variable_measure.get(column.name) == "ordinal"
            column = _in_words(column, labels, is_ordinal)
            worded.append(column.name)
        elif labels and column.dtype.is_numeric():
            notes += _undeclared_gaps(column, labels)
        columns.append(column)
    if worded:
        notes.insert(0, Message("reading.value_labels", columns=worded))
    facts = [Message("fact.labelled", program=program)]
    return Table(pl.DataFrame(columns), "labelled", facts=facts, notes=notes)


def _parsed(
    path: FilePath, content: bytes, program: str, limits: Limits
) -> tuple[pl.DataFrame, Any]:
    """The cells, in which user-missing codes are null, and the file's description of them."""
    try:
        import pyreadstat
    except ModuleNotFoundError:
        raise PathError(Message("reading.no_extra", path=str(path), format=program)) from None
    read: Any = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
    try:
        # The codes that are declared missing are listed only when they are asked to be kept.
        _, described = read(
            io.BytesIO(content), metadataonly=True, user_missing=True, output_format="dict"
        )
        width = described.number_columns
        if not width:
            raise InputError(Message("reading.no_columns"))
        require_cells(described.number_rows or 0, width, limits)
        # Some programs do not write the number of rows.
        most = limits.cells // width + 1
        cells, _ = read(io.BytesIO(content), row_limit=most, output_format="polars")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise unreadable(path, error) from None
    require_cells(len(cells), width, limits)
    return cells, described


def _plain(column: pl.Series) -> pl.Series:
    """SPSS stores every number as a float, and a blank text as an empty one."""
    if column.dtype.is_float():
        return whole_if_exact(column.fill_nan(None))
    return column.replace("", None) if column.dtype == pl.String else column


def _labels_of(name: str, described: Any) -> Labels:
    """A column's labels in the order of their codes, without those of the missing ones."""
    labels: Labels = described.variable_value_labels.get(name, {})
    if any(not isinstance(code, str) for code in labels):
        # Stata's missing codes, .a to .z, are letters among the numbers.
        labels = {code: label for code, label in labels.items() if not isinstance(code, str)}
    missing = described.missing_ranges.get(name, [])
    return {
        code: labels[code]
        for code in sorted(labels)
        if labels[code].strip() and not any(span["lo"] <= code <= span["hi"] for span in missing)
    }


def _in_words(column: pl.Series, labels: Labels, is_ordinal: bool) -> pl.Series:
    dtype = pl.Enum(list(dict.fromkeys(labels.values()))) if is_ordinal else pl.String()
    seen = {code: labels[code] for code in column.drop_nulls().unique()}
    return column.replace_strict(seen, default=None, return_dtype=pl.String).cast(dtype)


def _undeclared_gaps(column: pl.Series, labels: Labels) -> list[Message]:
    """A note on a labelled code far from the plain numbers, as 99 for "no answer" would be."""
    codes = [code for code in column.drop_nulls().unique().sort() if code in labels]
    plain = column.filter(~column.is_in(codes))
    low, high = cast(float, plain.min()), cast(float, plain.max())
    # The labelled end of a scale may lie a little beyond the answers that were given.
    reach = max(2, (high - low) / 10)
    return [
        Message(
            "reading.labelled_code",
            column=column.name,
            code=spelled(pl.Series([code]))[0],
            label=labels[code],
        )
        for code in codes
        if not low - reach <= code <= high + reach
    ][:1]
