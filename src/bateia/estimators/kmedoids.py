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
    """Groups around rows of the data, their medoids, found by FasterPAM.

    It makes the sum of the distances, not squared, from the rows to their medoids small, so
    outliers pull less than in k-means. The arguments are checked by `fit`.

    Args:
        n_clusters: The number of groups.
        metric: "euclidean" ("l2"), "manhattan" ("cityblock", "l1") or "cosine". With "precomputed",
            `fit` takes a square matrix of distances and uses it whole.
        method: "pam" or "alternate". It has no effect, and keeps scikit-learn-extra's scripts
            running.
        init: "k-means++" or "random". "k-medoids++", "heuristic" and "build" all mean "k-means++".
        n_init: How many starts to try. The best one is run to its end.
        max_iter: The most passes over the rows in search of a swap.
        random_state: A seed or a NumPy random state for the starts, or None for new ones each time.
        limits: A `bateia.Limits`, or None for the defaults. Past its `pairwise_rows` the medoids
            are sought in a sample, with a warning.

    Attributes:
        medoid_indices_: The position of each group's medoid among the fitted rows.
        cluster_centers_: The medoids themselves, or None with `metric="precomputed"`.
        labels_: The group of each fitted row. Group 0 is the largest.
        inertia_: The sum of the distances from the rows to their medoids.
        n_iter_: The passes over the rows that the last search made.
        n_features_in_: The number of columns fitted.
        feature_names_in_: Their names, if `X` had names that are all strings.

    Examples:
        >>> from bateia.estimators import KMedoids
        >>> rows = [[0, 0], [0, 2], [2, 0], [10, 10], [10, 12]]
        >>> KMedoids(2, metric="manhattan", random_state=0).fit(rows).inertia_
        6.0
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
        """Find the medoids.

        Args:
            X: The rows: an array, a table or a sparse matrix of finite numbers.
                With `metric="precomputed"`, the square matrix of their distances.
            y: Ignored. It is there for scikit-learn's pipelines.

        Returns:
            The estimator, fitted.

        Raises:
            InputError: If an argument or `X` is not valid, or there are fewer distinct rows than
                groups.
            LimitError: If a sparse `X` is too large to be made dense.

        Examples:
            >>> from bateia.estimators import KMedoids
            >>> rows = [[0, 0], [0, 2], [2, 0], [10, 10], [10, 12]]
            >>> KMedoids(2, random_state=0).fit(rows).labels_.tolist()
            [0, 0, 0, 1, 1]
        """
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
        """Measure the distance from each row to each medoid.

        Args:
            X: Rows with the fitted columns. With `metric="precomputed"`, each row's distances
                to all the fitted rows.

        Returns:
            Distances in `metric`, with a column for each group.

        Raises:
            NotFittedError: If `fit` has not been called.
            InputError: If `X` is not finite numbers in the fitted columns.

        Examples:
            >>> from bateia.estimators import KMedoids
            >>> rows = [[0, 0], [0, 2], [2, 0], [10, 10], [10, 12]]
            >>> model = KMedoids(2, metric="manhattan", random_state=0).fit(rows)
            >>> model.transform([[1, 11]]).tolist()
            [[12.0, 10.0]]
        """
        check_is_fitted(self)
        if self.cluster_centers_ is None:
            return self._distances(X, reset=False)[:, self.medoid_indices_]
        metric = self._metric()
        points, medoids = map(metric.embed, (self._rows(X, reset=False), self.cluster_centers_))
        with Workers() as workers:
            columns = [nearest(points, medoid[None], metric.form, workers)[1] for medoid in medoids]
        return np.column_stack(columns)

    def _fit_rows(self, rows: Floats, k: int, config: FitConfig, workers: Workers) -> None:
        """Choose medoids among the rows, and set the fitted attributes."""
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
        """Choose medoids from a square matrix of distances, and set the fitted attributes."""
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
