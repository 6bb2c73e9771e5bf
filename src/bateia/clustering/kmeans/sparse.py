"""K-means' steps on rows that are mostly zeros, as categories of many levels make them.

A squared distance is taken as |x|² - 2 x·c + |c|², so that zeros cost nothing. That rounds more
than a subtraction does, so it serves only to search among starts, and only near the origin.
"""

import numpy as np

from bateia.clustering.kmeans.assignment import Assignment, Totals
from bateia.clustering.kmeans.starts import greedy_positions
from bateia.clustering.kmeans.weights import SparseRows
from bateia.clustering.tiles import in_lanes
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.blocks import spans
from bateia.runtime.workers import Workers

# Judgements: the fewest columns and the largest share of filled cells at which this is quicker, and
# how many times the usual size a value may be before it drowns the others' digits.
_LEAST_COLUMNS = 100
_MOST_FILLED = 0.1
_LARGEST = 100
_ROWS_LOOKED_AT = 50


def sparse_blocks(rows: Floats) -> list[SparseRows] | None:
    """Split the rows into sparse blocks, or give None if they do not suit."""
    some = rows[:: len(rows) // _ROWS_LOOKED_AT + 1]
    if rows.shape[1] < _LEAST_COLUMNS or not 0 < np.mean(some != 0) < _MOST_FILLED:
        return None
    blocks = [_sparse(rows[span]) for span in spans(len(rows))]
    sizes = np.abs(np.concatenate([block.cells.data for block in blocks]))
    means = sum(block.cells.sum(axis=0) for block in blocks) / len(rows)
    squares = np.square(sizes).sum() / len(rows)
    is_near_origin = squares < _LARGEST * (squares - np.square(means).sum())
    return blocks if is_near_origin and sizes.max() <= _LARGEST * np.median(sizes) else None


def sparse_start(
    blocks: list[SparseRows], rows: Floats, k: int, random: np.random.Generator, workers: Workers
) -> Floats:
    """Choose k rows as centres by greedy k-means++."""

    def try_rows(drawn: Ints, costs: Floats, trial_costs: Floats) -> Floats:
        apart = np.concatenate([_squared_distances(block, rows[drawn]) for block in blocks])
        for trial, own in enumerate(apart.T):
            np.minimum(costs, in_lanes(own, 0.0), out=trial_costs[trial])
        return np.asarray(trial_costs[: len(drawn)].sum(axis=2))

    return rows[greedy_positions(try_rows, len(rows), k, random, workers)]


class SparseAssignment(Assignment):
    """Measures every row at each step, which costs less than keeping bounds would."""

    def __init__(self, block: SparseRows, k: int) -> None:
        super().__init__(block, k)
        self._block = block

    def update(self, centers: Floats, spent: Floats) -> Totals:
        cells = self._block.cells
        self.labels = _squared_distances(self._block, centers).argmin(axis=1).astype(np.int32)
        starts = self.labels.astype(np.int64) * centers.shape[1]
        places = np.repeat(starts, np.diff(cells.indptr)) + cells.indices
        sums = np.asarray(np.bincount(places, cells.data, centers.size), np.float64)
        return Totals(sums.reshape(centers.shape), np.bincount(self.labels, minlength=len(centers)))

    def inertias(self, centers: Floats) -> Floats:
        return np.asarray(np.bincount(self.labels, self._costs(centers), len(centers)), np.float64)

    def _costs(self, centers: Floats) -> Floats:
        return _squared_distances(self._block, centers)[np.arange(len(self.labels)), self.labels]


def _sparse(rows: Floats) -> SparseRows:
    from scipy.sparse import csr_array

    owners, columns = np.divmod(np.flatnonzero(rows != 0), rows.shape[1])
    values, starts = rows[owners, columns], np.searchsorted(owners, np.arange(len(rows) + 1))
    lengths = np.asarray(np.bincount(owners, np.square(values), len(rows)), np.float64)
    return SparseRows(rows, csr_array((values, columns, starts), shape=rows.shape), lengths)


def _squared_distances(block: SparseRows, centers: Floats) -> Floats:
    found: Floats = block.cells @ np.multiply(centers.T, -2, order="C")
    found += np.einsum("ij,ij->i", centers, centers)
    found += block.lengths[:, None]
    return np.maximum(found, 0, out=found)
