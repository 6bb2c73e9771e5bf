"""Silhouettes and the adjusted Rand index, with scikit-learn's signatures."""

from typing import Any

import numpy as np

from bateia.clustering import silhouette
from bateia.clustering.agreement import adjusted_rand
from bateia.errors import InputError
from bateia.runtime.arguments import whole_number
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.blocks import spans
from bateia.runtime.workers import Workers
from bateia.text import Message

__all__ = ["adjusted_rand_score", "silhouette_samples", "silhouette_score"]

_ALIASES = {"l2": "euclidean", "l1": "manhattan", "cityblock": "manhattan"}
_DISTANCES_AT_ONCE = 4_000_000


def adjusted_rand_score(labels_true: Any, labels_pred: Any) -> float:
    """Agreement of two labelings: 1 for the same groups, about 0 for unrelated ones."""
    first = _codes(labels_true)
    return adjusted_rand(first, _codes(labels_pred, len(first)))


def silhouette_score(
    X: Any,
    labels: Any,
    *,
    metric: Any = "euclidean",
    sample_size: int | None = None,
    random_state: int | np.random.RandomState | None = None,
    **kwds: Any,
) -> float:
    """The mean of `silhouette_samples`, over `sample_size` random rows if that is given."""
    if sample_size is not None:
        X = _matrix(X)
        labels = _codes(labels, len(X))
        if not isinstance(random_state, np.random.RandomState):
            random_state = np.random.RandomState(random_state)
        chosen = random_state.permutation(len(X))[: whole_number("sample_size", sample_size)]
        X, labels = X[np.ix_(chosen, chosen) if metric == "precomputed" else chosen], labels[chosen]
    return float(silhouette_samples(X, labels, metric=metric, **kwds).mean())


def silhouette_samples(X: Any, labels: Any, *, metric: Any = "euclidean", **kwds: Any) -> Floats:
    """Each row's exact silhouette, in memory that grows linearly. A lone row scores 0.

    `metric` is "euclidean", "sqeuclidean", "manhattan" or "cosine", which are compiled, or
    "precomputed", or anything that `scipy.spatial.distance.cdist` takes.
    """
    rows = _matrix(X)
    codes = _codes(labels, len(rows))
    groups = int(codes.max()) + 1
    if not 2 <= groups < len(rows):
        raise InputError(Message("metrics.group_count", groups=groups, rows=len(rows)))
    threads = kwds.pop("n_jobs", None)
    metric = _ALIASES.get(metric, metric)
    if metric == "cosine":
        rows, metric = _directions(_near_unit_size(rows)), "sqeuclidean"
    if metric not in silhouette.METRICS or kwds:
        return _from_distances(rows, codes, metric, kwds)
    with Workers(threads if threads and threads > 0 else None) as workers:
        return silhouette.silhouettes(_near_unit_size(rows), codes, workers, metric)


def _matrix(values: Any) -> Floats:
    try:
        rows = np.asarray(values.toarray() if hasattr(values, "toarray") else values, np.float64)
    except (TypeError, ValueError):
        raise InputError(Message("metrics.not_matrix")) from None
    if rows.ndim != 2 or rows.size == 0:
        raise InputError(Message("metrics.not_matrix"))
    if not np.isfinite(rows).all():
        raise InputError(Message("metrics.not_finite"))
    return rows


def _codes(labels: Any, expected: int | None = None) -> Codes:
    values = np.asarray(labels)
    if values.ndim != 1:
        raise InputError(Message("metrics.labels_shape"))
    if expected is not None and len(values) != expected:
        raise InputError(Message("metrics.label_count", labels=len(values), rows=expected))
    try:
        return np.unique(values, return_inverse=True)[1].astype(np.int32)
    except TypeError:
        raise InputError(Message("metrics.labels_shape")) from None


def _near_unit_size(rows: Floats) -> Floats:
    """Scaling by a power of two is exact and changes no silhouette, but keeps squares finite."""
    return np.asarray(np.ldexp(rows, -np.frexp(np.abs(rows).max())[1]))


def _directions(rows: Floats) -> Floats:
    """Rows whose squared distances are twice the cosine distances. Zero rows get their own axis."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.hstack([rows / np.where(lengths > 0, lengths, 1), lengths == 0])


def _from_distances(rows: Floats, codes: Codes, metric: Any, options: dict[str, Any]) -> Floats:
    from scipy.spatial.distance import cdist

    if metric == "precomputed" and (
        len(rows) != rows.shape[1] or abs(rows.diagonal()).max() > 1e-6
    ):
        raise InputError(Message("metrics.not_distances"))
    # Left to itself, SciPy would estimate these from each block of rows.
    if metric == "seuclidean":
        options.setdefault("V", rows.var(axis=0, ddof=1))
    if metric == "mahalanobis":
        options.setdefault("VI", np.linalg.pinv(np.atleast_2d(np.cov(rows.T))))
    order, sizes = np.argsort(codes), np.bincount(codes)
    own, other = np.empty((2, len(rows)))
    for span in spans(len(rows), max(1, _DISTANCES_AT_ONCE // len(rows))):
        block = (
            rows[span] if metric == "precomputed" else cdist(rows[span], rows, metric, **options)
        )
        sums = np.add.reduceat(block[:, order], np.cumsum(sizes) - sizes, axis=1)
        cells = np.arange(len(sums)), codes[span]
        own[span] = sums[cells] / np.maximum(sizes[codes[span]] - 1, 1)
        sums[cells] = np.inf
        other[span] = (sums / sizes).min(axis=1)
    return silhouette.from_means(own, other, sizes[codes])
