"""HDBSCAN's condensed tree, and the choice of its clusters by excess of mass.

Going down a single-linkage tree, a cluster sheds small branches and lives on. It ends where it
splits into two or more large ones, or where none is left. Merges of equal height are undone
together, as in the paper, so neither the order of the rows nor the spanning tree found matters.
"""

from typing import NamedTuple

import numpy as np

from bateia.clustering.hierarchy.linkage import tops
from bateia.runtime.arrays import Floats, Ints


class CondensedTree(NamedTuple):
    """Clusters are numbered so that each comes before its parent. The last is the root."""

    parents: Ints
    stabilities: Floats
    last_clusters: Ints
    """The last cluster that each row is in."""
    exits: Floats
    """The height at which each row leaves it."""


def condense(merges: Floats, min_size: int) -> CondensedTree:
    """Condense a tree in SciPy's format whose heights are over 0. `min_size` is 2 or more."""
    leaves = len(merges) + 1
    nodes = np.arange(2 * leaves - 1)
    is_root = nodes == nodes[-1]
    heights = np.concatenate([np.zeros(leaves), merges[:, 2]])
    sizes = np.concatenate([np.ones(leaves), merges[:, 3]])
    parents = nodes.copy()
    parents[merges[:, :2].astype(np.int64)] = nodes[leaves:, None]
    # A node as high as its parent is only a part of that parent's split.
    stands = heights < heights[parents]
    splits = tops(np.where(stands, nodes, parents))[parents]
    is_large = stands & (sizes >= min_size)
    large_branches = np.bincount(splits[is_large], minlength=len(nodes))
    is_cluster = is_root | (is_large & (large_branches[splits] > 1))
    clusters = np.flatnonzero(is_cluster)
    cluster_of = np.searchsorted(clusters, tops(np.where(is_cluster, nodes, splits)))
    exits = heights[tops(np.where(is_large, nodes, splits))[:leaves]]
    # Stability is the sum over a cluster's rows of the density, 1 / height, gained while in it.
    births = sizes[clusters] / heights[splits[clusters]]
    above = cluster_of[splits[clusters]]
    stabilities: Floats = -births
    stabilities += np.bincount(cluster_of[:leaves], 1 / exits, len(clusters))
    stabilities += np.bincount(above[:-1], births[:-1], len(clusters))
    return CondensedTree(above, stabilities, cluster_of[:leaves], exits)


def excess_of_mass(tree: CondensedTree) -> Ints:
    """Give each row the chosen cluster that holds it, or else the root, which is never chosen.

    A cluster is chosen if it is as stable as the best choice below it, and none above it is.
    """
    root = len(tree.parents) - 1
    below = np.zeros(root + 1)
    for cluster in range(root):
        below[tree.parents[cluster]] += max(tree.stabilities[cluster], below[cluster])
    chosen = np.full(root + 1, root)
    for cluster in reversed(range(root)):
        chosen[cluster] = chosen[tree.parents[cluster]]
        if chosen[cluster] == root and tree.stabilities[cluster] >= below[cluster]:
            chosen[cluster] = cluster
    return chosen[tree.last_clusters]
