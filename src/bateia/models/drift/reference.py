"""How the values of each column are spread, as counts in a few bins. No row is kept."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from bateia.runtime.arrays import Floats, Ints
from bateia.tables.blanks import without_blanks
from bateia.tables.preparing.features import (
    CategoryFeature,
    Feature,
    NumericFeature,
    TickBoxFeature,
)

# Tenths are the custom for the population stability index. The rest are judgements.
_BINS = 10
_ROWS_A_BIN = 20
ROWS_FOR_CUTS = 50_000
# A value that went through a 32-bit float is off by less than this share, and stays in its bin.
_ROUNDING = 2e-7


@dataclass(frozen=True)
class ColumnReference:
    """The counts of one column's values, as they were before any clipping or filling.

    `counts` has one line, or for tick boxes a line for each option. Each ends with the blanks.
    Before those come the numbers under each cut and then the rest; or each category and then the
    unknown ones; or the rows with the tick and then those without.
    """

    cuts: tuple[float, ...]
    counts: tuple[tuple[int, ...], ...]

    @classmethod
    def of(cls, feature: Feature, values: pl.Series) -> Self:
        """Choose bins for these values, and count them."""
        cuts = _cuts(feature, values) if isinstance(feature, NumericFeature) else ()
        return cls(cuts, _plain(_count(feature, cuts, values)))

    @property
    def rows(self) -> int:
        return sum(self.counts[0])

    def recounted(self, feature: Feature, values: pl.Series) -> Self:
        """Count other values in the same bins."""
        return replace(self, counts=_plain(_count(feature, self.cuts, values)))

    def __add__(self, other: Self) -> Self:
        return replace(self, counts=_plain(np.add(self.counts, other.counts)))

    def fits(self, feature: Feature) -> bool:
        """Whether this can be the feature's reference, as one read from a file must be."""
        counts, empty = np.array(self.counts), pl.Series(dtype=_dtype(feature))
        return (
            counts.shape == _count(feature, self.cuts, empty).shape
            and counts.min() >= 0 < self.rows
            and all(low < high for low, high in pairwise((-math.inf, *self.cuts, math.inf)))
        )


Reference = list[ColumnReference]
"""One for each of a preparation's features, in their order."""


def reference_of(features: list[Feature], values: pl.DataFrame, blank_rows: int = 0) -> Reference:
    """Describe these rows, and as many more that are blank throughout."""
    reference = [ColumnReference.of(feature, values[feature.name]) for feature in features]
    if not blank_rows:
        return reference
    return added(reference, recounted(reference, features, values.clear(blank_rows)))


def recounted(reference: Reference, features: list[Feature], values: pl.DataFrame) -> Reference:
    """Count other rows in the bins of a reference."""
    pairs = zip(reference, features, strict=True)
    return [column.recounted(feature, values[feature.name]) for column, feature in pairs]


def added(first: Reference | None, second: Reference) -> Reference:
    """Add the counts of more rows to those so far, if there are any."""
    if not first:
        return second
    return [one + other for one, other in zip(first, second, strict=True)]


def _dtype(feature: Feature) -> type[pl.DataType]:
    return pl.Float64 if isinstance(feature, NumericFeature) else pl.String


def _plain(counts: Ints) -> tuple[tuple[int, ...], ...]:
    return tuple(map(tuple, counts.tolist()))


def _count(feature: Feature, cuts: tuple[float, ...], values: pl.Series) -> Ints:
    present, blanks = without_blanks(values)[0].cast(_dtype(feature)), values.null_count()
    if isinstance(feature, TickBoxFeature):
        ticks, rows = feature.boxes.table(present)
        ticked = (np.bincount(rows, minlength=len(ticks)) @ ticks).astype(np.int64)
        return np.column_stack([ticked, len(present) - ticked, np.full(len(ticked), blanks)])
    if isinstance(feature, CategoryFeature):
        unknown, *known = np.bincount(feature.positions(present) + 1, minlength=feature.width + 1)
        return np.array([[*known, unknown, blanks]])
    numbers = present.to_numpy()
    slack = np.minimum(_ROUNDING * np.abs(cuts), np.diff(cuts).min(initial=np.inf) / 100)
    under = [np.count_nonzero(numbers < cut) for cut in np.subtract(cuts, slack)]
    return np.array([[*np.diff([0, *under, len(numbers)]), blanks]])


def _cuts(feature: NumericFeature, values: pl.Series) -> tuple[float, ...]:
    """Cut at the tenths and at both ends, and on each side of a value as common as a tenth."""
    if feature.answers:
        return tuple(feature.answers.held[1:].tolist())
    numbers = without_blanks(values)[0].to_numpy()
    if not len(numbers):
        return ()
    some = np.append(numbers[:: len(numbers) // ROWS_FOR_CUTS + 1], [numbers.min(), numbers.max()])
    distinct, counts = np.unique(some, return_counts=True)
    gaps = np.diff(distinct) if len(distinct) > 1 else np.ones(1)
    # Gap g lies just under the distinct value g, and the last one over them all.
    ends = np.r_[distinct[0] - gaps[0], distinct, distinct[-1] + gaps[-1]].tolist()
    return tuple(sorted({_roundest(*ends[gap : gap + 2]) for gap in _gaps_to_cut(counts)}))


def _gaps_to_cut(counts: Ints) -> set[int]:
    is_common = counts * _BINS >= counts.sum()
    common = np.flatnonzero(is_common)
    # The others get tenths of their own, or a column that is mostly zero would have two bins.
    others: Floats = np.cumsum(counts * ~is_common, dtype=float)
    bins = min(_BINS, int(others[-1]) // _ROWS_A_BIN)
    tenths = np.searchsorted(others, np.linspace(0, others[-1], bins + 1)[1:-1]) + 1
    return {0, len(counts), *common.tolist(), *(common + 1).tolist(), *tenths.tolist()}


def _roundest(low: float, high: float) -> float:
    """A number with few digits that is over `low` and not over `high`."""
    if low < 0 <= high:
        return 0.0
    middle = high if high - low == 1 else (low + high) / 2
    for digits in range(15):
        for value in (float(f"{near:.{digits}e}") for near in (middle, high)):
            if low < value <= high:
                return value
    return high
