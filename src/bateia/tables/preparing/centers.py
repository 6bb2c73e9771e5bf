"""Groups described in the user's own columns and units."""

import numpy as np
import polars as pl

from bateia.runtime.arrays import Codes
from bateia.runtime.forks import require_polars_threads
from bateia.tables.blanks import without_blanks
from bateia.tables.preparing.features import CategoryFeature, Feature, TickBoxFeature


def group_centers(features: list[Feature], tallies: list[np.ndarray]) -> pl.DataFrame:
    """Tabulate each group's means and commonest categories, over the cells that are not blank."""
    pairs = zip(features, tallies, strict=True)
    return pl.DataFrame({feature.name: _center(feature, tally) for feature, tally in pairs})


def center_tallies(
    features: list[Feature], values: pl.DataFrame, labels: Codes, k: int
) -> list[np.ndarray]:
    """Tally each feature by group: its categories' counts, or sums and a count.

    The tallies of a table's parts add up to the table's.
    """
    require_polars_threads()
    return [_tally(feature, values[feature.name], labels, k) for feature in features]


def _tally(feature: Feature, values: pl.Series, labels: Codes, k: int) -> np.ndarray:
    is_counted = without_blanks(values)[1] & (labels >= 0)
    groups, present = labels[is_counted], values.filter(is_counted)
    if isinstance(feature, CategoryFeature):
        cells = groups * feature.width + feature.positions(present)
        return np.bincount(cells, minlength=k * feature.width).reshape(k, -1)
    if isinstance(feature, TickBoxFeature):
        ticked = [np.bincount(groups, ticks, k) for ticks in feature.ticks(present)]
        return np.column_stack([*ticked, np.bincount(groups, minlength=k)])
    sums = np.bincount(groups, present.to_numpy(), k)
    return np.column_stack([sums, np.bincount(groups, minlength=k)])


def _center(feature: Feature, tally: np.ndarray) -> pl.Series:
    if isinstance(feature, CategoryFeature):
        sizes = tally.sum(axis=1)
        centers = pl.Series(feature.categories).gather(tally.argmax(axis=1))
    elif isinstance(feature, TickBoxFeature):
        sizes = tally[:, -1]
        centers = feature.likeliest(tally[:, :-1] / np.maximum(sizes, 1)[:, None])
    else:
        sizes = tally[:, 1]
        centers = pl.Series(tally[:, 0] / np.maximum(sizes, 1))
        if feature.answers:
            centers = feature.answers.in_words(centers)
        elif feature.is_date:
            centers = centers.round().cast(pl.Int32).cast(pl.Date)
    return centers.scatter(np.flatnonzero(sizes == 0), None)
