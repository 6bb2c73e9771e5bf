"""Bisecting k-means: the group with the largest inertia is split in two, again and again.

A group's height is the square root of twice its inertia, which for two rows is their distance.
"""

from dataclasses import replace

import numpy as np

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.hierarchy.division import Division
from bateia.clustering.kmeans.fitting import best_of_restarts
from bateia.clustering.kmeans.lloyd import lloyd, row_blocks
from bateia.clustering.metric import EUCLIDEAN_ONLY
from bateia.clustering.partition import Partition
from bateia.clustering.predictors import Descent, two_nearest
from bateia.clustering.tiles import SQUARED
from bateia.runtime.arrays import Flags, Floats, Ints, frozen_floats
from bateia.runtime.jit import kernel
from bateia.runtime.workers import Workers

# Later splits take one start, or a tree down to single rows would take ten times as long. The
# number is a judgement: more groups than anyone reads.
_SPLITS_WITH_RESTARTS = 100


class Bisection:
    """The hierarchy of bisecting k-means, grown only as far as it is cut."""

    is_complete = False
    least_group = 1

    def __init__(self, config: FitConfig, rows: Floats, workers: Workers) -> None:
        self._config = config
        self._rows = rows
        self._centers: dict[int, Floats] = {}
        self._division = Division(len(rows), self._height, self._leavers, workers)
        self.linkage = self._division.linkage
        self.groups_at = self._division.groups_at

    @property
    def leaves(self) -> Ints:
        return np.arange(len(self._rows))

    def lowest_undone(self, k: int) -> float | None:
        return self._division.splits[k - 2].height if k > 1 else None

    def cut(self, k: int, workers: Workers) -> Partition:
        labels = self._division.labels(k, workers)
        parents = np.array([split.parent for split in self._division.splits[: k - 1]], np.int32)
        # A split of equal rows has no centres. Two equal ones send no new row across it.
        centers = np.zeros((k - 1, 2, self._rows.shape[1]))
        for split in self._centers.keys() & range(k - 1):
            centers[split] = self._centers[split]
        predictor = Descent(parents, centers, np.arange(k, dtype=np.int32))
        return Partition(labels, predictor, hierarchy=self).by_size()

    cut_through_copies = cut

    def _height(self, members: Ints, _: Workers) -> float:
        return float(np.sqrt(2 * _inertia(self._rows, members)))

    def _leavers(self, members: Ints, split: int, workers: Workers) -> Flags:
        """Split a group by 2-means, and mark the rows that go to the second centre."""
        group = frozen_floats(self._rows[members])
        if split < _SPLITS_WITH_RESTARTS:
            config = replace(self._config, seed=self._config.seed + split)
            rough = best_of_restarts(group, 2, config, workers).centers
            centers = lloyd(row_blocks(group, workers), rough, config.max_iter).centers
        else:
            centers = _two_means(group, self._config.max_iter)
        self._centers[split] = centers
        return np.asarray(two_nearest(group, frozen_floats(centers), SQUARED)[0] == 1)


def bisecting(config: FitConfig, rows: Floats, k: int, workers: Workers) -> Partition:
    """Split the rows in two, and then the group of largest inertia, until there are k groups."""
    return Bisection(config, rows, workers).cut(k, workers)


BISECTING = Method(
    "bisecting",
    bisecting,
    predictor=Descent,
    metrics=EUCLIDEAN_ONLY,
    rival_for=EUCLIDEAN_ONLY,
    uses_starts=True,
    makes_tree=True,
    has_formula=True,
)


@kernel
def _inertia(rows: Floats, members: Ints) -> float:
    """The inertia of a group, measured from its first member so that equal rows give exactly 0."""
    means = np.zeros(rows.shape[1])
    for row in members:
        for feature in range(len(means)):
            means[feature] += (rows[row, feature] - rows[members[0], feature]) / len(members)
    inertia = 0.0
    for row in members:
        for feature in range(len(means)):
            gap = rows[row, feature] - rows[members[0], feature] - means[feature]
            inertia += gap * gap
    return inertia


@kernel
def _two_means(rows: Floats, max_iter: int) -> Floats:
    """Find two centres for a small group, starting from two rows that lie far apart.

    A whole tree has as many splits as rows, so these iterations are compiled as one piece rather
    than driven from Python by `lloyd`.
    """
    features = rows.shape[1]
    centers, sums = np.empty((2, features)), np.empty((2, features))
    end = 0
    for side in range(2):
        origin, widest = end, -1.0
        for row in range(len(rows)):
            apart = 0.0
            for feature in range(features):
                gap = rows[row, feature] - rows[origin, feature]
                apart += gap * gap
            if apart > widest:
                end, widest = row, apart
        for feature in range(features):
            centers[side, feature] = rows[end, feature]
    for _ in range(max_iter):
        for feature in range(features):
            sums[0, feature] = sums[1, feature] = 0.0
        second_size = 0
        for row in range(len(rows)):
            lean = 0.0
            for feature in range(features):
                to_first = rows[row, feature] - centers[0, feature]
                to_second = rows[row, feature] - centers[1, feature]
                lean += to_first * to_first - to_second * to_second
            side = int(lean > 0)
            second_size += side
            for feature in range(features):
                sums[side, feature] += rows[row, feature]
        if second_size in (0, len(rows)):
            break
        settled = True
        for side in range(2):
            for feature in range(features):
                mean = sums[side, feature] / (second_size if side else len(rows) - second_size)
                settled &= mean == centers[side, feature]
                centers[side, feature] = mean
        if settled:
            break
    return centers
