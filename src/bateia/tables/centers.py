"""Groups described in the user's own columns and units."""

import numpy as np
import polars as pl

from bateia.runtime.arrays import Codes
from bateia.tables.features import CategoryFeature, Feature


def group_centers(features: list[Feature], values: pl.DataFrame, labels: Codes) -> pl.DataFrame:
    """Row c has group c's means and commonest categories, over the cells that are not blank."""
    return pl.DataFrame(
        {feature.name: _center(feature, values[feature.name], labels) for feature in features}
    )


def _center(feature: Feature, values: pl.Series, labels: Codes) -> pl.Series:
    k = int(labels.max()) + 1
    groups, present = labels[values.is_not_null().to_numpy()], values.drop_nulls()
    sizes = np.bincount(groups, minlength=k)
    if isinstance(feature, CategoryFeature):
        counts = np.bincount(
            groups * feature.width + feature.positions(present), minlength=k * feature.width
        )
        centers = pl.Series(feature.categories).gather(counts.reshape(k, -1).argmax(axis=1))
    else:
        centers = pl.Series(np.bincount(groups, present.to_numpy(), k) / np.maximum(sizes, 1))
        if feature.is_date:
            centers = centers.round().cast(pl.Int32).cast(pl.Date)
    return centers.scatter(np.flatnonzero(sizes == 0), None)
