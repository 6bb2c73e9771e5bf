"""`bateia.read`, and the input rows again for writing beside their groups."""

from typing import Unpack

import polars as pl

from bateia.runtime.arrays import Ints
from bateia.runtime.limits import Limits
from bateia.tables.columns import Column
from bateia.tables.files import FilePath
from bateia.tables.loading import load
from bateia.tables.options import Reading, ReadOptions


def read(
    path: FilePath, *, limits: Limits | None = None, **reading: Unpack[ReadOptions]
) -> pl.DataFrame:
    """The table in a CSV, Excel or Parquet file, without titles, totals or footnotes.

    Numbers come back as numbers, however they were written. Everything else stays as typed,
    and so does a column of numbers with stray words, so that no word is lost unseen.
    `bateia inspect FILE` shows what was assumed and left out.

    Args:
        separator: The character between fields, or "tab" or "space".
        decimal: "." or ",".
        encoding: Any encoding that Python knows.
        sheet: A workbook's sheet, by name or by position from 1.
        header_row: The header's line in the file, from 1, or "none".
        dash: What a lone "-" among numbers means: "missing" or "zero".
    """
    loaded = load(path, Reading(**reading), limits or Limits())
    cells = loaded.table.cells
    return pl.DataFrame(
        {
            column.name: column.values
            if _was_converted(column, cells[column.name])
            else cells[column.name]
            for column in loaded.columns
        }
    )


def rows_with_groups(
    path: FilePath, labels: Ints, as_text: bool, limits: Limits, **reading: Unpack[ReadOptions]
) -> pl.DataFrame:
    """The input rows as typed, plus a `cluster` column.

    Unless `as_text`, a column of plain numbers becomes numbers, for formats that have types.
    """
    loaded = load(path, Reading(**reading), limits)
    cells = loaded.table.cells
    typed = (
        {}
        if as_text
        else {
            column.name: column.values
            for column in loaded.columns
            if _is_plain(column, cells[column.name])
        }
    )
    names = ("cluster", *(f"cluster_{number}" for number in range(2, cells.width + 2)))
    free = next(name for name in names if name not in cells.columns)
    return pl.DataFrame({**cells.to_dict(), **typed, free: labels})


def _was_converted(column: Column, cells: pl.Series) -> bool:
    return column.kind == "number" and cells.dtype == pl.String and not column.has_words


def _is_plain(column: Column, cells: pl.Series) -> bool:
    if not _was_converted(column, cells):
        return False
    plain = cells.cast(column.values.dtype, strict=False)
    return (
        plain.null_count() == cells.null_count()
        and plain.equals(column.values)
        and not cells.str.starts_with("+").any()
    )
