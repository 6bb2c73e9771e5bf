"""The distances between rows. Each reduces to one of the kernels' three forms."""

from dataclasses import dataclass

import numpy as np

from bateia.clustering.tiles import EUCLIDEAN, FORMS, MANHATTAN, SQUARED, ranking_form
from bateia.runtime.arrays import Floats, frozen_floats

_FORM_OF = {"euclidean": EUCLIDEAN, "manhattan": MANHATTAN, "cosine": SQUARED, "gower": MANHATTAN}
METRICS = tuple(_FORM_OF)
# A mean is the best centre of a group under this metric alone.
EUCLIDEAN_ONLY = ("euclidean",)
NOT_EUCLIDEAN = tuple(name for name in METRICS if name not in EUCLIDEAN_ONLY)


@dataclass(frozen=True)
class Metric:
    """A distance between rows, by name.

    Gower's distance is Manhattan's on columns scaled to their ranges, over `total_weight`.
    """

    name: str = "euclidean"
    total_weight: float = 1.0

    @property
    def form(self) -> int:
        """The form in which the kernels measure embedded rows."""
        return _FORM_OF[self.name]

    @property
    def form_name(self) -> str:
        return FORMS[self.form]

    @property
    def ranking_form(self) -> int:
        """A form that puts distances in the same order, with no square root."""
        return ranking_form(self.form)

    def embed(self, rows: Floats) -> Floats:
        """Map rows to points whose distances in `form` are the rows' distances in this metric."""
        if self.name == "cosine":
            rows = directions(rows) * np.sqrt(0.5)
        elif self.name == "gower":
            rows = rows / self.total_weight
        return frozen_floats(rows)


def directions(rows: Floats) -> Floats:
    """Scale rows to length 1, so that their squared distances are twice the cosine distances.

    Rows of zeros get an axis of their own.
    """
    # Dividing by the largest value first keeps squares finite, and parallel rows equal.
    largest = np.abs(rows).max(axis=1, keepdims=True)
    points = np.hstack([rows / np.where(largest > 0, largest, 1), largest == 0])
    return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True))
