"""Each group against the whole table, column by column.

Medians are in the user's units. Effects and shares of variance are on the scale that the fit used.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from bateia.explanation.inputs import ExplanationInput
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.forks import require_polars_threads
from bateia.tables.preparing.features import NumericFeature
from bateia.text import Message

_SCHEMA = {
    "cluster": pl.Int64,
    "feature": pl.String,
    "category": pl.String,
    "value": pl.Float64,
    "overall": pl.Float64,
    "effect": pl.Float64,
    "used": pl.Boolean,
    "is_date": pl.Boolean,
}
# Judgements of the shares of variance at which one column alone makes the groups.
_MOST_OF_IT = 0.5
_HARDLY_ANY = 0.1


class ProfileCell(NamedTuple):
    """A row of the profiles: a column, or one category of it, in one group."""

    cluster: int
    feature: str
    category: str | None
    value: float | None
    overall: float | None
    effect: float | None
    used: bool
    is_date: bool

    @property
    def strength(self) -> float:
        return abs(self.effect or 0)

    @property
    def is_typical(self) -> bool:
        """Whether it is true of the group: a number, or a majority that is larger than usual."""
        if self.effect is None or self.value is None:
            return False
        return self.category is None or (self.value >= 0.5 and self.effect > 0)


def telling_cells(profiles: pl.DataFrame, group: int) -> list[ProfileCell]:
    """Rank the used columns by how far the group stands out in them. Names and cards use this.

    A column of categories is told by the group's typical category, or else by its strongest. One
    that has the same shares as an earlier one is left out, as it most likely holds the same rows.
    """
    cells = map(ProfileCell._make, profiles.filter("used", cluster=group).iter_rows())
    best: dict[str, ProfileCell] = {}
    for cell in cells:
        rivals = best.get(cell.feature, cell), cell
        best[cell.feature] = max(rivals, key=lambda one: (one.is_typical, one.strength))
    distinct: dict[object, ProfileCell] = {}
    for cell in sorted(best.values(), key=lambda cell: -cell.strength):
        shares = cell.value, cell.overall
        distinct.setdefault(cell.feature if cell.category is None else shares, cell)
    return list(distinct.values())


def profile(inputs: ExplanationInput) -> tuple[pl.DataFrame, dict[str, float]]:
    """Give the profiles, and the share of each used column's variance that is between groups."""
    require_polars_threads()
    parts, explained, k = [], {}, inputs.k
    features = inputs.table.preparation.features
    numeric = {one.name: one for one in features if isinstance(one, NumericFeature)}
    for used, table in ((True, inputs.table.values), (False, inputs.table.left_out)):
        for column in table:
            labels = inputs.labels[column.is_not_null().to_numpy()]
            feature = numeric.get(column.name)
            if column.dtype.is_numeric():
                part, share = _numbers(column.drop_nulls(), feature, labels, k)
            else:
                part, share = _categories(column.drop_nulls(), labels, k)
            name = pl.lit(column.name)
            is_date = feature is not None and feature.is_date
            parts.append(part.with_columns(feature=name, used=used, is_date=is_date))
            if used:
                explained[column.name] = share
    table = pl.concat(parts, how="diagonal").match_to_schema(_SCHEMA, missing_columns="insert")
    return table.fill_nan(None).sort("cluster", maintain_order=True), explained


def lone_driver(explained: dict[str, float]) -> list[Message]:
    """Warn if the groups differ in one column and in nothing else."""
    first, *rest = sorted(explained, key=explained.__getitem__, reverse=True)
    if rest and explained[first] >= _MOST_OF_IT and explained[rest[0]] < _HARDLY_ANY:
        return [Message("explain.lone_driver", column=first)]
    return []


def _numbers(
    column: pl.Series, feature: NumericFeature | None, labels: Codes, k: int
) -> tuple[pl.DataFrame, float]:
    values = column.to_numpy()
    scaled = values if feature is None else feature.encode(column)[0]
    scores = scaled - scaled.mean()
    scores /= np.abs(scores).max() or 1  # keeps the squares finite
    scores /= scores.std() or 1
    sizes = np.bincount(labels + 1, minlength=k + 1)[1:]
    effects = _per(np.bincount(labels + 1, scores, k + 1)[1:], sizes)
    medians = pl.DataFrame({"cluster": labels, "value": values}).group_by("cluster").median()
    table = pl.DataFrame({"cluster": range(k), "effect": effects}).join(
        medians.cast({"cluster": pl.Int64}), on="cluster", how="left", maintain_order="left"
    )
    grouped = scores[labels >= 0]
    between = np.nansum(sizes * (effects - grouped.mean()) ** 2) if len(grouped) else 0
    share = between / (grouped.var() * len(grouped)) if between > 1e-20 else 0
    return table.with_columns(overall=pl.lit(column.median(), pl.Float64)), min(float(share), 1.0)


def _categories(column: pl.Series, labels: Codes, k: int) -> tuple[pl.DataFrame, float]:
    names = column.unique().sort()
    codes = column.cast(pl.Enum(names)).to_physical().to_numpy()
    cells = (labels.astype(np.int64) + 1) * len(names) + codes
    counts = np.bincount(cells, minlength=(k + 1) * len(names)).reshape(k + 1, -1)
    overall, counts = counts.sum(axis=0) / len(column), counts[1:]
    shares = _per(counts, counts.sum(axis=1, keepdims=True))
    table = pl.DataFrame(
        {
            "cluster": np.repeat(np.arange(k), len(names)),
            "category": pl.concat([names] * k),
            "value": shares.ravel(),
            "overall": np.tile(overall, k),
            "effect": _per(shares - overall, np.sqrt(overall * (1 - overall))).ravel(),
        }
    )
    pooled = counts.sum(axis=0) / max(counts.sum(), 1)
    total, within = np.sum(counts * (1 - pooled)), np.nansum(counts * (1 - shares))
    return table, max(0.0, float(1 - within / total)) if total else 0.0


def _per(amounts: np.ndarray, sizes: np.ndarray) -> Floats:
    return np.asarray(amounts / np.where(sizes > 0, sizes, np.nan))
