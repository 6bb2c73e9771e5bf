"""How far the fitted groups extend, to tell when new rows lie beyond them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from bateia.explanation.inputs import ExplanationInput
from bateia.runtime.arrays import Codes, Flags, Floats
from bateia.tables.preparing.features import NumericFeature
from bateia.tables.preparing.preparation import Preparation

# Judgements: these multiples leave room for fresh rows of the same kind as the fitted ones.
_BEYOND_THE_FARTHEST = 1.5
_BEYOND_THE_RANGE = 0.5


@dataclass(frozen=True)
class ClusterRadii:
    means: Floats
    radii: Floats

    def are_beyond(self, rows: Floats, labels: Codes) -> Flags:
        gaps = rows - self.means[labels]
        distances: Floats = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
        return (labels >= 0) & (distances > self.radii[labels])


def radii_of(inputs: ExplanationInput) -> ClusterRadii:
    means, farthest = inputs.all_rows.extents
    # A group of a few equal rows would otherwise reach nowhere.
    radii = _BEYOND_THE_FARTHEST * np.maximum(farthest, np.median(farthest))
    return ClusterRadii(means, radii + 1e-9 * np.abs(inputs.table.rows[0]).max())


def are_out_of_range(values: pl.DataFrame, preparation: Preparation) -> Flags:
    """Flag rows with a number far outside the fitted range. Clipping would hide it."""
    found = np.zeros(len(values), bool)
    for feature in preparation.features:
        if isinstance(feature, NumericFeature):
            found |= is_out_of_range(values[feature.name], feature)
    return found


def is_out_of_range(values: pl.Series, feature: NumericFeature) -> Flags:
    """Flag the numbers of one column that are far outside its fitted range."""
    slack, numbers = _BEYOND_THE_RANGE * (feature.high - feature.low), values.to_numpy()
    return (numbers < feature.low - slack) | (numbers > feature.high + slack)
