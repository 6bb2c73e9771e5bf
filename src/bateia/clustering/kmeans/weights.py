"""The blocks of rows that k-means takes: plain, weighted or sparse."""

from typing import Any, NamedTuple

import numpy as np

from bateia.runtime.arrays import Codes, Floats


class WeightedRows(NamedTuple):
    rows: Floats
    weights: Floats


class SparseRows(NamedTuple):
    """Rows, their cells that are not zero as SciPy's `csr_array`, and their squared lengths."""

    rows: Floats
    cells: Any
    lengths: Floats


Block = Floats | WeightedRows | SparseRows


def rows_and_weights(block: Block) -> tuple[Floats, Floats | None]:
    """Take a block apart. Its weights are None if every row counts once."""
    if isinstance(block, SparseRows):
        return block.rows, None
    return block if isinstance(block, WeightedRows) else (block, None)


def weighted_sums(rows: Floats, weights: Floats, labels: Codes, k: int) -> tuple[Floats, Floats]:
    """Each group's weighted sum of rows, and its total weight."""
    from scipy.sparse import csc_array

    members = csc_array((weights, labels, np.arange(len(rows) + 1)), shape=(k, len(rows)))
    return members @ rows, np.asarray(np.bincount(labels, weights, k), np.float64)
