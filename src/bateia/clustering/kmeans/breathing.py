"""Fritzke's breathing k-means: a way out of the local optima where Lloyd's iterations stop.

A breath adds centres where the error is largest, then removes as many where they are least
missed. It is kept if the inertia falls; otherwise the next breath is one centre shallower.
"""

from collections.abc import Callable

import numpy as np

from bateia.clustering.kmeans.lloyd import Fit
from bateia.clustering.kmeans.weights import Block, rows_and_weights
from bateia.clustering.predictors import two_nearest
from bateia.clustering.tiles import SQUARED
from bateia.runtime.arrays import Floats, frozen_floats
from bateia.runtime.blocks import Blocks

# The most centres that a breath adds: Fritzke's default.
_DEEPEST = 5
# A judgement: few centres get shallow breaths, and fewer than this get none.
_CENTERS_PER_ADDED = 3
# A judgement: a breath that gains less than this share of the inertia counts as failed.
_WORTHWHILE_GAIN = 1e-4
# How far a new centre starts from the one that it doubles. Any small value parts the two.
_OFFSET_IN_DEVIATIONS = 0.01


def breathe(
    blocks: Blocks[Block], best: Fit, settle: Callable[[Floats], Fit], random: np.random.Generator
) -> Fit:
    """Improve a fit by breaths. `settle` runs Lloyd's iterations from the centres given to it."""
    depth = min(_DEEPEST, len(best.centers) // _CENTERS_PER_ADDED)
    current = best
    while depth and best.inertia > 0:
        inhaled = settle(_with_more(current, depth, random))
        current = settle(_with_fewer(blocks, inhaled.centers, depth))
        if current.inertia >= best.inertia * (1 - _WORTHWHILE_GAIN):
            depth -= 1
        if current.inertia < best.inertia:
            best = current
    return best


def _with_more(fit: Fit, count: int, random: np.random.Generator) -> Floats:
    """Add a centre beside each of the `count` whose groups have the largest inertia."""
    worst = fit.centers[np.argsort(-fit.inertias, kind="stable")[:count]]
    offset = _OFFSET_IN_DEVIATIONS * np.sqrt(fit.inertia / len(fit.labels))
    return np.vstack([fit.centers, worst + offset * random.uniform(-0.5, 0.5, worst.shape)])


def _with_fewer(blocks: Blocks[Block], centers: Floats, count: int) -> Floats:
    """Remove the `count` least useful centres.

    A removed centre's nearest neighbour stays, because it has to take over those rows.
    """
    utilities = np.sum(blocks.map(_utilities, centers), axis=0)
    kept, protected = np.ones(len(centers), bool), set()
    for center in np.argsort(utilities, kind="stable").tolist():
        if center not in protected and count:
            kept[center], count = False, count - 1
            gaps = np.square(centers - centers[center]).sum(axis=1)
            protected.add(int(np.where(kept, gaps, np.inf).argmin()))
    return centers[kept]


def _utilities(block: Block, centers: Floats) -> Floats:
    """By how much the inertia would rise without each centre."""
    rows, weights = rows_and_weights(block)
    owners, first, second = two_nearest(rows, frozen_floats(centers), SQUARED)
    rises = second - first if weights is None else (second - first) * weights
    return np.asarray(np.bincount(owners, rises, len(centers)), np.float64)
