"""`bateia.read`, and the input rows again for writing beside their groups."""

from itertools import chain, count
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
    numbers = {one.name: one.values for one in loaded.columns if one.kind == "number"}
    return with_answers(
        loaded.table.cells, {} if as_text else numbers, {"cluster": pl.Series(labels)}
    )


def with_answers(
    cells: pl.DataFrame, numbers: dict[str, pl.Series], answers: dict[str, pl.Series]
) -> pl.DataFrame:
    """Cells stay as typed, unless they plainly spell their `numbers`. No column is overwritten."""
    table = cells.to_dict()
    table |= {
        name: read for name, read in numbers.items() if name in table and _spells(table[name], read)
    }
    for name, column in answers.items():
        names = chain([name], (f"{name}_{number}" for number in count(2)))
        table[next(free for free in names if free not in table)] = column
    return pl.DataFrame(table)


def _was_converted(column: Column, cells: pl.Series) -> bool:
    return column.kind == "number" and cells.dtype == pl.String and not column.has_words


def _spells(cells: pl.Series, numbers: pl.Series) -> bool:
    if cells.dtype != pl.String or not numbers.dtype.is_numeric():
        return False
    plain = cells.cast(numbers.dtype, strict=False)
    return (
        plain.null_count() == cells.null_count()
        and plain.equals(numbers)
        and not cells.str.contains(r"^(\+|0[0-9])").any()
    )
