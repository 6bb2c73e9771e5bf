"""Each group against the whole table, column by column.

Medians are in the user's units. Effects and shares of variance are on the scale that the fit used.
"""

from itertools import starmap
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from bateia.explanation.inputs import ExplanationInput
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.forks import require_polars_threads
from bateia.tables.preparing.features import NumericFeature
from bateia.tables.surveys.order import AnswerOrder
from bateia.tables.surveys.raters import ratings_among
from bateia.tables.surveys.row_weights import weighted_median
from bateia.tables.surveys.tick_boxes import TickBoxes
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
    "answer": pl.String,
    "overall_answer": pl.String,
    "is_option": pl.Boolean,
}
# Judgements of the shares of variance at which one column alone makes the groups.
_MOST_OF_IT = 0.5
_HARDLY_ANY = 0.1
# Judgements. The groups differ mostly in the ratings, they hold some of the ratings' variance, and
# nearly all of that is in their general level.
_MOSTLY_RATINGS = 2 / 3
_RATINGS_DIFFER = 0.15
_ALIKE_IN_ALL = 0.8
_FEWEST_RATINGS = 4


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
    answer: str | None = None
    """For ordered answers, `value` in their own words. Format version 1 lacks the last fields."""
    overall_answer: str | None = None
    is_option: bool = False
    """Whether `category` is a tick box, of which a row may have several."""

    @property
    def strength(self) -> float:
        return abs(self.effect or 0)

    @property
    def is_typical(self) -> bool:
        """Whether it is true of the group: a number, or a majority that is larger than usual."""
        if self.effect is None or self.value is None:
            return False
        if self.is_option and self.value < 0.5 <= (self.overall or 0):
            return True  # unlike most rows, the group does not tick it
        return self.category is None or (self.value >= 0.5 and self.effect > 0)


def telling_cells(profiles: pl.DataFrame, group: int) -> list[ProfileCell]:
    """Rank the used columns by how far the group stands out in them. Names and cards use this.

    A column of categories is told by the group's typical category, or else by its strongest. One
    that has the same shares as an earlier one is left out, as it most likely holds the same rows.
    """
    cells = starmap(ProfileCell, profiles.filter("used", cluster=group).iter_rows())
    best: dict[str, ProfileCell] = {}
    for cell in cells:
        rivals = best.get(cell.feature, cell), cell
        best[cell.feature] = max(rivals, key=lambda one: (one.is_typical, one.strength))
    distinct: dict[object, ProfileCell] = {}
    for cell in sorted(best.values(), key=lambda cell: -cell.strength):
        shares = cell.value, cell.overall
        distinct.setdefault(cell.feature if cell.category is None else shares, cell)
    return list(distinct.values())


def profile(
    inputs: ExplanationInput, weights: Floats | None = None
) -> tuple[pl.DataFrame, dict[str, float]]:
    """Give the profiles, and the share of each used column's variance that is between groups."""
    require_polars_threads()
    parts, explained, prepared = [], {}, inputs.table
    features = prepared.preparation.features
    numeric = {one.name: one for one in features if isinstance(one, NumericFeature)}
    as_fitted = prepared.preparation.centered(prepared.values)
    for used, table in ((True, prepared.values), (False, prepared.left_out)):
        for column in table:
            is_present, present = column.is_not_null().to_numpy(), column.drop_nulls()
            own_weights = None if weights is None else weights[is_present]
            rows = _GroupedRows(inputs.labels[is_present], inputs.k, own_weights)
            feature, answers = numeric.get(column.name), prepared.answers.get(column.name)
            if isinstance(answers, TickBoxes):
                part, share = _options(present, answers, rows)
            elif column.dtype.is_numeric():
                scaled = present.to_numpy()
                if feature:
                    scaled = feature.encode(as_fitted[column.name].filter(is_present))[0]
                part, share = _numbers(present, scaled, rows)
            else:
                part, share = _categories(present, rows)
            if isinstance(answers, AnswerOrder):
                words = map(answers.in_words, part.select(answer="value", overall_answer="overall"))
                part = part.with_columns(words)
            part = part.with_columns(
                feature=pl.lit(column.name),
                used=used,
                is_date=feature is not None and feature.is_date,
                is_option=isinstance(answers, TickBoxes),
            )
            parts.append(part)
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


def only_raters(
    inputs: ExplanationInput, profiles: pl.DataFrame, explained: dict[str, float], sizes: list[int]
) -> list[Message]:
    """Suggest `center_rows` if each group is high, or low, in all the ratings alike."""
    table = inputs.table
    ratings = ratings_among({one.name: (one, table.answers.get(one.name)) for one in table.values})
    if table.preparation.centering or len(ratings) < _FEWEST_RATINGS:
        return []
    if sum(explained[name] for name in ratings) < _MOSTLY_RATINGS * sum(explained.values()):
        return []
    of_ratings = profiles.filter(pl.col("feature").is_in(ratings))
    effects = of_ratings["effect"].fill_null(0).to_numpy().reshape(len(sizes), -1)
    between = sizes @ np.square(effects).mean(axis=1)
    of_level = sizes @ np.square(effects.mean(axis=1))
    if between < _RATINGS_DIFFER * sum(sizes) or of_level < _ALIKE_IN_ALL * between:
        return []
    return [Message("survey.only_raters", count=len(ratings))]


class _GroupedRows(NamedTuple):
    """The groups and any weights of the rows that have a value in some column."""

    labels: Codes
    k: int
    weights: Floats | None

    def sums(self, values: Floats | None = None) -> np.ndarray:
        """Add up the values, or the rows themselves: those in no group, and then each group's."""
        if self.weights is not None:
            values = self.weights if values is None else values * self.weights
        return np.bincount(self.labels + 1, values, self.k + 1)

    def mean(self, values: Floats) -> float:
        if self.weights is None:
            return float(values.mean())
        return float(_per(values @ self.weights, self.weights.sum()))

    def medians(self, column: pl.Series) -> tuple[pl.Series, Any]:
        """Give each group's median, and that of all the rows."""
        if self.weights is None:
            found = pl.DataFrame({"group": self.labels, "value": column}).group_by("group").median()
            by_group = dict(found.iter_rows())
            in_order = [by_group.get(group) for group in range(self.k)]
            return pl.Series(in_order, dtype=pl.Float64), column.median()
        values, members = column.to_numpy(), (self.labels == group for group in range(self.k))
        medians = [weighted_median(values[own], self.weights[own]) for own in members]
        return pl.Series(medians), weighted_median(values, self.weights)


def _numbers(column: pl.Series, scaled: Floats, rows: _GroupedRows) -> tuple[pl.DataFrame, float]:
    scores = scaled - rows.mean(scaled)
    scores /= np.abs(scores).max() or 1  # keeps the squares finite
    scores /= np.sqrt(rows.mean(np.square(scores))) or 1
    sizes = rows.sums()[1:]
    effects = _per(rows.sums(scores)[1:], sizes)
    medians, overall = rows.medians(column)
    table = pl.DataFrame({"cluster": range(rows.k), "effect": effects, "value": medians})
    grouped = scores[rows.labels >= 0]
    between = np.nansum(sizes * (effects - grouped.mean()) ** 2) if len(grouped) else 0
    share = between / (grouped.var() * len(grouped)) if between > 1e-20 else 0
    return table.with_columns(overall=pl.lit(overall, pl.Float64)), min(float(share), 1.0)


def _categories(column: pl.Series, rows: _GroupedRows) -> tuple[pl.DataFrame, float]:
    names = column.unique().sort()
    codes = column.cast(pl.Enum(names)).to_physical().to_numpy()
    cells = (rows.labels.astype(np.int64) + 1) * len(names) + codes
    counts = np.bincount(cells, rows.weights, (rows.k + 1) * len(names)).reshape(rows.k + 1, -1)
    return _shares(names, counts, counts.sum(axis=1))


def _options(column: pl.Series, boxes: TickBoxes, rows: _GroupedRows) -> tuple[pl.DataFrame, float]:
    ticks, cells = boxes.table(column)
    counts = np.column_stack([rows.sums(option[cells]) for option in ticks.T])
    return _shares(pl.Series(boxes.options), counts, rows.sums())


def _shares(names: pl.Series, counts: np.ndarray, sizes: np.ndarray) -> tuple[pl.DataFrame, float]:
    """Tabulate how often each name is chosen. The first counts are of the rows in no group."""
    overall = np.minimum(_per(counts.sum(axis=0), sizes.sum()), 1)
    counts, sizes, k = counts[1:], sizes[1:], len(sizes) - 1
    shares = _per(counts, sizes[:, None])
    table = pl.DataFrame(
        {
            "cluster": np.repeat(np.arange(k), len(names)),
            "category": pl.concat([names] * k),
            "value": shares.ravel(),
            "overall": np.tile(overall, k),
            "effect": _per(shares - overall, np.sqrt(overall * (1 - overall))).ravel(),
        }
    )
    pooled = counts.sum(axis=0) / (sizes.sum() or 1)
    total, within = np.sum(counts * (1 - pooled)), np.nansum(counts * (1 - shares))
    return table, max(0.0, float(1 - within / total)) if total else 0.0


def _per(amounts: np.ndarray, sizes: np.ndarray) -> Floats:
    return np.asarray(amounts / np.where(sizes > 0, sizes, np.nan))
