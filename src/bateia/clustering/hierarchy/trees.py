"""A finished tree over a table's rows, or over a sample of them, and its cuts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bateia.clustering.hierarchy import linkage
from bateia.clustering.metric import Metric
from bateia.clustering.partition import Partition
from bateia.clustering.predictors import Nearest
from bateia.clustering.rows import require_distinct_rows, sample_positions
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.workers import Workers

Linker = Callable[[Floats, int, Workers], Floats]

# Past its limit a tree is built on no more than this: every other row must be compared with them.
SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Tree:
    """Leaf i is row `leaves[i]`. Any other row, new or not, joins its nearest leaf."""

    rows: Floats
    metric: Metric
    leaves: Ints
    merges: Floats
    least_group: int = 1
    """Cuts pass over branches smaller than this, whose rows join the nearest kept leaf."""

    def linkage(self, workers: Workers) -> Floats:
        return self.merges

    def groups_at(self, height: float, workers: Workers) -> int:
        counted = linkage.smaller_sides(self.merges) >= self.least_group
        return 1 + int(np.count_nonzero(counted & (self.merges[:, 2] > height)))

    def cut(self, k: int, workers: Workers) -> Partition:
        require_distinct_rows(self.metric.embed(self.rows[self.leaves]), k)
        return self.cut_through_copies(k, workers)

    def cut_through_copies(self, k: int, workers: Workers) -> Partition:
        """A cut that may part equal rows. The predictor gives them all the group of the first."""
        if self.least_group > 1:
            found = linkage.cut_without_strays(self.merges, k, self.least_group)
        else:
            found = linkage.cut(self.merges, k)
        kept = self.leaves[found >= 0]
        predictor = Nearest(self.rows[kept], found[found >= 0], self.metric)
        labels = np.full(len(self.rows), -1, np.int32)
        labels[kept] = predictor.labels
        if len(kept) < len(labels):
            labels[labels < 0] = predictor.assign(self.rows[labels < 0], workers)
        searched = len(self.leaves) if len(self.leaves) < len(labels) else None
        return Partition(labels, predictor, hierarchy=self, searched_rows=searched).by_size()


def grow_tree(
    link: Linker, metric: Metric, limit: int, seed: int, rows: Floats, k: int, workers: Workers
) -> Tree:
    points = metric.embed(rows)
    size = limit if len(rows) <= limit else min(limit, SAMPLE_ROWS)
    leaves = sample_positions(points, size, seed, k)
    return Tree(rows, metric, leaves, link(metric.embed(rows[leaves]), metric.form, workers))
