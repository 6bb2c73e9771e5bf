"""Means, ranges and categories of all the rows, merged from those of the parts."""

import math
from collections import Counter
from dataclasses import dataclass, replace

import polars as pl

from bateia.runtime.limits import Limits, limit_error
from bateia.tables.inference.roles import are_whole
from bateia.tables.preparing.features import (
    CategoryFeature,
    Feature,
    NumericFeature,
    TickBoxFeature,
)
from bateia.tables.preparing.scaling import refit_scaling
from bateia.tables.spelling import folded


@dataclass(frozen=True)
class Moments:
    """Sums up a numeric column of some rows, in a form that adds up over parts.

    `mean` and `squares`, the summed squared deviations, come after any logarithm.
    """

    count: int = 0
    mean: float = 0.0
    squares: float = 0.0
    low: float = math.inf
    high: float = -math.inf
    is_whole: bool = True
    is_two_valued: bool = True

    def __add__(self, other: "Moments") -> "Moments":
        """Merge two parts after Chan, Golub and LeVeque (1979), which subtracts no large sums."""
        count, gap = self.count + other.count, other.mean - self.mean
        share = other.count / max(count, 1)
        return Moments(
            count,
            self.mean + gap * share,
            self.squares + other.squares + gap * gap * self.count * share,
            min(self.low, other.low),
            max(self.high, other.high),
            self.is_whole and other.is_whole,
            self.is_two_valued and other.is_two_valued,
        )


Statistic = Moments | Counter[str]


def measured(feature: Feature, values: pl.Series) -> Statistic:
    """Measure a feature in one part: the moments of numbers, or the counts of categories."""
    present = values.drop_nulls()
    if isinstance(feature, CategoryFeature):
        return Counter(dict(present.rename("category").value_counts().iter_rows()))
    if isinstance(feature, TickBoxFeature) or not len(present):
        return Moments()
    numbers = present.to_numpy()
    shaped = feature.scaling.reshape(numbers)
    return Moments(
        len(numbers),
        float(shaped.mean()),
        float(shaped.var()) * len(numbers),
        float(numbers.min()),
        float(numbers.max()),
        are_whole(present),
        feature.scaling.two_valued and present.is_in([feature.low, feature.high]).all(),
    )


def refined(feature: Feature, whole: Statistic, scale: str, limits: Limits) -> Feature:
    """Correct a feature that was fitted on a sample by what all the rows say."""
    if isinstance(feature, TickBoxFeature):
        return feature  # its options are common ones, which a sample shows well
    if isinstance(feature, NumericFeature):
        assert isinstance(whole, Moments)
        scaling = refit_scaling(
            feature.scaling,
            scale,
            moments=(whole.mean, math.sqrt(whole.squares / whole.count)),
            ends=(whole.low, whole.high),
            is_two_valued=whole.is_two_valued,
        )
        return replace(
            feature, scaling=scaling, low=whole.low, high=whole.high, is_whole=whole.is_whole
        )
    assert isinstance(whole, Counter)
    spellings, counts = {folded(name): name for name in feature.categories}, Counter[str]()
    for name, count in sorted(whole.items(), key=lambda pair: (-pair[1], pair[0])):
        counts[spellings.setdefault(folded(name), name)] += count
    if len(counts) > limits.categories:
        raise limit_error(limits, "categories", column=feature.name, found=len(counts))
    names, total = tuple(sorted(counts)), counts.total()
    return replace(feature, categories=names, shares=tuple(counts[name] / total for name in names))
