"""Genie (Gagolewski, Bartoszuk and Cena, 2016): single linkage that keeps the sizes in balance.

It merges along the shortest edge left in the spanning tree. But while the Gini index of the
groups' sizes is over a threshold, the edge must touch one of the smallest groups, so outliers
are absorbed early and do not end up as groups.
"""

from bateia.clustering.graph.merging import merge_along
from bateia.clustering.graph.spanning import spanning_tree
from bateia.clustering.hierarchy.trees import Tree, tree_method
from bateia.runtime.arrays import Floats
from bateia.runtime.workers import Workers

# The value that the authors recommend.
GINI_THRESHOLD = 0.3


def genie_linkage(points: Floats, form: int, workers: Workers) -> Floats:
    """Build Genie's tree of the points, in SciPy's format."""
    return merge_along(spanning_tree(points, form, workers), GINI_THRESHOLD)


class GenieTree(Tree):
    """A tree in which merges of equal height are no tie, since the sizes decided their order."""

    def lowest_undone(self, k: int) -> None:
        return None


GENIE = tree_method("genie", genie_linkage, "linkage_rows", GenieTree)
