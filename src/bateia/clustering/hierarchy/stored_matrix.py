"""Average and complete linkage, which need the distance of every pair of rows."""

import numpy as np

from bateia.clustering.tiles import EUCLIDEAN, MANHATTAN, SQUARED
from bateia.runtime.arrays import Floats
from bateia.runtime.workers import Workers

_SCIPY_NAMES = {EUCLIDEAN: "euclidean", SQUARED: "sqeuclidean", MANHATTAN: "cityblock"}


def matrix_linkage(method: str, points: Floats, form: int, workers: Workers) -> Floats:
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import pdist

    if len(points) == 1:
        return np.empty((0, 4))
    return np.asarray(linkage(pdist(points, _SCIPY_NAMES[form]), method))
