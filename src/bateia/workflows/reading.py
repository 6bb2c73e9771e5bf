"""`bateia.read`: the table in a file, with its numbers typed."""

from typing import Unpack

import polars as pl

from bateia.runtime.keywords import checked_keywords
from bateia.runtime.limits import Limits
from bateia.tables.inference.columns import Column
from bateia.tables.inference.loading import load
from bateia.tables.options import Reading, ReadOptions
from bateia.tables.reading.files import FilePath


@checked_keywords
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


def _was_converted(column: Column, cells: pl.Series) -> bool:
    return column.kind == "number" and cells.dtype == pl.String and not column.has_words
