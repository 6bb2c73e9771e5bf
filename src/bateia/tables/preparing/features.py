"""One input column's fitted way into the matrix. Plain data, replayed on new rows."""

import math
from dataclasses import dataclass
from itertools import compress
from typing import Any, cast

import numpy as np
import polars as pl

from bateia.runtime.arrays import Floats
from bateia.runtime.magnitudes import require_measurable
from bateia.tables.blanks import filled, without_blanks
from bateia.tables.inference.dates import as_date
from bateia.tables.inference.roles import Role, are_whole
from bateia.tables.preparing.scaling import DUMMY_HEIGHT, Scaling, fit_scaling
from bateia.tables.spelling import folded, lowered
from bateia.tables.surveys.order import AnswerOrder
from bateia.tables.surveys.tick_boxes import TickBoxes
from bateia.text import Message
from bateia.text.figures import are_years


@dataclass(frozen=True)
class NumericFeature:
    """Turns a column of numbers, dates or ordered answers into one scaled matrix column."""

    name: str
    weight: float
    median: float
    scaling: Scaling
    is_date: bool
    day_first: bool | None
    low: float
    high: float
    is_whole: bool
    typical_size: float | None = None
    """The geometric mean of the values' sizes, zeros aside. Format version 1 lacks it."""
    is_percent: bool = False
    """Whether the values were written with a % sign."""
    answers: AnswerOrder | None = None
    """For ordered answers, whose values are their steps."""

    width = 1

    def encode(self, values: pl.Series) -> Floats:
        """The feature's matrix columns, one a row."""
        scaled = self.scaling.apply(filled(values, self.median))
        scaled *= self.weight
        return scaled[None]

    def decode(self, columns: Floats) -> pl.Series:
        """Turn matrix columns back into the user's units."""
        return pl.Series(self.scaling.undo(columns[:, 0] / self.weight))

    def rounded(self, value: float) -> float:
        """Round to a value that the column could hold, with no more digits than it calls for."""
        if self.answers:
            return float(self.answers.held[self.answers.position(value)])
        if self.scaling.two_valued:
            return min(self.low, self.high, key=lambda end: abs(end - value))
        spread = min(self.high - self.low, self.scaling.log_unit or math.inf)
        if self.scaling.clip and not self.scaling.log_unit:
            spread = min(spread, self.scaling.clip * self.scaling.spread)
        decimals = 2 - math.floor(math.log10(spread))
        decimals = min(decimals, 0) if self.is_whole else decimals
        return min(max(round(value, decimals), self.low), self.high)

    def shown(self, value: float) -> Any:
        """Give a value as the user would write it: an answer, a date or a number."""
        if self.answers:
            return self.answers.word(value)
        if self.is_date:
            return as_date(value)
        return int(value) if value % 1 == 0 and abs(value) < 1e15 else value

    def written(self, value: float) -> Any:
        """Give a value for a sentence, where a year must get no thousands mark."""
        shown = self.shown(value)
        return str(shown) if isinstance(shown, int) and self.holds_years else shown

    @property
    def holds_years(self) -> bool:
        return self.is_whole and not self.is_date and are_years(self.low, self.high)

    def steps(self, scale: str) -> list[Message]:
        """Say what is done to the column, in order."""
        steps = [Message("action.days")] if self.is_date else []
        if self.answers:
            steps.append(Message("action.ordered", answers=" < ".join(self.answers.words)))
        if self.scaling.log_unit is not None:
            power = self.scaling.power
            steps.append(Message("action.power", power=power) if power else Message("action.log"))
        if self.scaling.nearly_two_valued:
            return [*steps, Message("action.nearly_two_valued")]
        return [
            *steps,
            Message("action.two_valued" if self.scaling.two_valued else f"scale.{scale}"),
        ]


@dataclass(frozen=True)
class CategoryFeature:
    """Turns a column of categories into one dummy column for each."""

    name: str
    weight: float
    categories: tuple[str, ...]
    shares: tuple[float, ...]
    """What a blank or unseen category gets in each dummy, so that it leans to no group."""

    @property
    def width(self) -> int:
        """How many matrix columns the feature has."""
        return len(self.categories)

    @property
    def height(self) -> float:
        """What a row has in its own category's dummy."""
        return DUMMY_HEIGHT * self.weight

    def positions(self, values: pl.Series) -> np.ndarray:
        """Each row's category, in any spelling, or -1."""
        known = {folded(category): position for position, category in enumerate(self.categories)}
        # A model of format version 1 may hold both m2 and m².
        exact = {lowered(category): position for position, category in enumerate(self.categories)}
        found = {
            value: exact.get(lowered(value), known.get(folded(value), -1))
            for value in values.drop_nulls().unique()
        }
        return values.replace_strict(found, default=-1, return_dtype=pl.Int32).to_numpy()

    def encode(self, values: pl.Series) -> Floats:
        """Give the feature's matrix columns, one a row."""
        dummies = np.column_stack([np.eye(self.width), self.shares]) * self.height
        return np.asarray(dummies[:, self.positions(values)])

    def decode(self, columns: Floats) -> pl.Series:
        """Give each matrix row's likeliest category."""
        return pl.Series(self.categories).gather(columns.argmax(axis=1))

    def shown(self, value: str) -> str:
        """Give a category as the user wrote it."""
        return value

    def steps(self, scale: str) -> list[Message]:
        """Say what is done to the column."""
        return [Message("action.one_hot", count=self.width)]


@dataclass(frozen=True)
class TickBoxFeature:
    """Turns tick boxes into one yes/no column for each option, which together weigh as one."""

    name: str
    weight: float
    boxes: TickBoxes
    shares: tuple[float, ...]
    """What a blank gets for each option, so that it leans to no group."""
    tick: float
    """The height of a tick, before `weight`."""

    @property
    def width(self) -> int:
        """How many matrix columns the feature has."""
        return len(self.boxes.options)

    def ticks(self, values: pl.Series) -> Floats:
        """Give each option's 0 or 1 for each cell, one option a row."""
        ticks, rows = self.boxes.table(values)
        return np.asarray(np.column_stack([ticks.T, self.shares])[:, rows])

    def encode(self, values: pl.Series) -> Floats:
        """Give the feature's matrix columns, one a row."""
        return self.ticks(values) * (self.tick * self.weight)

    def decode(self, columns: Floats) -> pl.Series:
        """Give the answer that comes nearest to each matrix row."""
        return self.likeliest(columns / (self.tick * self.weight))

    def likeliest(self, shares: Floats) -> pl.Series:
        """Tick, for each row of shares, the options that have half or more, or else the most."""
        least = np.minimum(shares.max(axis=1, keepdims=True), 0.5)
        chosen = (compress(self.boxes.options, row) for row in shares >= least)
        return pl.Series([self.boxes.separator.join(options) for options in chosen])

    def shown(self, value: str) -> str:
        """Give an answer as the user would write it."""
        return value

    def steps(self, scale: str) -> list[Message]:
        """Say what is done to the column."""
        options = [f'"{option}"' for option in self.boxes.options]
        return [Message("action.multiple", count=self.width, options=options)]


Feature = NumericFeature | CategoryFeature | TickBoxFeature


def fit_feature(
    role: Role, scale: str, weight: float, centered: pl.Series | None = None
) -> Feature:
    """Learn how a column goes into the matrix. Any `centered` values are what is scaled."""
    present, _ = without_blanks(role.values)
    if isinstance(role.answers, TickBoxes):
        return _fit_tick_boxes(role.answers, present.rename(role.name), scale, weight)
    if role.role == "category":
        counts = present.rename("category").value_counts().sort("category")
        return CategoryFeature(
            role.name, weight, tuple(counts["category"]), tuple(counts["count"] / len(present))
        )
    values = present.to_numpy()
    low, high = float(values.min()), float(values.max())
    require_measurable(role.name, low, high)
    return NumericFeature(
        role.name,
        weight,
        median=cast(float, present.median()),
        scaling=fit_scaling(
            values if centered is None else centered.drop_nulls().to_numpy(), scale
        ),
        is_date=role.column.kind == "date",
        day_first=role.day_first,
        low=low,
        high=high,
        is_whole=are_whole(present),
        typical_size=typical_size(present),
        is_percent=role.column.is_percent,
        answers=role.answers,
    )


def _fit_tick_boxes(
    boxes: TickBoxes, present: pl.Series, scale: str, weight: float
) -> TickBoxFeature:
    """Set rows that tick differently as far apart, on average, as two categories are."""
    ticks, rows = boxes.table(present)
    patterns, which = np.unique(ticks, axis=0, return_inverse=True)
    counts = np.bincount(which.ravel()[rows])
    shares = counts @ patterns / len(rows)
    differing = 1 - np.square(counts / len(rows)).sum()
    tick = DUMMY_HEIGHT * math.sqrt(differing / (shares @ (1 - shares))) if differing else 1.0
    if scale == "minmax":
        # No two rows are then over 1 apart in all, as Gower's distance needs.
        tick = 1 / min(len(shares), 2 * patterns.sum(axis=1).max())
    return TickBoxFeature(present.name, weight, boxes, tuple(shares.tolist()), float(tick))


def typical_size(values: pl.Series) -> float:
    """Give the geometric mean of the values' sizes, zeros aside. Outliers hardly move it."""
    sizes = np.abs(filled(values, 0))
    return math.exp(np.log(sizes[sizes != 0]).mean())
