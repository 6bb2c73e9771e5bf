"""Each group against the whole table, column by column.

Medians and means are in the user's units. Effects and shares of variance are on the fit's scale.
"""

from collections import defaultdict
from itertools import starmap
from typing import Any, NamedTuple, cast

import numpy as np
import polars as pl

from bateia.explanation.inputs import ExplanationInput
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.forks import require_polars_threads
from bateia.tables.blanks import without_blanks
from bateia.tables.inference.roles import are_whole
from bateia.tables.preparing.features import NumericFeature
from bateia.tables.surveys.order import AnswerOrder
from bateia.tables.surveys.raters import ratings_among
from bateia.tables.surveys.row_weights import weighted_median
from bateia.tables.surveys.tick_boxes import TickBoxes
from bateia.text import Message
from bateia.text.figures import are_years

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
    "mean": pl.Float64,
    "overall_mean": pl.Float64,
    "summary": pl.String,
}
# A judgement of the least effect that is worth a word.
STANDS_OUT = 0.3
# A judgement: whole numbers are ratings or small counts if this share of them is at most this size.
_NEARLY_ALL, _SMALL = 0.95, 10
# Judgements of the shares of variance at which one column alone makes the groups.
_MOST_OF_IT = 0.5
_HARDLY_ANY = 0.1
# Judgements: a group differs in a column from this effect, or this ratio of two figures shown.
_DIFFERS = 0.5
_TIMES = 3
# Judgements. The groups differ mostly in the ratings, they hold some of the ratings' variance, and
# nearly all of that is in their general level.
_MOSTLY_RATINGS = 2 / 3
_RATINGS_DIFFER = 0.15
_ALIKE_IN_ALL = 0.8
_FEWEST_RATINGS = 4

# A column, with one of its categories or None.
Line = tuple[str, str | None]
# One column's part of the profiles: for each field a list of cells, or one cell for all the rows.
# A table for each part would take most of the time in a wide table.
Part = dict[str, Any]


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
    mean: float | None = None
    overall_mean: float | None = None
    summary: str = "median"
    """The figure that views show: "median", "mean" or "share"."""

    @property
    def line(self) -> Line:
        return self.feature, self.category

    @property
    def shown(self) -> float | None:
        return self.mean if self.summary == "mean" else self.value

    @property
    def shown_overall(self) -> float | None:
        return self.overall_mean if self.summary == "mean" else self.overall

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


def lines_of(profiles: pl.DataFrame) -> dict[Line, list[ProfileCell]]:
    """Give each line's cells, one for each group. A column of 0 and 1 becomes two categories."""
    lines = defaultdict(list)
    for cell in starmap(ProfileCell, profiles.iter_rows()):
        is_flag = cell.summary == "share" and cell.category is None
        for one in _as_categories(cell) if is_flag else [cell]:
            lines[one.line].append(one)
    return dict(lines)


def _as_categories(flag: ProfileCell) -> list[ProfileCell]:
    ones = flag._replace(category="1", value=flag.mean, overall=flag.overall_mean)
    zeros = ones._replace(
        category="0",
        value=None if flag.mean is None else 1 - flag.mean,
        overall=1 - (flag.overall_mean or 0),
        effect=flag.effect and -flag.effect,
    )
    return [ones, zeros]


def telling_cells(lines: dict[Line, list[ProfileCell]], k: int) -> list[list[ProfileCell]]:
    """Rank the used columns by how far each group stands out in them. Names and cards use this.

    A column of categories is told by what the group is: its typical category, or else the one that
    it most exceeds the table in. One that has the same shares as an earlier one is left out, as it
    most likely holds the same rows.
    """
    used = [cells for cells in lines.values() if cells[0].used]
    return [_telling([cells[group] for cells in used]) for group in range(k)]


def _telling(cells: list[ProfileCell]) -> list[ProfileCell]:
    def worth(cell: ProfileCell) -> tuple[bool, bool, float]:
        return (
            cell.is_typical and cell.strength >= STANDS_OUT,
            (cell.effect or 0) > 0,
            cell.strength,
        )

    best: dict[str, ProfileCell] = {}
    for cell in cells:
        best[cell.feature] = max(best.get(cell.feature, cell), cell, key=worth)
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
        medians = _medians(table, inputs.labels, inputs.k) if weights is None else {}
        for column in table:
            present, is_present = without_blanks(column)
            own_weights = None if weights is None else weights[is_present]
            rows = _GroupedRows(inputs.labels[is_present], inputs.k, own_weights)
            feature, answers = numeric.get(column.name), prepared.answers.get(column.name)
            if isinstance(answers, TickBoxes):
                part, share = _options(present, answers, rows)
            elif column.dtype.is_numeric():
                scaled = present.to_numpy()
                if feature:
                    scaled = feature.encode(as_fitted[column.name])[0][is_present]
                part, share = _numbers(present, scaled, rows)
                part["value"], part["overall"] = medians.get(column.name) or rows.medians(present)
                part["summary"] = _summary(present, part["value"], feature, answers)
            else:
                part, share = _categories(present, rows)
            if isinstance(answers, AnswerOrder):
                for words, figure in (("answer", "value"), ("overall_answer", "overall")):
                    figures = pl.Series(_cells(part, figure), dtype=pl.Float64)
                    part[words] = answers.in_words(figures).to_list()
            part |= {
                "feature": column.name,
                "used": used,
                "is_date": feature is not None and feature.is_date,
                "is_option": isinstance(answers, TickBoxes),
            }
            parts.append(part)
            if used:
                explained[column.name] = share
    cells = {name: [cell for part in parts for cell in _cells(part, name)] for name in _SCHEMA}
    table = pl.DataFrame(cells, _SCHEMA)
    return table.fill_nan(None).sort("cluster", maintain_order=True), explained


def _cells(part: Part, name: str) -> list[Any]:
    cells = part.get(name)
    return cells if isinstance(cells, list) else [cells] * len(part["cluster"])


def lone_driver(profiles: pl.DataFrame, explained: dict[str, float]) -> list[Message]:
    """Warn if the groups differ in one column, and no group stands out in any other."""
    first, *rest = sorted(explained, key=explained.__getitem__, reverse=True)
    if not rest or explained[first] < _MOST_OF_IT or explained[rest[0]] >= _HARDLY_ANY:
        return []
    others = lines_of(profiles.filter("used", pl.col("feature") != first))
    if any(map(_differ, others.values())):
        return []
    return [Message("explain.lone_driver", column=first)]


def _differ(line: list[ProfileCell]) -> bool:
    """Whether a group stands out. Outliers can hide that from the effects, but not from medians."""
    shown = [cell.shown or 0 for cell in line if cell.effect is not None]
    are_amounts = line[0].category is None and not line[0].is_date and min(shown, default=0) >= 1
    return any(cell.strength >= _DIFFERS for cell in line) or (
        are_amounts and max(shown) >= _TIMES * min(shown)
    )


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

    def medians(self, column: pl.Series) -> tuple[list[float], float]:
        """Give each group's weighted median, and that of all the rows."""
        assert self.weights is not None
        values, members = column.to_numpy(), (self.labels == group for group in range(self.k))
        medians = [weighted_median(values[own], self.weights[own]) for own in members]
        return medians, weighted_median(values, self.weights)


def _medians(table: pl.DataFrame, labels: Codes, k: int) -> dict[str, tuple[list[Any], Any]]:
    """Give each numeric column's median in each group, and in all the rows."""
    numbers = [column for column in table if column.dtype.is_numeric()]
    if not numbers:
        return {}
    # By position, since a column may have any name.
    numbered = pl.DataFrame({str(at): column for at, column in enumerate(numbers)})
    found = numbered.group_by(pl.Series("group", labels)).median().iter_rows()
    by_group = {group: medians for group, *medians in found}
    groups = [by_group.get(group, [None] * len(numbers)) for group in range(k)]
    return {
        column.name: ([medians[at] for medians in groups], column.median())
        for at, column in enumerate(numbers)
    }


def _numbers(column: pl.Series, scaled: Floats, rows: _GroupedRows) -> tuple[Part, float]:
    scores = scaled - rows.mean(scaled)
    scores /= np.abs(scores).max() or 1  # keeps the squares finite
    scores /= np.sqrt(rows.mean(np.square(scores))) or 1
    sizes = rows.sums()[1:]
    effects = _per(rows.sums(scores)[1:], sizes)
    grouped = scores[rows.labels >= 0]
    between = np.nansum(sizes * (effects - grouped.mean()) ** 2) if len(grouped) else 0
    share = between / (grouped.var() * len(grouped)) if between > 1e-20 else 0
    values = np.asarray(column.to_numpy(), float)
    part = {
        "cluster": list(range(rows.k)),
        "effect": effects.tolist(),
        "mean": _per(rows.sums(values)[1:], sizes).tolist(),
        "overall_mean": rows.mean(values),
    }
    return part, min(float(share), 1.0)


def _summary(
    column: pl.Series, medians: list[float | None], feature: NumericFeature | None, answers: object
) -> str:
    """Choose the figure to show. With few different values, medians hide what differs."""
    if isinstance(answers, AnswerOrder):
        return "median" if answers.scale == "bands" else "mean"
    low, high = cast(float, column.min()), cast(float, column.max())
    if (feature and feature.is_date) or are_years(low, high):
        return "median"
    values = column.to_numpy()
    has_two_values = ((values == low) | (values == high)).all()
    if has_two_values and {low, high} <= {0, 1}:
        return "share"
    is_small = are_whole(column) and cast(float, (column.abs() <= _SMALL).mean()) >= _NEARLY_ALL
    known = pl.Series(medians, dtype=pl.Float64)
    are_alike = known.count() > 1 and known.min() == known.max()
    return "mean" if has_two_values or is_small or are_alike else "median"


def _categories(column: pl.Series, rows: _GroupedRows) -> tuple[Part, float]:
    names = column.unique().sort()
    codes = column.cast(pl.Enum(names)).to_physical().to_numpy()
    cells = (rows.labels.astype(np.int64) + 1) * len(names) + codes
    counts = np.bincount(cells, rows.weights, (rows.k + 1) * len(names)).reshape(rows.k + 1, -1)
    return _shares(names, counts, counts.sum(axis=1))


def _options(column: pl.Series, boxes: TickBoxes, rows: _GroupedRows) -> tuple[Part, float]:
    ticks, cells = boxes.table(column)
    counts = np.column_stack([rows.sums(option[cells]) for option in ticks.T])
    return _shares(pl.Series(boxes.options), counts, rows.sums())


def _shares(names: pl.Series, counts: np.ndarray, sizes: np.ndarray) -> tuple[Part, float]:
    """Tabulate how often each name is chosen. The first counts are of the rows in no group."""
    overall = np.minimum(_per(counts.sum(axis=0), sizes.sum()), 1)
    counts, sizes, k = counts[1:], sizes[1:], len(sizes) - 1
    shares = _per(counts, sizes[:, None])
    part: Part = {
        "cluster": np.repeat(np.arange(k), len(names)).tolist(),
        "category": names.to_list() * k,
        "value": shares.ravel().tolist(),
        "overall": overall.tolist() * k,
        "effect": _per(shares - overall, np.sqrt(overall * (1 - overall))).ravel().tolist(),
    }
    part |= {"mean": part["value"], "overall_mean": part["overall"], "summary": "share"}
    pooled = counts.sum(axis=0) / (sizes.sum() or 1)
    total, within = np.sum(counts * (1 - pooled)), np.nansum(counts * (1 - shares))
    return part, max(0.0, float(1 - within / total)) if total else 0.0


def _per(amounts: np.ndarray, sizes: np.ndarray) -> Floats:
    return np.asarray(amounts / np.where(sizes > 0, sizes, np.nan))
