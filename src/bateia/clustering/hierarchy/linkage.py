"""Trees in SciPy's linkage format: building one from merges, and cutting it. No recursion."""

import numpy as np

from bateia.runtime.arrays import Codes, Floats, Ints

# A judgement: a kernel returns within a fraction of a second, so that Ctrl-C acts.
TERMS_A_CALL = 300_000_000


def from_merges(pairs: Ints, heights: Floats) -> Floats:
    """Build a linkage in which merge i joins the groups that hold the two leaves `pairs[i]`.

    Merges are sorted by height, and ties keep their order.
    """
    leaves = len(pairs) + 1
    order = np.argsort(heights, kind="stable")
    parents, sizes = list(range(2 * leaves - 1)), [1] * leaves
    merges: list[int] = []

    def root(node: int) -> int:
        while parents[node] != node:
            parents[node] = parents[parents[node]]
            node = parents[node]
        return node

    # Flat lists of numbers, since one list for each merge would set off the garbage collector.
    for node, (first, second) in enumerate(zip(*pairs[order].T.tolist(), strict=True), leaves):
        left, right = root(first), root(second)
        parents[left] = parents[right] = node
        sizes.append(sizes[left] + sizes[right])
        merges += left, right
    children = np.sort(np.reshape(merges, (-1, 2)), axis=1)
    return np.column_stack([children, heights[order], sizes[leaves:]])


def cut(linkage: Floats, k: int) -> Codes:
    """Undo the last k - 1 merges, which gives exactly k groups even where heights tie."""
    roots = _roots(linkage, np.arange(len(linkage) + 1 - k))
    return np.unique(roots, return_inverse=True)[1].astype(np.int32)


def smaller_sides(linkage: Floats) -> Floats:
    """The number of leaves on the smaller side of each merge."""
    sizes = np.concatenate([np.ones(len(linkage) + 1), linkage[:, 3]])
    return np.asarray(sizes[linkage[:, :2].astype(np.int64)].min(axis=1))


def cut_without_strays(linkage: Floats, k: int, least: int) -> Codes:
    """Undo the last k - 1 merges with `least` leaves on each side, or with as many as there are.

    Leaves that joined only after those merges are strays, and get -1.
    """
    if k == 1:
        return cut(linkage, 1)
    sides, leaves = smaller_sides(linkage), len(linkage) + 1
    undone = np.flatnonzero(sides >= min(least, np.sort(sides)[1 - k]))[1 - k :]
    children = linkage[:, :2].astype(np.int64)
    is_split = np.zeros(2 * leaves - 1, bool)
    is_split[leaves + undone] = True
    for merge in range(undone[0], len(linkage)):
        is_split[leaves + merge] |= is_split[children[merge]].any()
    groups = children[undone].ravel()
    numbers = np.full(len(is_split), -1, np.int32)
    numbers[groups[~is_split[groups]]] = np.arange(k)
    return numbers[_roots(linkage, np.flatnonzero(~is_split[leaves:]))]


def _roots(linkage: Floats, merges: Ints) -> Ints:
    """Each leaf's highest node when only these merges are made."""
    leaves = len(linkage) + 1
    parents = np.arange(2 * leaves - 1)
    parents[linkage[merges, :2].astype(np.int64)] = leaves + merges[:, None]
    return tops(parents)[:leaves]


def tops(parents: Ints) -> Ints:
    """Follow each node's parents up to a node that is its own parent."""
    while not np.array_equal(grandparents := parents[parents], parents):
        parents = grandparents
    return parents
