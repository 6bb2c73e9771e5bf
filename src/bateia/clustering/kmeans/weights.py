"""Blocks of rows for k-means, in which a row may count more or less than once."""

from typing import NamedTuple

import numpy as np

from bateia.runtime.arrays import Codes, Floats


class WeightedRows(NamedTuple):
    rows: Floats
    weights: Floats


Block = Floats | WeightedRows


def rows_and_weights(block: Block) -> tuple[Floats, Floats | None]:
    """Take a block apart. Its weights are None if every row counts once."""
    return block if isinstance(block, WeightedRows) else (block, None)


def weighted_sums(rows: Floats, weights: Floats, labels: Codes, k: int) -> tuple[Floats, Floats]:
    """Each group's weighted sum of rows, and its total weight."""
    from scipy.sparse import csc_array

    members = csc_array((weights, labels, np.arange(len(rows) + 1)), shape=(k, len(rows)))
    return members @ rows, np.asarray(np.bincount(labels, weights, k), np.float64)
