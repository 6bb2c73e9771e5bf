"""K-means behind scikit-learn's interface."""

from contextlib import suppress
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import (
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted

from bateia.clustering.kmeans import (
    KMeansSettings,
    absolute_tolerance,
    best_of_restarts,
)
from bateia.clustering.lloyd import Fit, lloyd, nearest_centers, row_blocks
from bateia.clustering.rows import require_distinct_rows
from bateia.errors import InputError
from bateia.estimators.base import Estimator
from bateia.runtime.arguments import not_negative, one_of, whole_number
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.magnitudes import LARGEST
from bateia.runtime.randomness import RandomState, random_seed, random_source
from bateia.runtime.workers import Workers
from bateia.text import Message


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """K-means, with the parameters and fitted attributes of `sklearn.cluster.KMeans`.

    `init` is "k-means++", "random", a function `(X, n_clusters, random_state)` that gives
    starting centres, or an array of them, which runs Lloyd's iterations once from there.
    `n_init="auto"` means 10. `verbose`, `copy_x` and `algorithm` are accepted so that scripts keep
    running; none of them changes the answer. Sparse input is made dense. Rows have no weights.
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

    def fit(self, X: Any, y: Any = None) -> Self:
        k = whole_number("n_clusters", self.n_clusters)
        one_of("algorithm", self.algorithm, ("lloyd", "elkan"))
        not_negative("tol", self.tol)
        restarts = 10 if self.n_init == "auto" else whole_number("n_init", self.n_init)
        max_iter = whole_number("max_iter", self.max_iter)
        random = random_source(self.random_state)
        rows = self._rows(X, reset=True)
        require_distinct_rows(rows, k)
        with Workers() as workers:
            if isinstance(self.init, str):
                seed = random_seed(self.random_state)
                settings = KMeansSettings(
                    init=self.init,
                    restarts=restarts,
                    max_iter=max_iter,
                    seed=seed,
                    tolerance=self.tol,
                )
                fit = best_of_restarts(rows, k, settings, workers)
            else:
                starts = [self.init]
                if callable(self.init):
                    starts = [self.init(rows, k, random_state=random) for _ in range(restarts)]
                blocks, tolerance = row_blocks(rows, workers), absolute_tolerance(rows, self.tol)
                fits = (
                    lloyd(blocks, self._checked(start, k), max_iter, tolerance) for start in starts
                )
                fit = min(fits, key=lambda fit: fit.inertia)
        self.cluster_centers_ = fit.centers
        self.labels_ = fit.labels
        self.inertia_ = fit.inertia
        self.n_iter_ = fit.iterations
        self._n_features_out = k
        return self

    def predict(self, X: Any) -> Codes:
        """The nearest centre of each row."""
        return self._assign(X).labels

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the inertia of `X` around the fitted centres."""
        return -self._assign(X).inertia

    def transform(self, X: Any) -> Floats:
        """The distance from each row to each centre."""
        check_is_fitted(self)
        return np.asarray(cdist(self._rows(X, reset=False), self.cluster_centers_))

    def _assign(self, X: Any) -> Fit:
        check_is_fitted(self)
        with Workers() as workers:
            blocks = row_blocks(self._rows(X, reset=False), workers)
            return nearest_centers(blocks, self.cluster_centers_)

    def _checked(self, start: Any, k: int) -> Floats:
        with suppress(TypeError, ValueError):
            centers = np.asarray(start, np.float64)
            if centers.shape == (k, self.n_features_in_) and (np.abs(centers) <= LARGEST).all():
                return centers
        raise InputError(Message("groups.bad_start", k=k, features=self.n_features_in_))
