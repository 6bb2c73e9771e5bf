"""Merging groups along the edges of a spanning tree, in Genie's order or single linkage's."""

import numpy as np

from bateia.clustering.hierarchy.prim import Edges
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.jit import kernel, kernel_part


def merge_along(tree: Edges, threshold: float = 1.0) -> Floats:
    """Merge along a tree's sorted edges, into a tree in SciPy's format.

    While the Gini index of the sizes is over `threshold`, a merge takes one of the smallest groups.
    It is never over 1, which thus gives single linkage.

    Equal points merge first, so that no cut parts them. A merge's height is the smallest gap
    between any two groups at that step, which never falls.
    """
    merges = np.empty((len(tree.lengths), 4))
    _merge(tree.ends, tree.lengths, threshold, merges)
    return merges


@kernel
def _merge(ends: Ints, lengths: Floats, threshold: float, merges: Floats) -> None:
    points = len(ends) + 1
    parents = np.empty(2 * points - 1, np.int64)
    sizes = np.empty(2 * points - 1, np.int64)
    used = np.empty(points, np.int64)
    # The different sizes that groups have, and how many groups have each size.
    kinds = np.empty(points, np.int64)
    counts = np.empty(points + 1, np.int64)
    for point in range(points):
        parents[point] = point
        sizes[point] = 1
        used[point] = counts[point + 1] = 0
    kinds[0] = kind_count = smallest = 1
    counts[1] = points
    spread = 0  # the sum of the differences in size, over all pairs of groups
    shortest = candidate = 0
    for step in range(len(ends)):
        while used[shortest]:
            shortest += 1
        edge = shortest
        if lengths[edge] > 0 and spread > threshold * ((points - step - 1) * points):
            # Groups only grow, so an edge passed over stays so until the smallest size changes.
            while used[candidate] or (
                sizes[root(parents, ends[candidate, 0])] != smallest
                and sizes[root(parents, ends[candidate, 1])] != smallest
            ):
                candidate += 1
            edge = candidate
        used[edge] = 1
        left = root(parents, ends[edge, 0])
        right = root(parents, ends[edge, 1])
        node = points + step
        parents[left] = parents[right] = parents[node] = node
        sizes[node] = sizes[left] + sizes[right]
        merges[step, 0] = min(left, right)
        merges[step, 1] = max(left, right)
        merges[step, 2] = lengths[shortest]
        merges[step, 3] = sizes[node]
        for group in (left, right, node):
            change = 1 if group == node else -1
            kind_count, differences = _recount(kinds, kind_count, counts, sizes[group], change)
            spread += change * differences
        while counts[smallest] == 0:
            smallest += 1
            candidate = shortest


@kernel_part
def _recount(kinds: Ints, kind_count: int, counts: Ints, size: int, change: int) -> tuple[int, int]:
    """Add or remove a group; give the number of sizes, and its summed difference from the rest."""
    differences, place = 0, kind_count
    for kind in range(kind_count):
        differences += counts[kinds[kind]] * abs(kinds[kind] - size)
        if kinds[kind] == size:
            place = kind
    counts[size] += change
    if counts[size] == 0:
        kinds[place] = kinds[kind_count - 1]
        return kind_count - 1, differences
    kinds[place] = size
    return max(kind_count, place + 1), differences


@kernel_part
def root(parents: Ints, node: int) -> int:
    """Find the top of a node's set, and shorten the way there."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
