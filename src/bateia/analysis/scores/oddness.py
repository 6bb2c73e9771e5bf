"""Learning what is usual in each group, and how odd the fitted rows are."""

import numpy as np
import polars as pl

from bateia.models.scores.oddness import (
    VERY_ODD,
    OddnessRanks,
    UsualLevels,
    UsualNumbers,
    levels_of,
    shape_of_levels,
    unclipped,
)
from bateia.runtime.arrays import Codes, Flags, Floats
from bateia.tables.blanks import without_blanks
from bateia.tables.preparing.features import Feature, NumericFeature
from bateia.tables.preparing.preparation import Preparation

# Judgements. A group below this share of the rows may be the odd rows themselves, and so may a
# group of one. Its rows are judged against the whole table.
_LEAST_SHARE = 0.005
# A group's spread is at least this share of the table's.
_LEAST_SPREAD = 0.1
# 1% of normal values lie beyond this many deviations.
_ONE_PERCENT = 2.576
# The table of ranks has this many even steps, and this many more among the oddest rows.
_EVEN_RANKS = 200
_TOP_RANKS = 50


def usual_values(
    preparation: Preparation, values: pl.DataFrame, groups: Codes, sizes: np.ndarray
) -> list[UsualNumbers | UsualLevels]:
    """Describe each column in each group. `sizes` count all rows, of which these may be a part."""
    values = preparation.centered(values)
    centered = preparation.centering.columns if preparation.centering else ()
    is_tiny = (sizes < _LEAST_SHARE * sizes.sum()) | (sizes == 1)
    usual: list[UsualNumbers | UsualLevels] = []
    for feature in preparation.features:
        cells, is_present = without_blanks(values[feature.name])
        own = groups[is_present]
        is_number = isinstance(feature, NumericFeature) and (
            not feature.scaling.two_valued or feature.name in centered
        )
        if is_number:
            usual.append(_usual_numbers(unclipped(feature, cells), own, is_tiny))
        else:
            usual.append(_usual_levels(feature, cells, own, is_tiny))
    return usual


def ranks_of(surprises: Floats) -> OddnessRanks:
    """Keep a few quantiles of the fitted rows' surprises."""
    ordered, count = np.sort(surprises), len(surprises)
    even = np.linspace(0, count - 1, _EVEN_RANKS + 1)
    top = count - np.geomspace(1, max(1, count / 20), _TOP_RANKS)
    kept = np.unique(ordered[np.r_[even, top].round().astype(int)])
    below, up_to = np.searchsorted(ordered, kept), np.searchsorted(ordered, kept, "right")
    return OddnessRanks(kept, below / count, up_to / count)


def _usual_numbers(numbers: Floats, groups: Codes, is_tiny: Flags) -> UsualNumbers:
    """Wild values are drawn in first, or they would widen the spread that they are judged by."""
    k = len(is_tiny)
    if not len(numbers):
        return UsualNumbers(np.zeros(k), np.full(k, np.inf))
    tail = max(len(numbers) // 100, min(4, len(numbers) // 10))
    ordered = np.sort(numbers)
    low, high = ordered[tail], ordered[-1 - tail]
    tame = numbers.clip(low, high) if low < high else numbers
    center, spread = tame.mean(), tame.std() or 1.0
    scores, counts = (tame - center) / spread, np.bincount(groups, minlength=k)
    means = np.bincount(groups, scores, k) / np.maximum(counts, 1)
    squares = np.square(scores - means[groups])
    variances = (np.bincount(groups, squares, k) / np.maximum(counts, 1) + squares.mean()) / 2
    is_own = ~is_tiny & (counts > 0)
    centers = center + spread * np.where(is_own, means, 0)
    spreads = spread * np.where(is_own, np.maximum(np.sqrt(variances), _LEAST_SPREAD), 1)
    # In a column with long tails, a value must lie further out to be as odd.
    reach = np.sort(np.abs(numbers - centers[groups]) / spreads[groups])[-1 - tail]
    return UsualNumbers(centers, spreads * max(1, reach / _ONE_PERCENT))


def _usual_levels(feature: Feature, cells: pl.Series, groups: Codes, is_tiny: Flags) -> UsualLevels:
    questions, width = shape_of_levels(feature)
    counts = np.zeros((questions, len(is_tiny), width))
    for own, levels in zip(counts, levels_of(feature, cells), strict=True):
        cell = (groups * width + levels)[levels >= 0]
        own += np.bincount(cell, minlength=own.size).reshape(own.shape)
    overall = counts.sum(axis=1, keepdims=True) + 0.5
    counts[:, is_tiny] = 0
    # Each group gets one more row, shared out as in the whole table, so that no share is zero.
    counts += overall / overall.sum(axis=2, keepdims=True)
    surprises = np.log(counts.max(axis=2, keepdims=True) / counts)
    # A level that the fit met is never very odd by itself.
    return UsualLevels(np.minimum(surprises, VERY_ODD - 1))
