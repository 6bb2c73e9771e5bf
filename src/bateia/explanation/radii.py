"""How far the fitted groups extend, to tell when new rows lie beyond them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from bateia.clustering.partition import group_means, squared_errors
from bateia.explanation.inputs import ExplanationInput
from bateia.runtime.arrays import Codes, Flags, Floats
from bateia.tables.preparing.features import NumericFeature
from bateia.tables.preparing.preparation import Preparation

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
    rows, labels = inputs.table.rows, inputs.labels + 1  # noise is group 0 here
    if inputs.full_stats:
        means, farthest = inputs.full_stats.anchors, inputs.full_stats.farthest
    else:
        farthest = np.zeros(inputs.k + 1)
        np.maximum.at(farthest, labels, np.sqrt(squared_errors(rows, labels)))
        means, farthest = group_means(rows, labels, inputs.k + 1)[1:], farthest[1:]
    # A group of a few equal rows would otherwise reach nowhere.
    radii = _BEYOND_THE_FARTHEST * np.maximum(farthest, np.median(farthest))
    return ClusterRadii(means, radii + 1e-9 * np.abs(rows[0]).max())


def are_out_of_range(values: pl.DataFrame, preparation: Preparation) -> Flags:
    """Preparation clips a wild value, so that distance alone would miss it."""
    found = np.zeros(len(values), bool)
    for feature in preparation.features:
        if isinstance(feature, NumericFeature):
            slack = _BEYOND_THE_RANGE * (feature.high - feature.low)
            numbers = values[feature.name].to_numpy()
            found |= (numbers < feature.low - slack) | (numbers > feature.high + slack)
    return found
