"""K-means behind scikit-learn's interface."""

from contextlib import suppress
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from bateia.clustering.base import FitConfig
from bateia.clustering.kmeans.fitting import absolute_tolerance, best_of_restarts
from bateia.clustering.kmeans.lloyd import Fit, lloyd, nearest_centers, row_blocks
from bateia.clustering.rows import distinct_rows, require_distinct_rows
from bateia.errors import InputError
from bateia.estimators.base import Estimator
from bateia.estimators.inputs import checked_weights
from bateia.runtime.arguments import not_negative, one_of, whole_number
from bateia.runtime.arrays import Codes, Floats, frozen_floats
from bateia.runtime.magnitudes import LARGEST
from bateia.runtime.randomness import RandomState, random_seed, random_source
from bateia.runtime.workers import Workers
from bateia.text import Message


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """K-means, with the parameters and fitted attributes of `sklearn.cluster.KMeans`.

    `init` is "k-means++", "random", a function `(X, n_clusters, random_state)` that gives
    starting centres, or an array of them, which runs Lloyd's iterations once from there.
    `n_init="auto"` means 10. `verbose`, `copy_x` and `algorithm` are accepted so that scripts keep
    running; none of them changes the answer. Sparse input is made dense.

    A row with a `sample_weight` of 3 counts as three rows. One of weight 0 gets a label, and has
    no part in the fit.
    """

    cluster_centers_: Floats

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: RandomState = None,
        copy_x: bool = True,
        algorithm: str = "lloyd",
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        k = whole_number("n_clusters", self.n_clusters)
        rows = self._rows(X, reset=True)
        weights = checked_weights(sample_weight, len(rows))
        require_distinct_rows(rows, k)
        with Workers() as workers:
            fit = self._best_fit(rows, weights, k, workers)
            self.n_iter_ = fit.iterations
            if weights is not None:
                # The fit saw only the rows that count, and their weights on another scale.
                fit = nearest_centers(row_blocks(rows, workers, weights), fit.centers)
        self.cluster_centers_ = fit.centers
        self.labels_ = fit.labels
        self.inertia_ = fit.inertia
        self._n_features_out = k
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> Codes:
        """Fit, and give the group of each row."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Floats:
        """Fit, and give the distance from each row to each centre."""
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def predict(self, X: Any) -> Codes:
        """The nearest centre of each row."""
        return self._assign(X).labels

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the inertia of `X` around the fitted centres."""
        return -self._assign(X, sample_weight).inertia

    def transform(self, X: Any) -> Floats:
        """The distance from each row to each centre."""
        check_is_fitted(self)
        return np.asarray(cdist(self._rows(X, reset=False), self.cluster_centers_))

    def _best_fit(self, rows: Floats, weights: Floats | None, k: int, workers: Workers) -> Fit:
        one_of("algorithm", self.algorithm, ("lloyd", "elkan"))
        not_negative("tol", self.tol)
        restarts = 10 if self.n_init == "auto" else whole_number("n_init", self.n_init)
        max_iter = whole_number("max_iter", self.max_iter)
        random = random_source(self.random_state)
        counted, weights = (rows, None) if weights is None else _rows_that_count(rows, weights, k)
        if isinstance(self.init, str):
            config = FitConfig(
                init=self.init,
                restarts=restarts,
                max_iter=max_iter,
                seed=random_seed(self.random_state),
                tolerance=self.tol,
            )
            return best_of_restarts(counted, k, config, workers, weights)
        starts = [self.init]
        if callable(self.init):
            starts = [self.init(rows, k, random_state=random) for _ in range(restarts)]
        blocks = row_blocks(counted, workers, weights)
        tolerance = absolute_tolerance(counted, self.tol)
        fits = (lloyd(blocks, self._checked(start, k), max_iter, tolerance) for start in starts)
        return min(fits, key=lambda fit: fit.inertia)

    def _assign(self, X: Any, sample_weight: Any = None) -> Fit:
        check_is_fitted(self)
        rows = self._rows(X, reset=False)
        weights = checked_weights(sample_weight, len(rows))
        with Workers() as workers:
            return nearest_centers(row_blocks(rows, workers, weights), self.cluster_centers_)

    def _checked(self, start: Any, k: int) -> Floats:
        with suppress(TypeError, ValueError):
            centers = np.asarray(start, np.float64)
            if centers.shape == (k, self.n_features_in_) and (np.abs(centers) <= LARGEST).all():
                return centers
        raise InputError(Message("groups.bad_start", k=k, features=self.n_features_in_))


def _rows_that_count(rows: Floats, weights: Floats, k: int) -> tuple[Floats, Floats | None]:
    """The rows of weight over 0, and their weights scaled to about 1, or None if all are equal."""
    if not weights.all():
        rows = frozen_floats(rows[weights > 0])
        weights = weights[weights > 0]
    if (distinct := distinct_rows(rows, k)) < k:
        raise InputError(Message("estimators.too_few_weighted", k=k, distinct=distinct))
    if weights.min() == weights.max():
        return rows, None
    # Scaling by a power of two is exact, so whole weights still add up as repeated rows do.
    return rows, np.ldexp(weights, -np.frexp(weights.mean())[1])
