"""K-medoids behind scikit-learn's interface."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from bateia.clustering.base import FitConfig
from bateia.clustering.medoids.kmedoids import KMEDOIDS, best_search
from bateia.clustering.precomputed import StoredDistances
from bateia.clustering.predictors import nearest
from bateia.clustering.rows import require_distinct_rows
from bateia.errors import InputError
from bateia.estimators.base import MethodEstimator
from bateia.runtime.arguments import one_of, whole_number
from bateia.runtime.arrays import Floats
from bateia.runtime.limits import Limits
from bateia.runtime.randomness import RandomState, random_seed
from bateia.runtime.workers import Workers
from bateia.text import Message

_STARTS = {
    "k-means++": "k-means++",
    "random": "random",
    "k-medoids++": "k-means++",
    "heuristic": "k-means++",
    "build": "k-means++",
}


class KMedoids(ClassNamePrefixFeaturesOutMixin, TransformerMixin, MethodEstimator):
    """Groups around rows of the data, by FasterPAM.

    `metric` is "euclidean", "manhattan", "cosine" or "precomputed". `inertia_` is the sum of the
    distances, not squared, from the rows to their medoids. Past `limits.pairwise_rows` the medoids
    are sought in a sample, with a warning.

    With "precomputed", `fit` takes a square matrix of distances and uses it whole, `predict` and
    `transform` take distances to all the fitted rows, and `cluster_centers_` is None.

    `init` is "k-means++" or "random". So that scripts for scikit-learn-extra keep running,
    "k-medoids++", "heuristic" and "build" all mean "k-means++", and `method` has no effect.
    """

    cluster_centers_: Floats | None

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str = "euclidean",
        method: str = "pam",
        init: str = "k-means++",
        n_init: int = 10,
        max_iter: int = 300,
        random_state: RandomState = None,
        limits: Limits | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.method = method
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state
        self.limits = limits

    def fit(self, X: Any, y: Any = None) -> Self:
        k = whole_number("n_clusters", self.n_clusters)
        one_of("method", self.method, ("pam", "alternate"))
        config = FitConfig(
            init=_STARTS[one_of("init", self.init, _STARTS)],
            restarts=whole_number("n_init", self.n_init),
            max_iter=self.max_iter,
            seed=random_seed(self.random_state),
        )
        with Workers() as workers:
            if self._precomputed:
                self._fit_distances(self._distances(X, reset=True), k, config, workers)
            else:
                self._fit_rows(self._rows(X, reset=True), k, config, workers)
        self._n_features_out = k
        return self

    def transform(self, X: Any) -> Floats:
        """The distance from each row to each medoid."""
        check_is_fitted(self)
        if self.cluster_centers_ is None:
            return self._distances(X, reset=False)[:, self.medoid_indices_]
        metric = self._metric()
        points, medoids = map(metric.embed, (self._rows(X, reset=False), self.cluster_centers_))
        with Workers() as workers:
            columns = [nearest(points, medoid[None], metric.form, workers)[1] for medoid in medoids]
        return np.column_stack(columns)

    def _fit_rows(self, rows: Floats, k: int, config: FitConfig, workers: Workers) -> None:
        metric = self._metric()
        points = metric.embed(rows)
        require_distinct_rows(points, k)
        partition = self._run(KMEDOIDS, rows, k, config, workers)
        _, distances = nearest(points, points[partition.medoids], metric.form, workers)
        self._keep(partition)
        self.medoid_indices_ = partition.medoids
        self.cluster_centers_ = rows[partition.medoids]
        self.inertia_ = float(distances.sum())
        self.n_iter_ = partition.passes

    def _fit_distances(self, matrix: Floats, k: int, config: FitConfig, workers: Workers) -> None:
        require_distinct_rows(matrix, k)
        distances = StoredDistances(matrix)
        search = best_search(distances, k, config, workers)
        labels, _, _ = distances.two_nearest(search.medoids)
        # Rows at distance 0 from each other can differ in their other distances, and so pass above.
        if (found := len(np.unique(labels))) < k:
            raise InputError(Message("groups.too_few_distinct", k=k, distinct=found))
        self._keep_precomputed(labels, search.medoids, np.arange(k, dtype=np.int32))
        self.medoid_indices_ = search.medoids[np.argsort(self._landmark_labels)]
        self.cluster_centers_ = None
        self.inertia_ = search.loss
        self.n_iter_ = search.passes
