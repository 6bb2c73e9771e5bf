"""The minimum spanning tree of points."""

import numpy as np

from bateia.clustering.hierarchy.prim import Edges, prim
from bateia.clustering.tiles import from_ranking, ranking_form
from bateia.runtime.arrays import Floats
from bateia.runtime.workers import Workers


def spanning_tree(points: Floats, form: int, workers: Workers) -> Edges:
    """Find the edges of the tree, shortest first."""
    ends, lengths = prim(points, ranking_form(form), np.zeros(len(points)), workers)
    order = np.argsort(lengths, kind="stable")
    return Edges(ends[order], from_ranking(lengths[order], form))
