"""Which groups a fitted model gives a table: those that it stored, or those that it predicts."""

import numpy as np
from scipy.stats import chi2

from bateia.clustering.partition import squared_errors
from bateia.runtime.arrays import Codes, Floats

# Labels of other rows pass for these rows' once in this many tables.
_FALSE_MATCHES = 1e-3


def stored_labels_fit(rows: Floats, stored: Codes, predicted: Codes | None) -> bool:
    """Whether `stored`, one label a row, came from these rows and not from as many others.

    Predictions alone cannot tell: they also differ if the model was fitted on a scaled table.
    """
    if predicted is not None and np.array_equal(stored[stored >= 0], predicted[stored >= 0]):
        return True
    scores = (rows - rows.mean(axis=0)) / np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1)
    within = _within_groups(scores, stored)
    if predicted is not None and within >= _within_groups(scores, predicted):
        return False
    between = [
        np.square(column).sum() - _within_groups(column[:, None], stored) for column in scores.T
    ]
    return bool(chi2.sf(max(between), len(np.unique(stored)) - 1) * len(between) < _FALSE_MATCHES)


def _within_groups(scores: Floats, labels: Codes) -> float:
    return float(squared_errors(scores, labels + 1).sum())
