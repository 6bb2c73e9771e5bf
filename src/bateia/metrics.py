"""Silhouettes and the adjusted Rand index, with scikit-learn's signatures."""

from typing import Any

import numpy as np

from bateia.clustering.metric import directions
from bateia.clustering.quality import silhouette
from bateia.clustering.quality.agreement import adjusted_rand
from bateia.clustering.quality.sampling import stratified_sample
from bateia.clustering.tiles import FORMS
from bateia.errors import InputError
from bateia.runtime.arguments import whole_number
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.randomness import RandomState, random_seed, random_source
from bateia.runtime.workers import Workers
from bateia.text import Message

__all__ = ["adjusted_rand_score", "silhouette_samples", "silhouette_score"]

_ALIASES = {"l2": "euclidean", "l1": "manhattan", "cityblock": "manhattan"}
_COMPILED = (*FORMS, "cosine")
# A judgement: scikit-learn's default lets a block of distances take a gigabyte.
_WORKING_MEGABYTES = 64


def adjusted_rand_score(labels_true: Any, labels_pred: Any) -> float:
    """Measure how far two labelings of the same rows agree, whatever the groups are called.

    Args:
        labels_true: The group of each row, as numbers or names.
        labels_pred: Another group for each row. The order of the two does not matter.

    Returns:
        The adjusted Rand index: 1 for the same groups, about 0 for unrelated ones, and less for
        groups that agree less than chance would.

    Raises:
        InputError: If the two differ in length, or either is not a flat list of labels with none
            missing.

    Examples:
        >>> from bateia.metrics import adjusted_rand_score
        >>> adjusted_rand_score(["a", "a", "b", "b"], [1, 1, 0, 0])
        1.0
        >>> adjusted_rand_score([0, 0, 1, 1], [0, 1, 0, 1])
        -0.5
    """
    first = _codes(labels_true)
    return adjusted_rand(first, _codes(labels_pred, len(first)))


def silhouette_score(
    X: Any,
    labels: Any,
    *,
    metric: Any = "euclidean",
    sample_size: int | None = None,
    random_state: RandomState = None,
    **kwds: Any,
) -> float:
    """Measure how well the groups stand apart: the mean of `silhouette_samples`.

    Args:
        X: The rows, as an array, a table or a sparse matrix. With `metric="precomputed"`, the
            square matrix of their distances.
        labels: The group of each row, as numbers or names. Here -1 is a group like any other.
        metric: The distance, as in `silhouette_samples`.
        sample_size: Use only this many random rows, the ones that scikit-learn draws. Where those
            have no silhouette, being all of one group or each of its own, rows are drawn within
            every group and weighted by its size.
        random_state: A seed or a NumPy random state for that sample.
        **kwds: `n_jobs` is the number of threads. Any other is passed on to the metric.

    Returns:
        A number from -1 to 1. Near 1 the groups are far apart, and near 0 they overlap.

    Raises:
        InputError: If `X` is not a matrix of finite numbers, the labels are not one for each row,
            there are fewer than 2 groups or as many as rows, or the metric, `sample_size` or
            `random_state` is refused.

    Examples:
        >>> from bateia.metrics import silhouette_score
        >>> round(silhouette_score([[0], [1], [4], [5]], [0, 0, 1, 1]), 2)
        0.75
    """
    if sample_size is None:
        return float(silhouette_samples(X, labels, metric=metric, **kwds).mean())
    size = whole_number("sample_size", sample_size)
    rows = _matrix(X, metric)
    codes = _groups(labels, rows.shape[0])

    def silhouettes_among(chosen: Ints) -> Floats:
        part = rows[np.ix_(chosen, chosen) if metric == "precomputed" else chosen]
        return silhouette_samples(part, codes[chosen], metric=metric, **kwds)

    random = random_source(random_state)
    chosen = random.permutation(len(codes))[:size]
    if 2 <= len(np.unique(codes[chosen])) < len(chosen):
        return float(silhouettes_among(chosen).mean())
    sample = stratified_sample(codes, random_seed(random), size)
    return sample.mean(silhouettes_among(sample.rows))


def silhouette_samples(X: Any, labels: Any, *, metric: Any = "euclidean", **kwds: Any) -> Floats:
    """Measure how much nearer each row is to its own group than to the next.

    With a its mean distance to the rest of its group and b that to the nearest other group, a row's
    silhouette is (b - a) / max(a, b). It is exact, and memory grows linearly with the rows.

    Args:
        X: The rows, as an array, a table or a sparse matrix. With `metric="precomputed"`, the
            square matrix of their distances.
        labels: The group of each row, as numbers or names. Here -1 is a group like any other.
        metric: "euclidean", "sqeuclidean", "manhattan" and "cosine" run in Bateia's kernel. Sparse
            matrices, "precomputed" and every other metric of `sklearn.metrics.pairwise_distances`
            are passed on to scikit-learn, and run at its speed.
        **kwds: `n_jobs` is the number of threads. Any other is passed on to the metric.

    Returns:
        A number from -1 to 1 for each row. A row that is alone in its group scores 0.

    Raises:
        InputError: If `X` is not a matrix of finite numbers, the labels are not one for each row,
            there are fewer than 2 groups or as many as rows, or the metric is refused.

    Examples:
        >>> from bateia.metrics import silhouette_samples
        >>> silhouette_samples([[0], [1], [5]], ["a", "a", "b"]).tolist()
        [0.8, 0.75, 0.0]
    """
    rows = _matrix(X, metric)
    codes = _groups(labels, rows.shape[0])
    jobs = kwds.pop("n_jobs", None)
    metric = _ALIASES.get(metric, metric) if isinstance(metric, str) else metric
    compiled = isinstance(rows, np.ndarray) and metric in _COMPILED and not kwds
    # A row of zeros has no direction. Scikit-learn puts it at 1 from all, other such rows too.
    if not compiled or (metric == "cosine" and not rows.any(axis=1).all()):
        return _by_scikit_learn(rows, codes, metric=metric, n_jobs=jobs, **kwds)
    if metric == "cosine":
        rows, metric = directions(rows), "sqeuclidean"
    with Workers(jobs if jobs and jobs > 0 else None) as workers:
        return silhouette.silhouettes(_near_unit_size(rows), codes, workers, metric)


def _matrix(values: Any, metric: Any) -> Any:
    """Check `X`, and give it as a float64 array, or as a sparse matrix that stays sparse."""
    try:
        rows = values.tocsr() if hasattr(values, "tocsr") else np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise InputError(Message("metrics.not_matrix")) from None
    if rows.ndim != 2 or 0 in rows.shape:
        raise InputError(Message("metrics.not_matrix"))
    if not np.isfinite(rows if isinstance(rows, np.ndarray) else rows.data).all():
        raise InputError(Message("metrics.not_finite"))
    if metric == "precomputed" and rows.shape[0] != rows.shape[1]:
        raise InputError(Message("metrics.not_square"))
    return rows


def _groups(labels: Any, rows: int) -> Codes:
    """Number the labels, and refuse those that have no silhouette."""
    codes = _codes(labels, rows)
    groups = int(codes.max()) + 1
    if not 2 <= groups < rows:
        raise InputError(Message("metrics.group_count", groups=groups, rows=rows))
    return codes


def _codes(labels: Any, expected: int | None = None) -> Codes:
    """Number the distinct labels from 0, and check that there are `expected` labels in all."""
    try:
        values = np.asarray(labels)
        distinct, codes = np.unique(values, return_inverse=True)
    except (TypeError, ValueError):
        raise InputError(Message("metrics.not_labels")) from None
    # A table of one column will do. NaN is the value that differs from itself.
    if values.ndim == 0 or values.size != len(values) or (distinct != distinct).any():
        raise InputError(Message("metrics.not_labels"))
    if expected is not None and len(values) != expected:
        raise InputError(Message("metrics.label_count", labels=len(values), rows=expected))
    return codes.ravel().astype(np.int32)


def _near_unit_size(rows: Floats) -> Floats:
    """Scale the rows by a power of two, which changes no silhouette but keeps squares finite."""
    return np.asarray(np.ldexp(rows, -np.frexp(np.abs(rows).max())[1]))


def _by_scikit_learn(rows: Any, codes: Codes, **options: Any) -> Floats:
    """Compute the silhouettes with scikit-learn, for what the kernel does not take."""
    from sklearn import config_context, metrics

    try:
        with config_context(working_memory=_WORKING_MEGABYTES):
            return np.asarray(metrics.silhouette_samples(rows, codes, **options))
    except ValueError as error:
        raise InputError(Message("metrics.refused", cause=str(error))) from error
