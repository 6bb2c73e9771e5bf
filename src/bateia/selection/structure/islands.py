"""The islands test: does empty space part the rows, whatever the shape of the parts?"""

from dataclasses import dataclass

import numpy as np

from bateia.clustering.hierarchy import linkage
from bateia.clustering.hierarchy.single import single_linkage
from bateia.clustering.tiles import EUCLIDEAN
from bateia.runtime.arrays import Codes, Floats, frozen_floats
from bateia.runtime.workers import Workers
from bateia.selection.structure.blurring import blur, despike

# Found by experiment: see `verdict.py`.
THRESHOLD = 2.0
# A judgement: enough to prefer the islands, once another test has found groups that k-means cuts
# badly.
USABLE = 1.3
# As many as the groups that are usually tried.
FEW_POINTS = 10

# From the same experiment as the threshold: the least island, the share of the rows that islands
# must cover, and the quantile of all merge heights that stands for a gap inside one.
_LEAST_ROWS = 10
_LEAST_SHARE = 0.03
_COVERED_SHARE = 0.9
_USUAL_GAP = 0.9


@dataclass(frozen=True)
class Islands:
    """Groups of rows that empty space parts from each other."""

    score: float
    """The narrowest gap between islands, over the widest inside one."""
    k: int
    labels: Codes
    """-1 for a stray row."""


def least_island(rows: int) -> int:
    """The fewest rows that make an island, in a table of this many."""
    return max(_LEAST_ROWS, round(_LEAST_SHARE * rows))


def point_islands(rows: Floats) -> Islands | None:
    """The islands of a table that is a few heavily repeated points, which blurring would merge.

    Three or more points that differ in one column alone are the steps of a rating, not islands.
    """
    points, labels, counts = np.unique(rows, axis=0, return_inverse=True, return_counts=True)
    if not 1 < len(points) <= FEW_POINTS or counts.min() < least_island(len(rows)):
        return None
    if len(points) > 2 and np.any(np.count_nonzero(points[:, None] != points, axis=2) == 1):
        return None
    return Islands(np.inf, len(points), labels.ravel().astype(np.int32))


def find_islands(rows: Floats, seed: int, workers: Workers) -> Islands:
    """The best cut of the single-linkage tree, with a score of 0 if no cut is valid."""
    random, least = np.random.default_rng(seed), least_island(len(rows))
    merges = single_linkage(frozen_floats(blur(despike(rows, random), random)), EUCLIDEAN, workers)
    gaps = merges[linkage.smaller_sides(merges) >= least, 2][::-1]
    usual = np.quantile(merges[:, 2], _USUAL_GAP)
    best = Islands(0.0, 1, np.zeros(len(rows), np.int32))
    for k, (gap, next_gap) in enumerate(zip(gaps, [*gaps[1:], 0], strict=False), 2):
        if (inside := max(next_gap, usual)) > 0 and gap / inside > best.score:
            parts = linkage.cut(merges, 1 + int(np.count_nonzero(merges[:, 2] >= gap)))
            if np.mean(np.bincount(parts)[parts] >= least) >= _COVERED_SHARE:
                best = Islands(float(gap / inside), k, linkage.cut_without_strays(merges, k, least))
    return best
