"""A finished tree over a table's rows, or over a sample of them, and its cuts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.hierarchy import linkage
from bateia.clustering.metric import Metric
from bateia.clustering.partition import Partition
from bateia.clustering.predictors import Nearest
from bateia.clustering.rows import require_distinct_rows, sample_positions
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.workers import Workers

# Builds a tree in SciPy's format from points, and the form of their distances.
Linker = Callable[[Floats, int, Workers], Floats]

# Past its limit a tree is built on no more than this, since every other row must be compared with
# them. The number is a judgement.
SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Tree:
    """A finished hierarchy whose leaf i is row `leaves[i]`. Other rows join their nearest leaf."""

    is_complete: ClassVar[bool] = True

    rows: Floats
    metric: Metric
    leaves: Ints
    merges: Floats
    least_group: int = 1
    """Cuts pass over branches smaller than this, whose rows join the nearest kept leaf."""

    def linkage(self, workers: Workers) -> Floats:
        return self.merges

    def within(self, rows: Floats, positions: Ints) -> Self:
        """The same tree in a table whose rows at `positions` are its own. Leaves stay in order."""
        leaves = positions[self.leaves]
        nodes = np.arange(2 * len(leaves) - 1)
        nodes[: len(leaves)] = leaves.argsort().argsort()
        children = np.sort(nodes[self.merges[:, :2].astype(np.int64)], axis=1)
        merges = np.column_stack([children, self.merges[:, 2:]])
        return replace(self, rows=rows, leaves=np.sort(leaves), merges=merges)

    def groups_at(self, height: float, workers: Workers) -> int:
        counted = linkage.smaller_sides(self.merges) >= self.least_group
        return 1 + int(np.count_nonzero(counted & (self.merges[:, 2] > height)))

    def lowest_undone(self, k: int) -> float | None:
        heights = self.merges[linkage.smaller_sides(self.merges) >= self.least_group, 2]
        return float(heights[1 - k]) if 1 < k <= len(heights) else None

    def cut(self, k: int, workers: Workers) -> Partition:
        require_distinct_rows(self.metric.embed(self.rows[self.leaves]), k)
        return self.cut_through_copies(k, workers)

    def cut_through_copies(self, k: int, workers: Workers) -> Partition:
        """Cut, even if equal rows are parted. The predictor gives them the group of the first."""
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


def tree_method(
    name: str, link: Linker, row_limit: str, tree: type[Tree] = Tree, **fields: Any
) -> Method:
    """Make the record of a method that builds a whole tree with `link`, and cuts it."""
    fit = partial(_grow_and_cut, link, row_limit, tree)
    return Method(name, fit, row_limit=row_limit, makes_tree=True, **fields)


def leaf_positions(points: Floats, limit: int, seed: int, distinct: int = 1) -> Ints:
    """The points that a tree is built on: all of them, or a sample if they pass the limit."""
    size = limit if len(points) <= limit else min(limit, SAMPLE_ROWS)
    return sample_positions(points, size, seed, distinct)


def _grow_and_cut(
    link: Linker,
    row_limit: str,
    tree: type[Tree],
    config: FitConfig,
    rows: Floats,
    k: int,
    workers: Workers,
) -> Partition:
    """Build the tree on all the rows, or on a sample if they pass the limit, and cut it at k."""
    metric = config.metric
    leaves = leaf_positions(metric.embed(rows), getattr(config.limits, row_limit), config.seed, k)
    merges = link(metric.embed(rows[leaves]), metric.form, workers)
    return tree(rows, metric, leaves, merges).cut(k, workers)
