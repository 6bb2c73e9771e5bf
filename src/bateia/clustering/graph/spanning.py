"""The minimum spanning tree of points, by whichever algorithm is faster for their shape."""

import numpy as np

from bateia.clustering.boxes import boxes_of
from bateia.clustering.graph.boruvka import boruvka
from bateia.clustering.graph.neighbours import neighbours_within
from bateia.clustering.hierarchy.prim import Edges, prim
from bateia.clustering.tiles import from_ranking, ranking_form
from bateia.runtime.arrays import Floats
from bateia.runtime.workers import Workers

# Measured on Gaussian groups: with fewer rows Prim's algorithm is as fast and compiles sooner, and
# with more columns the boxes rule out too little.
_LEAST_ROWS_FOR_BOXES = 5_000
_MOST_COLUMNS_FOR_BOXES = 14
# Measured at 50,000 rows: this many neighbours settle Borůvka's first rounds with few searches.
_LISTED = 8


def spanning_tree(points: Floats, form: int, workers: Workers, core_rows: int = 1) -> Edges:
    """Find the edges of the tree, shortest first.

    With `core_rows`, lengths are mutual reachabilities: no edge is shorter than the radius that
    holds that many points around either end, the end itself included.
    """
    ranking = ranking_form(form)
    floors = np.zeros(len(points))
    uses_boxes = len(points) >= _LEAST_ROWS_FOR_BOXES and points.shape[1] <= _MOST_COLUMNS_FOR_BOXES
    if uses_boxes or core_rows > 1:
        boxes = boxes_of(points)
        near = neighbours_within(boxes, points, max(core_rows - 1, _LISTED), ranking, workers)
        floors = near.distances[:, : core_rows - 1].max(axis=1, initial=0)
    if uses_boxes:
        ends, lengths = boruvka(boxes, points, near, ranking, floors, workers)
    else:
        ends, lengths = prim(points, ranking, floors, workers)
    order = np.argsort(lengths, kind="stable")
    return Edges(ends[order], from_ranking(lengths[order], form))
