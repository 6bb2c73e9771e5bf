"""One input column's fitted way into the matrix. Plain data, replayed on new rows."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import polars as pl

from bateia.runtime.arrays import Floats
from bateia.runtime.magnitudes import require_measurable
from bateia.tables.roles import Role
from bateia.tables.scaling import DUMMY_HEIGHT, Scaling, fit_scaling
from bateia.tables.spelling import folded
from bateia.text import Message


@dataclass(frozen=True)
class NumericFeature:
    name: str
    weight: float
    median: float
    scaling: Scaling
    is_date: bool
    day_first: bool | None

    width = 1

    def encode(self, values: pl.Series) -> Floats:
        """The feature's matrix columns, one a row."""
        scaled = self.scaling.apply(values.fill_null(self.median).to_numpy())
        scaled *= self.weight
        return scaled[None]

    def steps(self, scale: str) -> list[Message]:
        steps = [Message("action.days")] if self.is_date else []
        if self.scaling.log_unit is not None:
            steps.append(Message("action.log"))
        return [
            *steps,
            Message("action.two_valued" if self.scaling.two_valued else f"scale.{scale}"),
        ]


@dataclass(frozen=True)
class CategoryFeature:
    name: str
    weight: float
    categories: tuple[str, ...]
    shares: tuple[float, ...]
    """What a blank or unseen category gets in each dummy, so that it leans to no group."""

    @property
    def width(self) -> int:
        return len(self.categories)

    def positions(self, values: pl.Series) -> np.ndarray:
        """Each row's category, in any spelling, or -1."""
        known = {folded(category): position for position, category in enumerate(self.categories)}
        found = {value: known.get(folded(value), -1) for value in values.drop_nulls().unique()}
        return values.replace_strict(found, default=-1, return_dtype=pl.Int32).to_numpy()

    def encode(self, values: pl.Series) -> Floats:
        dummies = np.column_stack([np.eye(self.width), self.shares]) * (DUMMY_HEIGHT * self.weight)
        return np.asarray(dummies[:, self.positions(values)])

    def steps(self, scale: str) -> list[Message]:
        return [Message("action.one_hot", count=self.width)]


Feature = NumericFeature | CategoryFeature


def fit_feature(role: Role, scale: str, weight: float) -> Feature:
    present = role.values.drop_nulls()
    if role.role == "category":
        counts = present.rename("category").value_counts().sort("category")
        return CategoryFeature(
            role.name, weight, tuple(counts["category"]), tuple(counts["count"] / len(present))
        )
    values = present.to_numpy()
    require_measurable(role.name, values.min(), values.max())
    median, is_date = cast(float, present.median()), role.column.kind == "date"
    return NumericFeature(
        role.name, weight, median, fit_scaling(values, scale), is_date, role.day_first
    )
