"""One input column's fitted way into the matrix. Plain data, replayed on new rows."""

import math
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import polars as pl

from bateia.runtime.arrays import Floats
from bateia.runtime.magnitudes import require_measurable
from bateia.tables.inference.dates import as_date
from bateia.tables.inference.roles import Role, are_whole
from bateia.tables.preparing.scaling import DUMMY_HEIGHT, Scaling, fit_scaling
from bateia.tables.spelling import folded
from bateia.text import Message


@dataclass(frozen=True)
class NumericFeature:
    """Turns a column of numbers or dates into one scaled matrix column."""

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

    width = 1

    def encode(self, values: pl.Series) -> Floats:
        """The feature's matrix columns, one a row."""
        scaled = self.scaling.apply(values.fill_null(self.median).to_numpy())
        scaled *= self.weight
        return scaled[None]

    def decode(self, columns: Floats) -> pl.Series:
        """Turn matrix columns back into the user's units."""
        return pl.Series(self.scaling.undo(columns[:, 0] / self.weight))

    def rounded(self, value: float) -> float:
        """Round to a value that the column could hold, with no more digits than it calls for."""
        if self.scaling.two_valued:
            return min(self.low, self.high, key=lambda end: abs(end - value))
        spread = min(self.high - self.low, self.scaling.log_unit or math.inf)
        if self.scaling.clip and not self.scaling.log_unit:
            spread = min(spread, self.scaling.clip * self.scaling.spread)
        decimals = 2 - math.floor(math.log10(spread))
        decimals = min(decimals, 0) if self.is_whole else decimals
        return min(max(round(value, decimals), self.low), self.high)

    def shown(self, value: float) -> Any:
        """Give a value as the user would write it: a date, a whole number or a fraction."""
        if self.is_date:
            return as_date(value)
        return int(value) if value % 1 == 0 and abs(value) < 1e15 else value

    def steps(self, scale: str) -> list[Message]:
        """Say what is done to the column, in order."""
        steps = [Message("action.days")] if self.is_date else []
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
        found = {value: known.get(folded(value), -1) for value in values.drop_nulls().unique()}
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


Feature = NumericFeature | CategoryFeature


def fit_feature(role: Role, scale: str, weight: float) -> Feature:
    """Learn from a column's values how it goes into the matrix."""
    present = role.values.drop_nulls()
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
        scaling=fit_scaling(values, scale),
        is_date=role.column.kind == "date",
        day_first=role.day_first,
        low=low,
        high=high,
        is_whole=are_whole(present),
        typical_size=typical_size(present),
        is_percent=role.column.is_percent,
    )


def typical_size(values: pl.Series) -> float:
    """Give the geometric mean of the values' sizes, zeros aside. Outliers hardly move it."""
    return math.exp(np.log(values.filter(values != 0).abs().to_numpy()).mean())
