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

    It looks for the centres that make the sum of the rows' squared distances to them smallest.
    The arguments are checked by `fit`. Sparse input is made dense.

    Args:
        n_clusters: The number of groups.
        init: "k-means++", "random", a function `(X, n_clusters, random_state)` that gives
            starting centres, or an array of them, which runs Lloyd's iterations once from there.
        n_init: How many starts to try. The best fit wins, and "auto" means 10.
        max_iter: The most iterations of one start.
        tol: A start ends once the centres' squared moves sum to this share of the columns' mean
            variance.
        verbose: Has no effect.
        random_state: A seed or a NumPy random state for the starts, or None for new ones each time.
        copy_x: Has no effect: `X` is never changed.
        algorithm: "lloyd" or "elkan", which give the same answer by the same code.

    Attributes:
        cluster_centers_: The centres, a row for each group.
        labels_: The group of each fitted row.
        inertia_: The weighted sum of the rows' squared distances to their centres.
        n_iter_: The iterations of the run that won.
        n_features_in_: The number of columns fitted.
        feature_names_in_: Their names, if `X` had names that are all strings.

    Examples:
        >>> from bateia.estimators import KMeans
        >>> rows = [[0, 0], [0, 2], [2, 0], [10, 10], [10, 12]]
        >>> KMeans(n_clusters=2, init=[[0, 0], [9, 9]]).fit(rows).cluster_centers_.round(2).tolist()
        [[0.67, 0.67], [10.0, 11.0]]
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
        """Find the centres.

        Args:
            X: The rows: an array, a table or a sparse matrix of finite numbers.
            y: Ignored. It is there for scikit-learn's pipelines.
            sample_weight: How many rows each row counts as, or None for one each.
                A row of weight 0 gets a label, and has no part in the fit.

        Returns:
            The estimator, fitted.

        Raises:
            InputError: If an argument, `X` or a weight is not valid, or there are fewer distinct
                rows than groups.
            LimitError: If a sparse `X` is too large to be made dense.

        Examples:
            >>> from bateia.estimators import KMeans
            >>> rows = [[0, 0], [0, 2], [2, 0], [10, 10], [10, 12]]
            >>> KMeans(1).fit(rows, sample_weight=[3, 1, 0, 0, 0]).cluster_centers_.tolist()
            [[0.0, 0.5]]
        """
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
        """Fit, and give the group of each row.

        Args:
            X: The rows: an array, a table or a sparse matrix of finite numbers.
            y: Ignored. It is there for scikit-learn's pipelines.
            sample_weight: How many rows each row counts as, or None for one each.

        Returns:
            The same as `labels_`.

        Raises:
            InputError: If an argument, `X` or a weight is not valid, or there are fewer distinct
                rows than groups.
            LimitError: If a sparse `X` is too large to be made dense.

        Examples:
            >>> from bateia.estimators import KMeans
            >>> rows = [[0, 0], [0, 2], [2, 0], [10, 10], [10, 12]]
            >>> KMeans(2, init=[[0, 0], [9, 9]]).fit_predict(rows).tolist()
            [0, 0, 0, 1, 1]
        """
        return self.fit(X, sample_weight=sample_weight).labels_

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Floats:
        """Fit, and give the distance from each row to each centre.

        Args:
            X: The rows: an array, a table or a sparse matrix of finite numbers.
            y: Ignored. It is there for scikit-learn's pipelines.
            sample_weight: How many rows each row counts as, or None for one each.

        Returns:
            Euclidean distances, with a column for each group.

        Raises:
            InputError: If an argument, `X` or a weight is not valid, or there are fewer distinct
                rows than groups.
            LimitError: If a sparse `X` is too large to be made dense.

        Examples:
            >>> from bateia.estimators import KMeans
            >>> rows = [[0, 0], [0, 2], [2, 0], [10, 10], [10, 12]]
            >>> KMeans(2, init=[[0, 0], [9, 9]]).fit_transform(rows)[-1].round(1).tolist()
            [14.7, 1.0]
        """
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def predict(self, X: Any) -> Codes:
        """Give each row the group of its nearest centre.

        Args:
            X: Rows with the fitted columns.

        Returns:
            The number of each row's group.

        Raises:
            NotFittedError: If `fit` has not been called.
            InputError: If `X` is not finite numbers in the fitted columns.

        Examples:
            >>> from bateia.estimators import KMeans
            >>> rows = [[0, 0], [0, 2], [2, 0], [10, 10], [10, 12]]
            >>> KMeans(2, init=[[0, 0], [9, 9]]).fit(rows).predict([[8, 8], [1, 1]]).tolist()
            [1, 0]
        """
        return self._assign(X).labels

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Measure how near the rows lie to the fitted centres. Higher is better.

        Args:
            X: Rows with the fitted columns.
            y: Ignored. It is there for scikit-learn's pipelines.
            sample_weight: How many rows each row counts as, or None for one each.

        Returns:
            Minus the inertia of `X` around those centres.

        Raises:
            NotFittedError: If `fit` has not been called.
            InputError: If `X` is not finite numbers in the fitted columns, or a weight is
                not valid.

        Examples:
            >>> from bateia.estimators import KMeans
            >>> rows = [[0, 0], [0, 2], [2, 0], [10, 10], [10, 12]]
            >>> KMeans(2, random_state=0).fit(rows).score([[10, 14]])
            -9.0
        """
        return -self._assign(X, sample_weight).inertia

    def transform(self, X: Any) -> Floats:
        """Measure the distance from each row to each centre.

        Args:
            X: Rows with the fitted columns.

        Returns:
            Euclidean distances, with a column for each group.

        Raises:
            NotFittedError: If `fit` has not been called.
            InputError: If `X` is not finite numbers in the fitted columns.

        Examples:
            >>> from bateia.estimators import KMeans
            >>> rows = [[0, 0], [0, 2], [2, 0], [10, 10], [10, 12]]
            >>> KMeans(2, init=[[0, 0], [9, 9]]).fit(rows).transform([[10, 14]]).round(1).tolist()
            [[16.3, 3.0]]
        """
        check_is_fitted(self)
        return np.asarray(cdist(self._rows(X, reset=False), self.cluster_centers_))

    def _best_fit(self, rows: Floats, weights: Floats | None, k: int, workers: Workers) -> Fit:
        """Check the arguments, and fit from each start that `init` gives."""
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
        """Find each row's nearest centre, and the inertia."""
        check_is_fitted(self)
        rows = self._rows(X, reset=False)
        weights = checked_weights(sample_weight, len(rows))
        with Workers() as workers:
            return nearest_centers(row_blocks(rows, workers, weights), self.cluster_centers_)

    def _checked(self, start: Any, k: int) -> Floats:
        """Check the centres that a user gave as a start."""
        with suppress(TypeError, ValueError):
            centers = np.asarray(start, np.float64)
            if centers.shape == (k, self.n_features_in_) and (np.abs(centers) <= LARGEST).all():
                return centers
        raise InputError(Message("groups.bad_start", k=k, features=self.n_features_in_))


def _rows_that_count(rows: Floats, weights: Floats, k: int) -> tuple[Floats, Floats | None]:
    """Drop the rows of no weight, and rescale the other weights, or give None if they are equal."""
    if not weights.all():
        rows = frozen_floats(rows[weights > 0])
        weights = weights[weights > 0]
    if (distinct := distinct_rows(rows, k)) < k:
        raise InputError(Message("estimators.too_few_weighted", k=k, distinct=distinct))
    if weights.min() == weights.max():
        return rows, None
    # Scaling by a power of two is exact, so whole weights still add up as repeated rows do.
    return rows, np.ldexp(weights, -np.frexp(weights.mean())[1])
