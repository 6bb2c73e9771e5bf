"""Average and complete linkage, which need the distance of every pair of rows."""

from functools import partial

import numpy as np

from bateia.clustering.hierarchy.trees import tree_method
from bateia.clustering.metric import NOT_EUCLIDEAN
from bateia.clustering.tiles import EUCLIDEAN, MANHATTAN, SQUARED
from bateia.runtime.arrays import Floats
from bateia.runtime.workers import Workers

_SCIPY_NAMES = {EUCLIDEAN: "euclidean", SQUARED: "sqeuclidean", MANHATTAN: "cityblock"}


def matrix_linkage(method: str, points: Floats, form: int, workers: Workers) -> Floats:
    """Build the tree of one of SciPy's methods from the distances between all the points."""
    from scipy.spatial.distance import pdist

    return _by_scipy(method, pdist(points, _SCIPY_NAMES[form]))


def link_distances(method: str, matrix: Floats, workers: Workers) -> Floats:
    """Build the tree of one of SciPy's methods from a square matrix of distances."""
    from scipy.spatial.distance import squareform

    return _by_scipy(method, squareform(matrix, checks=False))


def _by_scipy(method: str, pairs: Floats) -> Floats:
    from scipy.cluster.hierarchy import linkage

    return np.asarray(linkage(pairs, method)) if len(pairs) else np.empty((0, 4))


AVERAGE = tree_method(
    "average",
    partial(matrix_linkage, "average"),
    "matrix_rows",
    rival_for=NOT_EUCLIDEAN,
    link_distances=partial(link_distances, "average"),
)
COMPLETE = tree_method(
    "complete",
    partial(matrix_linkage, "complete"),
    "matrix_rows",
    link_distances=partial(link_distances, "complete"),
)
