"""Rows that add up other rows, wherever they stand."""

from typing import cast

import numpy as np
import polars as pl

from bateia.runtime.arrays import Ints
from bateia.tables.grid import Table, excerpt, has_text_form, is_text
from bateia.tables.inference.columns import Column
from bateia.tables.inference.sums import summing_rows
from bateia.tables.names import sounds_like_id
from bateia.text import Count, Message

_LABEL = r"(?i)^\s*(grand |sub-?)?tota(l|is)\b|\stotal\s*$"
# Any but the e of 1e3.
_LETTER = r"[A-DF-Za-df-z]|[^ -~]"
# Judgements: more labels than this are data, and a label stands in one of the first columns.
_MOST_LABELLED = 1000
LABEL_COLUMNS = 3
# Judgements that keep the search for sums quick, and the sums finite.
_SEARCHED_WHOLE = 20_000
_LOOK_FIRST = 5000
_MOST_COLUMNS = 40
_LARGEST = 1e100


def may_hold_totals(table: Table) -> bool:
    """Whether a file has a row that is labelled as a total, or is short and labels its rows."""
    first = table.cells.get_columns()[:LABEL_COLUMNS]
    is_short = len(table.cells) <= _SEARCHED_WHOLE and bool(_label_columns(table))
    return table.is_file and (is_short or any(len(_labelled_rows(cells)) for cells in first))


def without_totals(table: Table, columns: list[Column]) -> Table:
    """Drop a file's totals and subtotals. A table in memory keeps all its rows."""
    numbers = [column.values for column in columns if column.kind == "number"]
    if not table.is_file or table.is_without_totals or not numbers:
        return table
    amounts = [
        one.values for one in columns if one.kind == "number" and not sounds_like_id(one.name)
    ]
    if len(totals := _labelled_totals(table, columns, numbers)):
        note = Message("reading.totals", rows=Count(len(totals)), place=table.place(int(totals[0])))
        kept = np.delete(np.arange(len(table.cells)), totals)
        table, amounts = table.take(kept).with_notes([note]), [one[kept] for one in amounts]
    labels = _label_columns(table)
    if not (labels and amounts and len(totals := _sums(table, amounts[:_MOST_COLUMNS]))):
        return table
    named = [_named(table, labels, row) for row in totals.tolist()]
    note = Message("reading.sums", rows=Count(len(totals)), labels=named)
    return table.take(np.delete(np.arange(len(table.cells)), totals)).with_notes([note])


def _label_columns(table: Table) -> list[pl.Series]:
    """Those of the first columns that hold words. Without one, no reader could tell a total."""
    first = table.cells.get_columns()[:LABEL_COLUMNS]
    return [
        cells
        for cells in first
        if is_text(cells.dtype)
        and cells.head(100).alias("").cast(pl.String).str.contains(_LETTER).any()
    ]


def _named(table: Table, labels: list[pl.Series], row: int) -> Message:
    label, place = excerpt([cells[row] or "" for cells in labels]), table.place(row)
    return Message("common.because", name=label, reason=place) if label else place


def _sums(table: Table, amounts: list[pl.Series]) -> Ints:
    """The rows that are sums, whatever their label. A long table must show one cheaply first."""
    rows = len(table.cells)

    def among_first(count: int) -> Ints:
        values = np.column_stack([one.head(count).cast(pl.Float64).to_numpy() for one in amounts])
        values[~(np.abs(values) < _LARGEST)] = 0
        return summing_rows(values, _groupings(table.cells.head(count)))

    if rows < 3 or (
        rows > _SEARCHED_WHOLE
        and not any(map(_has_a_half, amounts))
        and not len(among_first(_LOOK_FIRST))
    ):
        return np.zeros(0, np.int64)
    return among_first(rows)


def _has_a_half(values: pl.Series) -> bool:
    """Whether one value makes half of the sum, as a grand total does."""
    largest, total = float(cast(float, values.max() or 0)), float(values.sum())
    return 0 < largest < _LARGEST and abs(2 * largest - total) <= total / 100


def _groupings(cells: pl.DataFrame) -> list[Ints]:
    """Number the values of each of the first columns in which they recur."""
    first = [
        one.alias("") for one in cells.get_columns()[:LABEL_COLUMNS] if has_text_form(one.dtype)
    ]
    recurring = (one.cast(pl.String) for one in first if 1 < one.n_unique() <= len(one) / 3)
    return [one.rank("dense").fill_null(0).to_numpy().astype(np.int64) for one in recurring]


def _labelled_rows(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String:
        return pl.Series(dtype=pl.UInt32)
    # Polars would take some names for patterns.
    return cells.alias("").str.contains(_LABEL).arg_true()[: _MOST_LABELLED + 1]


def _labelled_totals(table: Table, columns: list[Column], numbers: list[pl.Series]) -> Ints:
    """The rows that are labelled a total *and* are one: a firm may be called Total Express."""
    labelled = {
        int(row)
        for column in columns[:LABEL_COLUMNS]
        if column.kind in ("text", "code", "date") or column.has_words
        for row in _labelled_rows(table.cells[column.name])
    }
    if not 0 < len(labelled) <= _MOST_LABELLED:
        return np.zeros(0, np.int64)
    values = pl.DataFrame(numbers).cast(pl.Float64).fill_null(0).to_numpy(writable=True)
    rows = sorted(labelled)
    claimed = values[rows]
    values[rows] = 0
    running = np.cumsum(values, axis=0)
    since_last = np.diff(running[rows], axis=0, prepend=0)
    summed = np.diff(rows, prepend=-1) > 2
    is_total = _agree(claimed, running[-1]) | (_agree(claimed, since_last) & summed)
    return np.asarray(np.array(rows)[is_total])


def _agree(claimed: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Whether each claimed total matches the sums in at least half of the columns that it fills.

    Rates and ids do not add up.
    """
    filled = claimed != 0
    close = (np.isclose(claimed, sums, rtol=1e-3, atol=0) & filled).sum(axis=1)
    return np.asarray((close > 0) & (2 * close >= filled.sum(axis=1)))
