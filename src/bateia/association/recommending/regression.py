"""Ridge regressions of each item on its neighbours, without a matrix of all pairs."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from bateia.association.recommending.history import History, grouped
from bateia.association.recommending.neighbours import ItemNeighbours
from bateia.runtime.arrays import Codes, Flags, Floats, Ints
from bateia.runtime.jit import kernel
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import bounds_of
from bateia.text import Message

# A judgement: 32 MB of triangles for each thread.
_BLOCK_CELLS = 4_000_000


def coefficients(
    history: History,
    weights: Floats,
    near: ItemNeighbours,
    ridges: Sequence[float],
    workers: Workers,
) -> Floats:
    """Solve (C[S, S] + ridge I) b = C[S, y] for each item y and its neighbours S; a row a ridge.

    C holds the weight of the baskets that two items share. Each block of items counts the
    lower triangles that it needs from the baskets.
    """
    sizes = np.diff(near.bounds)
    cells = bounds_of(sizes * (sizes + 1) // 2)
    cuts = np.searchsorted(cells, np.arange(_BLOCK_CELLS, cells[-1], _BLOCK_CELLS))

    def solve(ends: tuple[int, int]) -> Floats:
        first, last = ends
        links = slice(near.bounds[first], near.bounds[last])
        items = near.items[links]
        bounds = near.bounds[first : last + 1] - links.start
        places = np.arange(len(items)) - np.repeat(bounds[:-1], sizes[first:last])
        rows = bounds_of(places + 1)
        uses, use_bounds = grouped(np.arange(len(items)), items, len(sizes))
        triangles = _triangles(history, weights, items, rows, uses, use_bounds, workers.stopped)
        solutions = np.tile(near.weights[links], (len(ridges), 1))
        for ridge, solution in zip(ridges, solutions, strict=True):
            _solve(triangles, rows, bounds, ridge, solution)
        return solutions

    blocks = list(pairwise([0, *cuts, len(sizes)]))
    return np.hstack(workers.map(solve, blocks, Message("recommender.solving")))


@kernel
def _triangles(
    history: History,
    weights: Floats,
    items: Codes,
    rows: Ints,
    uses: Ints,
    use_bounds: Ints,
    stopped: Flags,
) -> Floats:
    """Sum the weight that each item's neighbours share, as the lower triangle of a matrix.

    Row `rows[i]:rows[i + 1]` pairs `items[i]` with the neighbours before it, then itself.
    """
    triangles = np.zeros(rows[-1])
    shared = np.zeros(len(use_bounds) - 1)
    for item in range(len(shared)):
        if use_bounds[item] == use_bounds[item + 1] or stopped[0]:
            continue
        own_links = uses[use_bounds[item] : use_bounds[item + 1]]
        # Only the cells that will be read need to start at zero.
        for link in own_links:
            for back in range(rows[link + 1] - rows[link]):
                shared[np.uint32(items[np.uint64(link - back)])] = 0.0
        start, stop = history.holder_bounds[item], history.holder_bounds[item + 1]
        for basket in history.holders[start:stop]:
            at, other, weight = history.bounds[basket], -1, weights[basket]
            while other != item:
                other = history.items[np.uint64(at)]
                shared[np.uint32(other)] += weight
                at += 1
        for link in own_links:
            last = rows[link + 1] - 1
            for back in range(rows[link + 1] - rows[link]):
                other = items[np.uint64(link - back)]
                triangles[np.uint64(last - back)] = shared[np.uint32(other)]
    return triangles


@kernel
def _solve(triangles: Floats, rows: Ints, bounds: Ints, ridge: float, solution: Floats) -> None:
    """Solve each system by Cholesky's method. `solution` comes in as the right-hand sides."""
    for system in range(len(bounds) - 1):
        first, size = bounds[system], bounds[system + 1] - bounds[system]
        sides = solution[first : first + size]
        # The transposed factor, so that the inner loop runs along a row and vectorises.
        factor = np.empty((size, size))
        for i in range(size):
            for j in range(i + 1):
                factor[j, i] = triangles[rows[first + i] + j]
            factor[i, i] += ridge
        for i in range(size):
            row = factor[i, i:]
            for k in range(i):
                above, multiple = factor[k, i:], factor[k, i]
                sides[i] -= multiple * sides[k]
                for j in range(size - i):
                    row[j] -= multiple * above[j]
            pivot = np.sqrt(row[0])
            sides[i] /= pivot
            for j in range(size - i):
                row[j] /= pivot
        for i in range(size - 1, -1, -1):
            for j in range(i + 1, size):
                sides[i] -= factor[i, j] * sides[j]
            sides[i] /= factor[i, i]
