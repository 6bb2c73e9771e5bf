"""`NA` among categories: a blank as R writes it, or North America."""

from dataclasses import replace

import polars as pl

from bateia.tables.grid import Table
from bateia.tables.inference.columns import Column
from bateia.text import Count, Message

# What programs write for a missing value of any type. `None` and `X` are often real answers.
PLACEHOLDERS = ("NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "?")
# A judgement: a larger share of the rows is a group of its own, whatever it stands for.
_MOST_MISSING = 0.15


def with_gaps(table: Table, columns: list[Column]) -> list[Column]:
    """Blank a placeholder among categories, if the table's numbers use it for their own gaps.

    Beside other abbreviations, such as EU and APAC, it stays a category.
    """
    if not any(column.kind == "text" for column in columns):
        return columns
    used: set[str] = set()
    for column in columns:
        cells = table.cells[column.name]
        has_gaps = column.kind == "number" and column.values.null_count() > cells.null_count()
        if has_gaps and cells.dtype == pl.String:
            used.update(cells.filter(column.values.is_null()).unique())
    words = [word for word in PLACEHOLDERS if word in used]
    return [_blanked(one, words) if words and one.kind == "text" else one for one in columns]


def _blanked(column: Column, words: list[str]) -> Column:
    is_gap = column.values.is_in(words).fill_null(False)
    if not 0 < (count := int(is_gap.sum())) <= _MOST_MISSING * len(is_gap):
        return column
    values, word = column.values.set(is_gap, None), column.values.filter(is_gap)[0]
    if word == "NA" and values.head(1000).str.contains(r"^[A-Z]{2,5}$").any():
        return column
    note = Message("columns.placeholder", column=column.name, word=word, cells=Count(count))
    return replace(column, values=values, notes=[*column.notes, note])
