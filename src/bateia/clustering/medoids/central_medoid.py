"""The k-means loop, with each group represented by its row nearest the mean."""

import numpy as np

from bateia.clustering.kmeans.fitting import KMeansSettings, kmeans
from bateia.clustering.partition import Partition, squared_errors
from bateia.clustering.predictors import Nearest, nearest
from bateia.clustering.tiles import SQUARED
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.workers import Workers


def central_medoid(settings: KMeansSettings, rows: Floats, k: int, workers: Workers) -> Partition:
    """Starts from k-means' groups: from drawn rows this loop sticks within a few steps."""
    labels, converged = kmeans(settings, rows, k, workers).labels, False
    for _ in range(settings.max_iter):
        medoids = _nearest_the_means(rows, labels, k)
        before, labels = labels, nearest(rows, rows[medoids], SQUARED, workers)[0]
        if converged := np.array_equal(labels, before):
            break
    predictor = Nearest(rows[medoids], np.arange(k, dtype=np.int32))
    return Partition(labels, predictor, converged, medoids).by_size()


def _nearest_the_means(rows: Floats, labels: Codes, k: int) -> Ints:
    errors, lowest = squared_errors(rows, labels), np.full(k, np.inf)
    np.minimum.at(lowest, labels, errors)
    nearest_rows = np.flatnonzero(errors == lowest[labels])
    return nearest_rows[np.unique(labels[nearest_rows], return_index=True)[1]]
