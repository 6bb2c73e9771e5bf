"""What the estimators share: checking input, and adapting a method of `bateia.cluster`."""

import warnings
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from bateia.clustering.kmeans import KMeansSettings
from bateia.clustering.methods import ROW_LIMITS, Toolbox
from bateia.clustering.metric import Metric
from bateia.clustering.partition import Partition
from bateia.clustering.rows import require_distinct_rows
from bateia.errors import InputError, LimitError
from bateia.runtime.arguments import one_of, whole_number
from bateia.runtime.arrays import Codes, Floats, frozen_floats
from bateia.runtime.limits import Limits
from bateia.runtime.magnitudes import LARGEST, SMALLEST_SPREAD, require_measurable
from bateia.runtime.workers import Workers
from bateia.text import Message, say

_METRICS = {
    "euclidean": "euclidean",
    "l2": "euclidean",
    "manhattan": "manhattan",
    "cityblock": "manhattan",
    "l1": "manhattan",
    "cosine": "cosine",
}


class Estimator(ClusterMixin, BaseEstimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _rows(self, X: Any, reset: bool) -> Floats:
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
    metric: str
    limits: Limits | None

    def predict(self, X: Any) -> Codes:
        """The group of each row."""
        check_is_fitted(self)
        with Workers() as workers:
            return self._predictor.assign(self._rows(X, reset=False), workers)

    def _run(
        self, method: str, rows: Floats, k: object, settings: KMeansSettings, workers: Workers
    ) -> Partition:
        k, metric = whole_number("n_clusters", k), self._metric()
        fit = Toolbox(settings, metric, self.limits or Limits()).method(method)
        require_distinct_rows(metric.embed(rows), k)
        partition = fit(rows, k, workers)
        if sample := partition.searched_rows:
            details = {"sample": sample, "rows": len(rows), "limit": ROW_LIMITS[method]}
            warnings.warn(say("groups.method_sampled", method=method, **details), stacklevel=3)
        return partition

    def _keep(self, partition: Partition) -> None:
        self.labels_ = partition.labels
        self._predictor = partition.predictor

    def _metric(self) -> Metric:
        one_of("metric", self.metric, tuple(_METRICS))
        return Metric(_METRICS[self.metric])


def _dense(sparse: Any) -> Any:
    (rows, columns), limit = sparse.shape, Limits().cells
    if rows * columns > limit:
        raise LimitError(Message("estimators.too_sparse", rows=rows, columns=columns, limit=limit))
    return sparse.toarray()
