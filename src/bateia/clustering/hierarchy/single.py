"""Single linkage in linear memory, by Prim's minimum spanning tree."""

from functools import partial

import numpy as np

from bateia.clustering.hierarchy.linkage import from_merges
from bateia.clustering.hierarchy.prim import prim
from bateia.clustering.hierarchy.stored_matrix import link_distances
from bateia.clustering.hierarchy.trees import tree_method
from bateia.clustering.tiles import from_ranking, ranking_form
from bateia.runtime.arrays import Floats
from bateia.runtime.workers import Workers


def single_linkage(points: Floats, form: int, workers: Workers) -> Floats:
    """Build the single-linkage tree of the points, in SciPy's format."""
    ends, lengths = prim(points, ranking_form(form), np.zeros(len(points)), workers)
    # Each point merges with the one reached just before it: by then they are in the same groups
    # as the two ends of its edge, and ties fall as they do in SciPy.
    reached = np.append(0, ends[:, 1])
    return from_merges(np.column_stack([reached[:-1], reached[1:]]), from_ranking(lengths, form))


SINGLE = tree_method(
    "single", single_linkage, "linkage_rows", link_distances=partial(link_distances, "single")
)
