"""What any clustering method hands to the rest of Bateia."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.workers import Workers


@dataclass(frozen=True)
class Partition:
    """Group 0 is the largest. `assign` labels new rows of the same matrix columns."""

    labels: Codes
    inertia: float
    converged: bool
    assign: Callable[[Floats, Workers], Codes]


Method = Callable[[Floats, int, Workers], Partition]


def numbers_by_size(labels: Codes, k: int) -> Codes:
    """A new number for each group: largest first, and on a tie the one that appears first."""
    first_rows = np.full(k, len(labels))
    np.minimum.at(first_rows, labels, np.arange(len(labels)))
    order = np.lexsort((first_rows, -np.bincount(labels, minlength=k)))
    return np.argsort(order).astype(np.int32)
