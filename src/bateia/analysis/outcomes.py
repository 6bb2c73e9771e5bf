"""Each group's rate or mean of an outcome, with its 95% interval, and its part of a value."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.tables.inference.outcomes import OutcomeColumns, Reported

_UPPER = 0.975
_SCHEMA = {
    "cluster": pl.Int64,
    "column": pl.String,
    "category": pl.String,
    **dict.fromkeys(("value", "low", "high", "overall", "total", "share"), pl.Float64),
    "rows": pl.Int64,
}


def outcome_table(columns: OutcomeColumns, labels: Codes, k: int) -> pl.DataFrame:
    """Tabulate every reported column. Rows in no group count only in `overall` and the shares."""
    parts = [
        pl.DataFrame({"cluster": range(k), "column": reported.values.name, **figures})
        for reported in columns.reported
        for figures in _figures(reported, labels, k, columns.weights)
    ]
    table = pl.concat(parts, how="diagonal_relaxed")
    return table.match_to_schema(_SCHEMA, missing_columns="insert").fill_nan(None)


def separation(columns: OutcomeColumns, positions: Ints, labels: Codes) -> float | None:
    """The share of the first reported column's variance that lies between groups of these rows."""
    first = columns.reported[0]
    values = first.values.gather(positions)
    weights = np.ones(len(labels)) if columns.weights is None else columns.weights[positions]
    is_known = values.is_not_null().to_numpy() & (labels >= 0) & (weights > 0)
    if not is_known.any():
        return None
    rows = _KnownRows(labels[is_known], int(labels.max()) + 1, weights[is_known])
    between = total = 0.0
    for _, numbers in _as_numbers(values.filter(is_known), first.categories):
        if np.ptp(numbers):
            gaps = numbers - rows.overall(numbers)
            between += np.nansum(rows.sums(gaps) * rows.means(gaps))
            total += rows.sums(gaps**2).sum()
    return min(float(between / total), 1.0) if total else None


def wilson_interval(rates: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """Give Wilson's (1927) interval, which holds also for small groups and rates near 0 or 1."""
    from scipy.special import ndtri  # slow to import, and most fits have no outcome

    pull = ndtri(_UPPER) ** 2 / sizes
    middle = (rates + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * rates * (1 - rates) + pull**2 / 4) / (1 + pull)
    return np.clip(middle - margin, 0, rates), np.clip(middle + margin, rates, 1)


class _KnownRows:
    """The groups and weights of the rows that have a value."""

    def __init__(self, labels: Codes, k: int, weights: Floats) -> None:
        self._bins, self._k, self._weights = labels + 1, k, weights
        self.counts = np.bincount(self._bins, minlength=k + 1)[1:]
        sizes = self.sums(1.0)
        self._sizes = np.where(sizes > 0, sizes, np.nan)
        # Kish's effective size: how many rows of equal weight would tell as much.
        self.effective_sizes = self._sizes / self.means(weights)

    def sums(self, values: Floats | float) -> Floats:
        return np.bincount(self._bins, values * self._weights, self._k + 1)[1:].astype(float)

    def means(self, values: Floats) -> Floats:
        return self.sums(values) / self._sizes

    def overall(self, values: Floats) -> float:
        weight = self._weights.sum()
        return float(values @ self._weights / weight) if weight else np.nan

    def mean_interval(self, values: Floats) -> tuple[Floats, Floats]:
        """Give Student's interval, or NaN for a group of one row."""
        from scipy.special import stdtrit

        means = self.means(values)
        gaps = values - np.r_[0, np.nan_to_num(means)][self._bins]
        freedom = np.where(self.effective_sizes > 1.1, self.effective_sizes - 1, np.nan)
        margin = stdtrit(freedom, _UPPER) * np.sqrt(self.means(gaps**2) / freedom)
        return means - margin, means + margin

    def parts(self, values: Floats) -> dict[str, Floats]:
        """Give each group's total, and its share unless a total below zero would make it absurd."""
        totals = np.bincount(self._bins, values * self._weights, self._k + 1).astype(float)
        has_shares = totals.min() >= 0 and totals.sum() > 0
        return {"total": totals[1:], "share": totals[1:] / (totals.sum() if has_shares else np.nan)}


def _figures(
    reported: Reported, labels: Codes, k: int, weights: Floats | None
) -> Iterator[dict[str, object]]:
    """Give the table's columns for a mean, or for each category that is counted."""
    is_known = reported.values.is_not_null().to_numpy()
    own_weights = np.ones(is_known.sum()) if weights is None else weights[is_known]
    rows = _KnownRows(labels[is_known], k, own_weights)
    for category, numbers in _as_numbers(reported.values.drop_nulls(), reported.categories):
        means = rows.means(numbers)
        if category is None:
            low, high = rows.mean_interval(numbers)
        else:
            low, high = wilson_interval(means, rows.effective_sizes)
        yield {
            "category": pl.Series([category] * k, dtype=pl.String),
            "value": means,
            "low": low,
            "high": high,
            "overall": rows.overall(numbers),
            **(rows.parts(numbers) if reported.is_summed else {}),
            "rows": rows.counts,
        }


def _as_numbers(
    values: pl.Series, categories: list[str] | None
) -> Iterator[tuple[str | None, Floats]]:
    if categories is None:
        yield None, values.to_numpy()
    for category in categories or ():
        yield category, (values == category).cast(pl.Float64).to_numpy()
