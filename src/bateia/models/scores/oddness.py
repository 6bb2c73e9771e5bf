"""How odd a row is for its group, from its values before any clipping.

Each cell has a surprise: the log of how many times rarer it is than the group's commonest value.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.tables.preparing.features import CategoryFeature, Feature, NumericFeature
from bateia.tables.preparing.preparation import Preparation

# A judgement: one normal value in 1.7 million lies this many deviations out.
VERY_ODD_DEVIATIONS = 5
VERY_ODD = VERY_ODD_DEVIATIONS**2 / 2
# A value that the fit never met counts as a number seven deviations out.
UNSEEN = 7**2 / 2
# No number counts as more deviations out than this, so that nothing overflows.
_FARTHEST = 1e50


@dataclass(frozen=True)
class UsualNumbers:
    """The centre and spread of a column of numbers in each group, after any log."""

    centers: Floats
    spreads: Floats

    def surprises(self, feature: Feature, values: pl.Series, groups: Codes) -> Floats:
        deviations = (unclipped(feature, values) - self.centers[groups]) / self.spreads[groups]
        bounded: Floats = np.nan_to_num(deviations).clip(-_FARTHEST, _FARTHEST)
        return bounded * bounded / 2

    def is_valid(self, feature: Feature, k: int) -> bool:
        return (
            isinstance(feature, NumericFeature)
            and self.centers.shape == self.spreads.shape == (k,)
            and bool(np.isfinite(self.centers).all() and (self.spreads > 0).all())
        )


@dataclass(frozen=True)
class UsualLevels:
    """The surprise of each level, by question and group. Each tick box is a question."""

    table: Floats

    def surprises(self, feature: Feature, values: pl.Series, groups: Codes) -> Floats:
        levels = levels_of(feature, values)
        known = self.table[np.arange(len(levels))[:, None], groups, levels]
        worst = np.where(levels < 0, UNSEEN, known).max(axis=0)
        return np.where(values.is_null().to_numpy(), 0.0, worst)

    def is_valid(self, feature: Feature, k: int) -> bool:
        questions, levels = shape_of_levels(feature)
        return self.table.shape == (questions, k, levels) and bool(np.isfinite(self.table).all())


class Surprise(NamedTuple):
    """For each row, the root of its cells' squared surprises, and its worst cell."""

    total: Floats
    worst: Floats
    column: Ints
    """The worst cell's place among the features, or -1 if no cell is any surprise."""


@dataclass(frozen=True)
class OddnessRanks:
    """Some of the fitted rows' surprises, rising, with the shares of rows below and up to each."""

    surprises: Floats
    below: Floats
    up_to: Floats

    def shares_below(self, surprises: Floats) -> Floats:
        """The share of the fitted rows that are less odd, read off between the known points."""
        last = len(self.surprises) - 1
        upper = np.searchsorted(self.surprises, surprises).clip(max=last)
        lower = np.maximum(upper - 1, 0)
        gaps = self.surprises[upper] - self.surprises[lower]
        short = (self.surprises[upper] - surprises) / np.where(gaps > 0, gaps, np.inf)
        shares = self.below[upper] - short * (self.below[upper] - self.up_to[lower])
        return np.where(surprises > self.surprises[last], 1.0, shares)

    def is_valid(self) -> bool:
        parts = self.surprises, self.below, self.up_to
        return self.surprises.size > 0 and all(
            part.shape == (self.surprises.size,) and np.isfinite(part).all() for part in parts
        )


def surprise_of(
    usual: list[UsualNumbers | UsualLevels],
    preparation: Preparation,
    values: pl.DataFrame,
    groups: Codes,
) -> Surprise:
    """Judge each row against a group. Squares let one wild cell outweigh many mild ones."""
    values = preparation.centered(values)
    squares, worst, column = np.zeros(len(values)), np.zeros(len(values)), np.full(len(values), -1)
    for at, (feature, one) in enumerate(zip(preparation.features, usual, strict=True)):
        surprises = one.surprises(feature, values[feature.name], groups)
        squares += np.square(surprises)
        np.putmask(column, surprises > worst, at)
        np.maximum(worst, surprises, out=worst)
    # Rounded, so that equal rows tie on any processor.
    return Surprise(np.sqrt(squares).round(9), worst, column)


def unclipped(feature: Feature, values: pl.Series) -> Floats:
    """A column of numbers after any log, with NaN for blanks."""
    assert isinstance(feature, NumericFeature)
    return feature.scaling.reshape(values.cast(pl.Float64).to_numpy())


def shape_of_levels(feature: Feature) -> tuple[int, int]:
    """How many questions a column stands for, and how many levels each has."""
    return (1, feature.width) if isinstance(feature, CategoryFeature) else (feature.width, 2)


def levels_of(feature: Feature, values: pl.Series) -> Ints:
    """Each cell's level, one question a row, or -1 for a level that was never met."""
    if isinstance(feature, CategoryFeature):
        return feature.positions(values).astype(np.int64)[None]
    if isinstance(feature, NumericFeature):
        numbers = values.to_numpy()
        return np.select([numbers == feature.low, numbers == feature.high], [0, 1], -1)[None]
    return feature.ticks(values).astype(np.int64)
