"""The leading eigenvectors of a normalised graph, by Chebyshev-filtered subspace iteration.

The method is that of Zhou and Saad. It improves a whole block of vectors at once, so it finds
every copy of a repeated eigenvalue. SciPy's `eigsh` follows a single vector, and misses some.

Products use `einsum`, not BLAS, whose threads round differently and, on matrices this thin, took
twenty times as long on a busy machine.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from bateia.clustering.tiles import aligned_zeros
from bateia.runtime import lanes
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.jit import kernel
from bateia.runtime.lanes import LANES
from bateia.runtime.workers import Workers

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# These are judgements. A vector is done once the matrix moves it off its line by less than this.
_RESIDUAL = 1e-8
# Vectors beyond those wanted: the more there are, the faster the others settle.
_SPARE_VECTORS = 12
# A round may stretch one direction this much more than another, and leave half of the digits.
_GROWTH = 1e7
_MOST_DEGREE = 200
# Only eigenvalues too close to tell apart take this long, and then any mix of their vectors does.
_MOST_ROUNDS = 40


def leading_eigenvectors(
    matrix: "csr_array", known: Floats, count: int, workers: Workers
) -> Floats:
    """Find the `count` eigenvectors with the largest eigenvalues after the `known` ones.

    The matrix is symmetric, with eigenvalues from -1 to 1. Vectors are orthonormal columns.
    """
    from scipy.linalg import eigh

    size = len(known)
    width = -(-(count + _SPARE_VECTORS) // LANES) * LANES
    width = min(width, size - known.shape[1])
    block = np.random.default_rng(0).standard_normal((width, size))
    for _ in range(_MOST_ROUNDS):
        basis = _orthonormal(known.T, block, workers)
        moved = np.ascontiguousarray((matrix @ basis.T).T)
        values, rotation = eigh(np.einsum("in,jn->ij", basis, moved), driver="ev")
        block = np.einsum("ij,in->jn", rotation, basis)
        vectors = block[::-1][:count].T
        residuals = matrix @ vectors - vectors * values[::-1][:count]
        if np.linalg.norm(residuals, axis=0).max() < _RESIDUAL:
            break
        # A cut just under the lowest value damps the rest even where that value repeats.
        cut = values[0] - 0.01 * (1 - values[0])
        block = _filtered(matrix, block, max(cut, -0.9), workers)
    return np.ascontiguousarray(vectors)


def _orthonormal(known: Floats, block: Floats, workers: Workers) -> Floats:
    """Find a basis for what the block's rows add to the known ones, by Gram-Schmidt."""
    basis = np.ascontiguousarray(np.vstack([known, block]))
    for row in range(len(known), len(basis)):
        workers.raise_if_stopped()
        earlier, vector = basis[:row], basis[row]
        for _ in range(2):  # the second pass removes the rounding of the first
            vector -= np.einsum("i,in->n", np.einsum("in,n->i", earlier, vector), earlier)
        vector /= math.sqrt(np.einsum("n,n->", vector, vector))
    return basis[len(known) :]


def _filtered(matrix: "csr_array", block: Floats, cut: float, workers: Workers) -> Floats:
    """Apply a Chebyshev polynomial of the matrix that is small from -1 to `cut`, and then soars."""
    center = (cut - 1) / 2
    radius = (cut + 1) / 2
    growth_a_degree = math.acosh(max((1 - center) / radius, 1))
    degree = math.ceil(math.log(_GROWTH) / max(growth_a_degree, math.log(_GROWTH) / _MOST_DEGREE))
    starts = matrix.indptr.astype(np.int64)
    columns = matrix.indices.astype(np.int64)

    def filter_part(first: int) -> Floats:
        part = block[first : first + LANES]
        current, previous = aligned_zeros(2, block.shape[1])
        current[:, : len(part)] = part.T
        for step in range(degree):
            workers.raise_if_stopped()
            scale = (2 if step else 1) / radius
            _recur(starts, columns, matrix.data, center, scale, current, previous)
            current, previous = previous, current
        return np.asarray(current[:, : len(part)].T)

    return np.vstack(workers.map(filter_part, range(0, len(block), LANES)))


@kernel
def _recur(
    starts: Ints,
    columns: Ints,
    weights: Floats,
    center: float,
    scale: float,
    current: Floats,
    previous: Floats,
) -> None:
    """Overwrite `previous` with `scale * (matrix - center) @ current - previous`."""
    for row in range(len(current)):
        total = lanes.load(current, row) * -center
        for link in range(starts[row], starts[row + 1]):
            linked = lanes.load(current, columns[np.uint64(link)])
            total = lanes.multiply_add(linked, lanes.fill(weights[np.uint64(link)]), total)
        lanes.store(previous, row, total * scale - lanes.load(previous, row))
