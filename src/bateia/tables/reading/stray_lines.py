"""Lines among a table's rows that hold no data: units, section titles and remarks."""

import numpy as np
import polars as pl

from bateia.runtime.arrays import Ints
from bateia.tables.grid import Grid, Row, excerpt
from bateia.tables.reading.table_bounds import Body, names_units
from bateia.text import Count, Location, Message

# Judgements: a remark fills no more cells than this, and more lines than that are the data itself.
_CELLS_IN_A_REMARK = 2
_MOST_STRAYS = 1000


def without_units(rows: Grid, names: Row, body: Body, notes: list[Message]) -> Grid:
    """Drop the row under the header, if it gives the columns' units."""
    if len(rows) < 2 or not names_units(first := rows[:1].rows()[0], names, body):
        return rows
    notes.append(Message("reading.units", line=int(rows.lines[0]), units=excerpt(first)))
    return rows[1:]


def without_strays(rows: Grid, body: Body, notes: list[Message]) -> Grid:
    """Drop the lines that hold only a text which does not belong in its column.

    A row that has its label and no values stays: it is a case of which nothing is known.
    """
    if not body.valued or body.usual < 2:
        return rows
    sparse = _sparse_rows(rows.cells)
    if not 0 < len(sparse) <= min(_MOST_STRAYS, len(rows) / 2):
        return rows
    texts = Grid(rows.cells[sparse], rows.lines[sparse]).rows()
    strays = {int(at): row for at, row in zip(sparse, texts, strict=True) if _is_stray(row, body)}
    strays |= _unknown_labels(rows, sparse, texts, body)
    if not strays:
        return rows
    first = min(strays)
    place = Location("common.line", line=int(rows.lines[first]))
    cell = Location("common.cell", value=excerpt(strays[first]), place=place)
    notes.append(Message("reading.strays", lines=Count(len(strays)), first=cell))
    return rows.without(np.array(list(strays)))


def _sparse_rows(cells: pl.DataFrame) -> Ints:
    """The rows that leave a cell empty and fill very few."""
    blanks = cells.null_count().row(0)
    if not any(blanks) or blanks.count(0) > _CELLS_IN_A_REMARK:
        return np.zeros(0, np.int64)
    filled = cells.select(pl.sum_horizontal(pl.all().is_not_null())).to_series()
    return (filled <= min(_CELLS_IN_A_REMARK, cells.width - 1)).arg_true().to_numpy()


def _is_stray(row: Row, body: Body) -> bool:
    return any(row) and not body.values(row) and body.is_remark(row)


def _unknown_labels(rows: Grid, sparse: Ints, texts: list[Row], body: Body) -> dict[int, Row]:
    """The rows whose only cell opens a column of categories, and is none of them."""
    lone = {int(at): row for at, row in zip(sparse, texts, strict=True) if not any(row[1:])}
    if not lone or 0 in body.valued or 2 * len(set(body.columns[0])) > len(body.columns[0]):
        return {}
    labels = rows.without(np.array(list(lone))).cells[:, 0].drop_nulls().unique()
    known = set(labels.str.strip_chars().str.to_lowercase())
    return {at: row for at, row in lone.items() if row[0].lower() not in known}
