"""What the estimators share: checking input, and adapting a method of `bateia.cluster`."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.metric import Metric
from bateia.clustering.partition import Partition, size_order
from bateia.errors import InputError, LimitError
from bateia.estimators.inputs import checked_distances, checked_square
from bateia.runtime.arguments import one_of
from bateia.runtime.arrays import Codes, Floats, Ints, frozen_floats
from bateia.runtime.limits import Limits
from bateia.runtime.magnitudes import LARGEST, SMALLEST_SPREAD, require_measurable
from bateia.runtime.workers import Workers
from bateia.text import Message

_METRICS = {
    "euclidean": "euclidean",
    "l2": "euclidean",
    "manhattan": "manhattan",
    "cityblock": "manhattan",
    "l1": "manhattan",
    "cosine": "cosine",
}


class Estimator(ClusterMixin, BaseEstimator):
    """A scikit-learn clusterer that checks its rows as all of Bateia's do."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _rows(self, X: Any, reset: bool) -> Floats:
        """Check `X`, and make it dense. With `reset`, its columns become the fitted ones."""
        try:
            X = validate_data(self, X, reset=reset, dtype=np.float64, accept_sparse="csr")
        except ValueError as error:
            raise InputError(Message("groups.not_numbers", cause=str(error))) from None
        rows = frozen_floats(_dense(X) if issparse(X) else X)
        if not SMALLEST_SPREAD <= max(-rows.min(), rows.max()) <= LARGEST:
            names = getattr(self, "feature_names_in_", range(rows.shape[1]))
            for name, column in zip(names, rows.T, strict=True):
                require_measurable(str(name), column.min(), column.max())
        return rows


class MethodEstimator(Estimator):
    """An estimator over a method of the registry, which may also take a matrix of distances."""

    metric: str
    limits: Limits | None
    labels_: Codes

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self._precomputed
        tags.input_tags.positive_only = self._precomputed
        tags.input_tags.sparse = not self._precomputed
        return tags

    def predict(self, X: Any) -> Codes:
        """Give each row a group, by the fitted medoids, rows or splits.

        Args:
            X: Rows with the fitted columns. With `metric="precomputed"`, each row's distances
                to all the fitted rows.

        Returns:
            The number of each row's group.

        Raises:
            NotFittedError: If `fit` has not been called.
            InputError: If `X` is not finite numbers in the fitted columns.

        Examples:
            >>> from bateia.estimators import AgglomerativeClustering
            >>> rows = [[0, 0], [0, 2], [2, 0], [10, 10], [10, 12]]
            >>> AgglomerativeClustering(2).fit(rows).predict([[8, 8], [1, 1]]).tolist()
            [1, 0]
        """
        check_is_fitted(self)
        if self._precomputed:
            nearest = self._distances(X, reset=False)[:, self._landmarks].argmin(axis=1)
            return np.asarray(self._landmark_labels[nearest])
        with Workers() as workers:
            return self._predictor.assign(self._rows(X, reset=False), workers)

    @property
    def _precomputed(self) -> bool:
        return self.metric == "precomputed"

    def _distances(self, X: Any, reset: bool) -> Floats:
        """Check `X` as distances: between all its rows with `reset`, else to the fitted ones."""
        if issparse(X):
            raise InputError(Message("estimators.sparse_distances"))
        distances = checked_distances(self._rows(X, reset))
        return checked_square(distances) if reset else distances

    def _run(
        self, method: Method, rows: Floats, k: int, config: FitConfig, workers: Workers
    ) -> Partition:
        """Fit with the estimator's metric and limits, and warn if only a sample was searched."""
        config = replace(config, metric=self._metric(), limits=self.limits or Limits())
        partition = method.fitter(config)(rows, k, workers)
        if sample := partition.searched_rows:
            warnings.warn(str(method.sampling_note(sample, len(rows))), stacklevel=4)
        return partition

    def _keep(self, partition: Partition) -> None:
        self.labels_ = partition.labels
        self._predictor = partition.predictor

    def _keep_precomputed(self, labels: Codes, landmarks: Ints, landmark_labels: Codes) -> None:
        """Number the groups by size. New rows will join the nearest of the rows at `landmarks`."""
        numbers = np.argsort(size_order(labels)).astype(np.int32)
        self.labels_ = numbers[labels]
        self._landmarks = landmarks
        self._landmark_labels = numbers[landmark_labels]

    def _metric(self) -> Metric:
        one_of("metric", self.metric, (*_METRICS, "precomputed"))
        return Metric(_METRICS[self.metric])


def _dense(sparse: Any) -> Any:
    """Make a sparse matrix dense, unless it would pass the limit on cells."""
    (rows, columns), limit = sparse.shape, Limits().cells
    if rows * columns > limit:
        raise LimitError(Message("estimators.too_sparse", rows=rows, columns=columns, limit=limit))
    return sparse.toarray()
