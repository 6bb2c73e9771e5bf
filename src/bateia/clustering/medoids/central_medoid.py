"""The k-means loop, with each group represented by its row nearest the mean."""

import numpy as np

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.kmeans.fitting import ROWS_FOR_STARTS, kmeans
from bateia.clustering.metric import EUCLIDEAN_ONLY
from bateia.clustering.partition import Partition, squared_errors
from bateia.clustering.predictors import Nearest, nearest
from bateia.clustering.tiles import SQUARED
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.workers import Workers


def central_medoid(config: FitConfig, rows: Floats, k: int, workers: Workers) -> Partition:
    """Alternate between choosing each group's most central row and assigning the rows to those.

    It starts from k-means' groups, because from drawn rows it sticks within a few steps.
    """
    labels, converged = kmeans(config, rows, k, workers).labels, False
    for _ in range(config.max_iter):
        medoids = _nearest_the_means(rows, labels, k)
        before, labels = labels, nearest(rows, rows[medoids], SQUARED, workers)[0]
        if converged := np.array_equal(labels, before):
            break
    return Partition(labels, Nearest(rows[medoids]), converged, medoids).by_size()


CENTRAL_MEDOID = Method(
    "central-medoid",
    central_medoid,
    metrics=EUCLIDEAN_ONLY,
    uses_starts=True,
    rows_for_starts=ROWS_FOR_STARTS,
    has_formula=True,
)


def _nearest_the_means(rows: Floats, labels: Codes, k: int) -> Ints:
    """Find the first row of each group that is nearest to the group's mean."""
    errors, lowest = squared_errors(rows, labels), np.full(k, np.inf)
    np.minimum.at(lowest, labels, errors)
    nearest_rows = np.flatnonzero(errors == lowest[labels])
    return nearest_rows[np.unique(labels[nearest_rows], return_index=True)[1]]
