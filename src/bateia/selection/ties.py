"""Cuts of a hierarchy that fall between merges of equal height."""

import numpy as np

from bateia.clustering.hierarchy.linkage import smaller_sides
from bateia.clustering.hierarchy.trees import Tree
from bateia.clustering.partition import Partition
from bateia.clustering.predictors import Descent
from bateia.runtime.arrays import Floats
from bateia.runtime.workers import Workers
from bateia.text import Message

# Heights that are equal on paper differ by rounding, which is far below this share of them.
_ROUNDING = 1e-9


def tie_notes(rows: Floats, partition: Partition, workers: Workers) -> list[Message]:
    """A note if the cut undoes one merge and keeps another that is just as high."""
    hierarchy = partition.hierarchy
    if hierarchy is None or not (height := _lowest_undone(rows, partition)):
        return []
    more = hierarchy.groups_at(height * (1 - _ROUNDING), workers)
    if more <= partition.k:
        return []
    fewer = hierarchy.groups_at(height * (1 + _ROUNDING), workers)
    return [Message("groups.tied_cut", k=partition.k, fewer=fewer, more=more)]


def _lowest_undone(rows: Floats, partition: Partition) -> float | None:
    """The height of the last split that the cut makes, if it makes any."""
    tree = partition.hierarchy
    descent = partition.predictor
    if partition.k == 1:
        return None
    if isinstance(tree, Tree):
        heights = tree.merges[smaller_sides(tree.merges) >= tree.least_group, 2]
        return float(heights[1 - partition.k]) if len(heights) >= partition.k else None
    # A bisecting tree is grown on demand, and its linkage would grow all of it.
    assert isinstance(descent, Descent)
    halves = descent.labels[[descent.parents[-1], -1]]
    group = rows[np.isin(partition.labels, halves)]
    return float(np.sqrt(2 * len(group) * group.var(axis=0).sum()))
