"""Checks on what the estimators take besides rows: weights, and matrices of distances."""

from typing import Any

import numpy as np
from scipy.spatial.distance import squareform

from bateia.clustering.precomputed import STRIP_ROWS
from bateia.errors import InputError
from bateia.runtime.arrays import Floats, frozen_floats
from bateia.runtime.blocks import spans
from bateia.runtime.magnitudes import LARGEST
from bateia.text import Message

# As a share of the largest distance. 1 - cosine_similarity(X) in single precision is off by 1e-6.
_ROUNDING = 1e-5


def checked_weights(sample_weight: Any, rows: int) -> Floats | None:
    """Check that there is a weight for each row. As in scikit-learn, one number stands for all."""
    if sample_weight is None:
        return None
    try:
        weights = np.asarray(sample_weight, np.float64)
    except (TypeError, ValueError):
        raise InputError(Message("estimators.weights_not_numbers")) from None
    if weights.ndim == 0:
        weights = np.full(rows, weights)
    if weights.shape != (rows,):
        raise InputError(Message("estimators.weights_shape", shape=str(weights.shape), rows=rows))
    if len(wrong := np.flatnonzero(~((weights >= 0) & (weights <= LARGEST)))):
        row = int(wrong[0])
        value = float(weights[row])
        raise InputError(Message("estimators.bad_weight", row=row, value=value, largest=LARGEST))
    if not weights.any():
        raise InputError(Message("estimators.weights_all_zero"))
    return weights


def checked_distances(distances: Floats) -> Floats:
    """Check distances from some rows to others. What rounding has made negative becomes 0."""
    if distances.min() >= 0:
        return distances
    row, column = divmod(int(distances.argmin()), distances.shape[1])
    value = float(distances[row, column])
    if value < -_ROUNDING * distances.max():
        raise InputError(Message("estimators.negative", row=row, column=column, value=value))
    return frozen_floats(np.maximum(distances, 0))


def checked_square(distances: Floats) -> Floats:
    """Check distances between all pairs of rows. As in scikit-learn, the upper triangle is used."""
    rows, columns = distances.shape
    if rows != columns:
        raise InputError(Message("estimators.not_square", rows=rows, columns=columns))
    tolerance = _ROUNDING * distances.max()
    if len(wrong := np.flatnonzero(distances.diagonal() > tolerance)):
        row = int(wrong[0])
        raise InputError(Message("estimators.diagonal", row=row, value=float(distances[row, row])))
    exact = not distances.diagonal().any()
    for span in spans(rows, STRIP_ROWS):
        gaps = np.abs(distances[span] - distances[:, span].T)
        if gaps.max() > tolerance:
            row, column = np.argwhere(gaps > tolerance)[0].tolist()
            raise InputError(Message("estimators.asymmetric", row=span.start + row, column=column))
        exact = exact and not gaps.any()
    return distances if exact else frozen_floats(squareform(squareform(distances, checks=False)))
