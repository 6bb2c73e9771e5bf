"""`bateia.read`: the table in a file, with its numbers typed."""

from typing import Unpack

import polars as pl

from bateia.results.speaking import takes_lang
from bateia.runtime.keywords import checked_keywords
from bateia.runtime.limits import Limits
from bateia.tables.inference.columns import Column
from bateia.tables.inference.loading import load
from bateia.tables.options import Reading, ReadOptions
from bateia.tables.reading.files import FilePath


@takes_lang
@checked_keywords
def read(
    path: FilePath,
    *,
    limits: Limits | None = None,
    lang: str | None = None,
    **reading: Unpack[ReadOptions],
) -> pl.DataFrame:
    """Read the table in a CSV, Excel or Parquet file, without titles, totals or footnotes.

    Numbers come back as numbers, however they were written. Everything else stays as typed,
    and so does a column of numbers with stray words, so that no word is lost unseen.
    `bateia inspect FILE` shows what was assumed and left out.

    Args:
        path: The file, or an open one. Its format is told from its content.
        limits: The sizes past which the file is refused.
        lang: The language of errors: "en" or "pt". By default,
            that of the environment variable `BATEIA_LANG`, or else English.
        **reading: How to read it. What is not given is worked out from the file.

            - `separator`: The character between fields, or "tab" or "space".
            - `decimal`: The decimal mark, "." or ",".
            - `encoding`: Any text encoding that Python knows, such as "latin-1".
            - `sheet`: A workbook's sheet, by name or by position from 1.
            - `header_row`: The header's line in the file, from 1, or "none".
            - `dash`: What a lone "-" among numbers means: "missing", the default, or "zero".

    Returns:
        A Polars table, with the file's column names, or column_1, column_2 and so on.

    Raises:
        InputError: If the file is missing, holds no table, or needs an option to be read rightly.
        LimitError: If it has more bytes, columns or cells than `limits` allows.

    Examples:
        >>> import io
        >>> text = "Sales in 2024\\nshop;revenue\\nNatal;1.234,50\\nRecife;980,00\\n"
        >>> bateia.read(io.StringIO(text)).rows()
        [('Natal', 1234.5), ('Recife', 980.0)]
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
