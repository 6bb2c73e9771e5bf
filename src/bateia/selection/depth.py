"""How empty the space between a partition's neighbouring groups is."""

import numpy as np

from bateia.runtime.arrays import Codes, Floats
from bateia.selection.blurring import blur
from bateia.selection.projection import corridors, counts_near

THRESHOLD = 0.5

_MARKS = np.array([0, 0.5, 1])
_REACH = 0.175


def midway_density(rows: Floats, labels: Codes, seed: int) -> float:
    """Rows midway between neighbours over rows at the thinner centre: the median over pairs."""
    blurred = blur(rows, np.random.default_rng(seed))
    ratios = []
    for corridor in corridors(blurred, labels):
        start, middle, end = counts_near(corridor.positions(blurred), _MARKS, _REACH) + 0.5
        ratios.append(middle / min(start, end))
    return float(np.median(ratios)) if ratios else np.inf
