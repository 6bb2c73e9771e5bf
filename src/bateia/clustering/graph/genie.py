"""Genie (Gagolewski, Bartoszuk and Cena, 2016): single linkage that keeps the sizes in balance.

It merges along the shortest edge left in the spanning tree. But while the Gini index of the
groups' sizes is over a threshold, the edge must touch one of the smallest groups, so outliers
are absorbed early and do not end up as groups.
"""

import numpy as np

from bateia.clustering.graph.spanning import spanning_tree
from bateia.clustering.hierarchy.prim import Edges
from bateia.clustering.hierarchy.trees import Tree, tree_method
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.workers import Workers

# The value that the authors recommend.
GINI_THRESHOLD = 0.3


def genie_linkage(points: Floats, form: int, workers: Workers) -> Floats:
    """Build Genie's tree of the points, in SciPy's format."""
    return merge_along(spanning_tree(points, form, workers), GINI_THRESHOLD)


def merge_along(tree: Edges, threshold: float) -> Floats:
    """Merge along a tree's sorted edges, in SciPy's format. A threshold of 1 is single linkage.

    Equal points merge first, so that no cut parts them. A merge's height is the smallest gap
    between any two groups at that step, which never falls.
    """
    merges = np.empty((len(tree.lengths), 4))
    _merge(tree.ends, tree.lengths, threshold, merges)
    return merges


class GenieTree(Tree):
    """A tree in which merges of equal height are no tie, since the sizes decided their order."""

    def lowest_undone(self, k: int) -> None:
        return None


GENIE = tree_method("genie", genie_linkage, "linkage_rows", GenieTree)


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
