"""The hierarchies behind scikit-learn's interface."""

from typing import Any, Self, cast

import numpy as np

from bateia.clustering.kmeans import KMeansSettings
from bateia.clustering.partition import Hierarchy
from bateia.errors import InputError
from bateia.estimators.base import MethodEstimator
from bateia.runtime.arguments import not_negative, one_of
from bateia.runtime.limits import Limits
from bateia.runtime.randomness import RandomState, random_seed
from bateia.runtime.workers import Workers
from bateia.text import Message


class _TreeEstimator(MethodEstimator):
    n_clusters: int | None
    distance_threshold: float | None
    random_state: RandomState

    def _fit_tree(self, method: str, X: Any) -> Self:
        threshold = self.distance_threshold
        if (self.n_clusters is None) == (threshold is None):
            raise InputError(Message("estimators.k_or_threshold"))
        rows, settings = (
            self._rows(X, reset=True),
            KMeansSettings(seed=random_seed(self.random_state)),
        )
        with Workers() as workers:
            k = self.n_clusters if threshold is None else 1
            partition = self._run(method, rows, k, settings, workers)
            tree = cast(Hierarchy, partition.hierarchy)
            if threshold is not None:
                # As in scikit-learn, a merge at exactly the threshold is not made.
                height = np.nextafter(not_negative("distance_threshold", threshold), 0)
                partition = tree.cut(tree.groups_at(float(height), workers), workers)
            self.linkage_ = tree.linkage(workers)
        self._keep(partition)
        self.n_clusters_ = partition.k
        self.n_leaves_ = len(self.linkage_) + 1
        self.children_ = self.linkage_[:, :2].astype(np.intp)
        self.distances_ = self.linkage_[:, 2]
        return self


class AgglomerativeClustering(_TreeEstimator):
    """A tree from the bottom up, with `linkage` "ward", "average", "complete" or "single".

    `linkage_` is the tree in SciPy's format, and `predict` gives the nearest fitted row's group.
    The whole tree and its distances are always computed. Past `limits` it is built on a sample,
    drawn by `random_state`, with a warning.
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: str = "euclidean",
        linkage: str = "ward",
        distance_threshold: float | None = None,
        compute_full_tree: bool | str = "auto",
        compute_distances: bool = False,
        random_state: RandomState = 0,
        limits: Limits | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.linkage = linkage
        self.distance_threshold = distance_threshold
        self.compute_full_tree = compute_full_tree
        self.compute_distances = compute_distances
        self.random_state = random_state
        self.limits = limits

    def fit(self, X: Any, y: Any = None) -> Self:
        one_of("linkage", self.linkage, ("ward", "average", "complete", "single"))
        return self._fit_tree(self.linkage, X)


class DivisiveClustering(_TreeEstimator):
    """A tree from the top down, with `method` "diana" or "bisecting".

    `linkage_` is the tree in SciPy's format. Past `limits.pairwise_rows` DIANA builds it on a
    sample, with a warning.
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        method: str = "diana",
        metric: str = "euclidean",
        distance_threshold: float | None = None,
        random_state: RandomState = 0,
        limits: Limits | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.metric = metric
        self.distance_threshold = distance_threshold
        self.random_state = random_state
        self.limits = limits

    def fit(self, X: Any, y: Any = None) -> Self:
        one_of("method", self.method, ("diana", "bisecting"))
        return self._fit_tree(self.method, X)
