"""Facts about one column, and warnings about a table, for the look before modelling."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from bateia.tables.inference.roles import Role
from bateia.tables.surveys.order import AnswerOrder
from bateia.tables.surveys.tick_boxes import TickBoxes
from bateia.text import Message

_BINS = 10
# Tukey's fence for values that are "far out".
_FAR_OUT_IN_IQRS = 3
# Judgements: the correlation that is worth a warning, and sizes that keep `inspect` quick.
_NEAR_DUPLICATE = 0.95
_CORRELATED_ROWS = 20_000
_CORRELATED_COLUMNS = 500


@dataclass(frozen=True)
class ColumnSummary:
    """Holds what `inspect` shows of one column."""

    column: str
    role: str
    reason: Message
    missing: int
    low: float | None
    high: float | None
    histogram: list[int]
    """Counts in equal bins from `low` to `high`, or of the commonest categories."""
    commonest: list[str]
    """The commonest categories or options, or ordered answers from the lowest."""


def summarise(role: Role) -> ColumnSummary:
    """Sum up a column: its role, its blanks, and its range or commonest categories."""
    present = role.values.drop_nulls()
    low = high = None
    histogram: list[int] = []
    commonest: list[str] = []
    if isinstance(role.answers, AnswerOrder):
        commonest = list(role.answers.words)
        histogram = [int((present == step).sum()) for step in role.answers.held]
    elif isinstance(role.answers, TickBoxes):
        ticks, rows = role.answers.table(present)
        commonest = list(role.answers.options[:_BINS])
        histogram = (np.bincount(rows) @ ticks)[:_BINS].astype(int).tolist()
    elif present.dtype.is_numeric() and len(present):
        values = present.cast(pl.Float64).to_numpy()
        low, high = float(values.min()), float(values.max())
        if role.role == "numeric":
            # Few whole values get a bin each, or the bars would show gaps that are not there.
            bins = int(high - low) + 1 if high - low < _BINS and (values % 1 == 0).all() else _BINS
            # Halved, so that the widest range of floats does not overflow.
            shares = (values / 2 - low / 2) / (high / 2 - low / 2)
            histogram = np.histogram(shares, bins)[0].tolist()
    elif role.role == "category":
        counts = (
            present.rename("value")
            .value_counts()
            .sort("count", "value", descending=[True, False])
            .head(_BINS)
        )
        histogram, commonest = counts["count"].to_list(), counts["value"].to_list()
    return ColumnSummary(
        role.name, role.role, role.reason, role.values.null_count(), low, high, histogram, commonest
    )


def warnings(roles: list[Role]) -> list[Message]:
    """Warn of numeric columns that have outliers or nearly repeat each other."""
    numeric = [role.values.rename(role.name) for role in roles if role.role == "numeric"]
    outliers = [
        Message("common.counted", name=values.name, count=count)
        for values in numeric
        if (count := _far_out(values))
    ]
    found = (
        [Message("inspect.outliers", columns=outliers, iqrs=_FAR_OUT_IN_IQRS)] if outliers else []
    )
    return found + _near_duplicates(numeric)


def _far_out(column: pl.Series) -> int:
    values = column.drop_nulls().to_numpy()
    low, high = np.percentile(values, (25, 75))
    if low == high:
        low, high = np.percentile(values, (1, 99))
    reach = _FAR_OUT_IN_IQRS * (high - low)
    return int(((values < low - reach) | (values > high + reach)).sum())


def _near_duplicates(numeric: list[pl.Series]) -> list[Message]:
    """Name the columns that go together by rank correlation, which one outlier cannot fake."""
    if len(numeric) < 2 or len(numeric[0]) < 10:
        return []
    notes = []
    table = pl.DataFrame(numeric[:_CORRELATED_COLUMNS])
    if len(table) > _CORRELATED_ROWS or len(numeric) > _CORRELATED_COLUMNS:
        table = table.sample(min(len(table), _CORRELATED_ROWS), seed=0)
        notes.append(Message("inspect.sampled", rows=len(table), columns=table.width))
    ranks = np.column_stack(
        [column.rank().cast(pl.Float64).fill_null(strategy="mean").to_numpy() for column in table]
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        close = np.triu(np.abs(np.corrcoef(ranks.T)) >= _NEAR_DUPLICATE, 1)
    told: set[int] = set()
    for first in range(table.width):
        if first not in told and (
            twins := [int(at) for at in np.flatnonzero(close[first]) if at not in told]
        ):
            told.update(twins)
            names = [table.columns[at] for at in (first, *twins)]
            notes.append(
                Message("inspect.near_duplicates", columns=names, correlation=_NEAR_DUPLICATE)
            )
    return notes
