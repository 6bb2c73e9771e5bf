"""K-medoids behind scikit-learn's interface."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from bateia.clustering.kmeans import KMeansSettings
from bateia.clustering.predictors import nearest
from bateia.estimators.base import MethodEstimator
from bateia.runtime.arguments import whole_number
from bateia.runtime.arrays import Floats
from bateia.runtime.limits import Limits
from bateia.runtime.randomness import RandomState, random_seed
from bateia.runtime.workers import Workers


class KMedoids(ClassNamePrefixFeaturesOutMixin, TransformerMixin, MethodEstimator):
    """Groups around rows of the data, by FasterPAM.

    `metric` is "euclidean", "manhattan" or "cosine", and `init` is "k-means++" or "random".
    `inertia_` is the sum of the distances, not squared, from the rows to their medoids. Past
    `limits.pairwise_rows` the medoids are sought in a sample, with a warning.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str = "euclidean",
        init: str = "k-means++",
        n_init: int = 10,
        max_iter: int = 300,
        random_state: RandomState = None,
        limits: Limits | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state
        self.limits = limits

    def fit(self, X: Any, y: Any = None) -> Self:
        restarts, seed = whole_number("n_init", self.n_init), random_seed(self.random_state)
        settings = KMeansSettings(self.init, restarts, self.max_iter, seed)
        rows, metric = self._rows(X, reset=True), self._metric()
        with Workers() as workers:
            partition = self._run("kmedoids", rows, self.n_clusters, settings, workers)
            points = metric.embed(rows)
            _, distances = nearest(points, points[partition.medoids], metric.form, workers)
        self._keep(partition)
        self.medoid_indices_ = partition.medoids
        self.cluster_centers_ = rows[partition.medoids]
        self.inertia_ = float(distances.sum())
        self.n_iter_ = partition.passes
        self._n_features_out = partition.k
        return self

    def transform(self, X: Any) -> Floats:
        """The distance from each row to each medoid."""
        check_is_fitted(self)
        metric = self._metric()
        points, medoids = map(metric.embed, (self._rows(X, reset=False), self.cluster_centers_))
        with Workers() as workers:
            columns = [nearest(points, medoid[None], metric.form, workers)[1] for medoid in medoids]
        return np.column_stack(columns)
