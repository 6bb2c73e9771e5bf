"""Rows that add up other rows, wherever they stand."""

import numpy as np
import polars as pl

from bateia.tables.grid import Table
from bateia.tables.inference.columns import Column
from bateia.text import Count, Message

_LABEL = r"(?i)^\s*(grand |sub-?)?tota(l|is)\b|\stotal\s*$"
# Judgements: more labels than this are data, and a label stands in one of the first columns.
_MOST_LABELLED = 1000
LABEL_COLUMNS = 3


def may_hold_totals(table: Table) -> bool:
    """Whether a file has a row that is labelled as a total in one of its first columns."""
    first = table.cells.get_columns()[:LABEL_COLUMNS]
    return table.is_file and any(len(_labelled_rows(cells)) for cells in first)


def _labelled_rows(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String:
        return pl.Series(dtype=pl.UInt32)
    # Polars would take some names for patterns.
    return cells.alias("").str.contains(_LABEL).arg_true()[: _MOST_LABELLED + 1]


def without_totals(table: Table, columns: list[Column]) -> Table:
    """Drop a row that is labelled a total *and* is one: a firm may be called Total Express."""
    numbers = [column.values for column in columns if column.kind == "number"]
    labelled = {
        int(row)
        for column in columns[:LABEL_COLUMNS]
        if column.kind in ("text", "code", "date") or column.has_words
        for row in _labelled_rows(table.cells[column.name])
    }
    if not table.is_file or not numbers or not 0 < len(labelled) <= _MOST_LABELLED:
        return table
    values = pl.DataFrame(numbers).cast(pl.Float64).fill_null(0).to_numpy(writable=True)
    rows = sorted(labelled)
    claimed = values[rows]
    values[rows] = 0
    running = np.cumsum(values, axis=0)
    since_last = np.diff(running[rows], axis=0, prepend=0)
    summed = np.diff(rows, prepend=-1) > 2
    is_total = _agree(claimed, running[-1]) | (_agree(claimed, since_last) & summed)
    if not is_total.any():
        return table
    totals = np.array(rows)[is_total]
    keep = ~np.isin(np.arange(len(values)), totals)
    note = Message("reading.totals", rows=Count(len(totals)), place=table.place(int(totals[0])))
    return table.take(np.flatnonzero(keep)).with_notes([note])


def _agree(claimed: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Whether each claimed total matches the sums in at least half of the columns that it fills.

    Rates and ids do not add up.
    """
    filled = claimed != 0
    close = (np.isclose(claimed, sums, rtol=1e-3, atol=0) & filled).sum(axis=1)
    return np.asarray((close > 0) & (2 * close >= filled.sum(axis=1)))
