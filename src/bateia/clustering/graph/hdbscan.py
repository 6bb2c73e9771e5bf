"""HDBSCAN (Campello, Moulavi and Sander, 2013): groups are dense regions, and the rest is noise.

It builds single linkage on mutual reachability, which holds sparse rows apart. It condenses that
tree to the branches that are large enough, and keeps those that last over the most densities.
"""

import math
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.graph.condensed import condense, excess_of_mass
from bateia.clustering.graph.merging import merge_along
from bateia.clustering.graph.spanning import spanning_tree
from bateia.clustering.hierarchy.trees import leaf_positions
from bateia.clustering.metric import Metric
from bateia.clustering.partition import Partition
from bateia.clustering.predictors import NO_GROUP, Nearest, nearest, renumber
from bateia.clustering.tiles import from_ranking
from bateia.runtime.arrays import Codes, Floats, frozen_floats
from bateia.runtime.workers import Workers
from bateia.text import Message

# A row's density is judged by the radius that holds this many rows, itself included. It is
# scikit-learn's default; larger values did worse on tables with known groups.
CORE_ROWS = 5
# The least group is the larger of this many times the root of the rows, and this share of them.
# Both were measured on tables with known groups, drawn at 100 to 100,000 rows.
_LEAST_BY_ROOT = 0.7
_LEAST_SHARE = 0.01


class DenseGroups(NamedTuple):
    """The labels of points, with -1 for noise. If no regions stand apart, all are one group."""

    labels: Codes
    reaches: Floats
    """For each group, the longest link by which one of its points is held."""


@dataclass(frozen=True)
class NearestInReach:
    """Gives a row the label of the nearest fitted row, or -1 if it is beyond that group's reach."""

    saved_as: ClassVar[str] = "nearest_in_reach"

    points: Floats
    labels: Codes
    reaches: Floats
    metric: Metric

    @property
    def landmarks(self) -> Nearest:
        return Nearest(self.points, self.labels, self.metric)

    def assign(self, rows: Floats, workers: Workers) -> Codes:
        metric = self.metric
        points = metric.embed(self.points)
        found, ranked = nearest(metric.embed(rows), points, metric.ranking_form, workers)
        labels = self.labels[found]
        labels[from_ranking(ranked, metric.form) > self.reaches[labels]] = NO_GROUP
        return labels

    def renumbered(self, numbers: Codes) -> Self:
        reaches = self.reaches[np.argsort(numbers)]
        return replace(self, labels=renumber(self.labels, numbers), reaches=reaches)

    def is_valid(self, width: int, k: int) -> bool:
        return (
            self.landmarks.is_valid(width, k)
            and self.reaches.shape == (k,)
            and bool((np.isfinite(self.reaches) & (self.reaches >= 0)).all())
        )


def least_group(rows: int) -> int:
    """The size of the smallest group that is looked for among this many rows."""
    return max(CORE_ROWS, round(_LEAST_BY_ROOT * math.sqrt(rows)), round(_LEAST_SHARE * rows))


def dense_groups(
    points: Floats, form: int, min_size: int, workers: Workers, core_rows: int = CORE_ROWS
) -> DenseGroups:
    """Find the dense groups of at least `min_size` points, which is 2 or more."""
    merges = merge_along(spanning_tree(points, form, workers, core_rows))
    heights = merges[:, 2]
    if not heights.any():
        return DenseGroups(np.zeros(len(points), np.int32), np.zeros(1))
    # A pile of equal rows would be infinitely dense, and so outweigh any group that holds it.
    heights[heights == 0] = heights[heights > 0].min() / 2
    tree = condense(merges, min_size)
    root = len(tree.parents) - 1
    chosen = excess_of_mass(tree)
    grouped = (chosen != root) | (root == 0)
    labels = np.full(len(points), NO_GROUP, np.int32)
    labels[grouped] = np.unique(chosen[grouped], return_inverse=True)[1]
    reaches = np.zeros(labels.max() + 1)
    np.maximum.at(reaches, labels[grouped], tree.exits[grouped])
    return DenseGroups(labels, reaches)


def hdbscan(config: FitConfig, rows: Floats, k: int, workers: Workers) -> Partition:
    """Group all the rows, or a sample if they pass the limit. It ignores k."""
    metric = config.metric
    embedded = metric.embed(rows)
    fitted = leaf_positions(embedded, config.limits.linkage_rows, config.seed)
    size = len(fitted)
    asked = math.ceil(round(config.least_share * size, 6))
    least = max(2, asked) if asked else least_group(size)
    labels, reaches = dense_groups(frozen_floats(embedded[fitted]), metric.form, least, workers)
    predictor = NearestInReach(rows[fitted], labels, reaches, metric)
    key = "groups.dense" if len(reaches) > 1 else "groups.nothing_dense"
    notes = (Message(key, least=least, rows=size),)
    if size == len(rows):
        return Partition(labels, predictor, notes=notes).by_size()
    labels = predictor.assign(rows, workers)
    return Partition(labels, predictor, searched_rows=size, notes=notes).by_size()


HDBSCAN = Method("hdbscan", hdbscan, NearestInReach, takes_k=False, row_limit="linkage_rows")
