"""How empty the boundaries between a partition's neighbouring groups are."""

from dataclasses import dataclass

import numpy as np

from bateia.runtime.arrays import Codes, Floats
from bateia.selection.blurring import blur
from bateia.selection.projection import corridor, counts_near, neighbours

_DEEP = 0.5
_FLAT = 0.75
_FLAT_SHARE = 0.25
_STANDARD_ERRORS = 4.0
_MARKS = np.array([0, 0.5, 1])
_REACH = 0.175
_ROWS_A_COLUMN = 10


@dataclass(frozen=True)
class Boundaries:
    """For each pair of neighbours: the rows midway, and the rows at the thinner of the centres."""

    midway: Floats
    central: Floats
    groups: int

    @property
    def are_deep(self) -> bool:
        """As a rule; a few may not be."""
        return len(self.midway) > 0 and bool(np.median(self.midway / self.central) <= _DEEP)

    @property
    def flat(self) -> int:
        """How many show no dip at all."""
        return int(np.count_nonzero(self.midway > _FLAT * self.central))

    @property
    def cut_through_groups(self) -> bool:
        return self.flat >= _FLAT_SHARE * len(self.midway)

    @property
    def are_all_beyond_doubt(self) -> bool:
        margin = _STANDARD_ERRORS * np.sqrt(self.central + self.midway)
        sure = (self.midway <= _DEEP * self.central) & (self.central - self.midway >= margin)
        return bool(np.count_nonzero(sure) == self.groups - 1)


def measure_boundaries(rows: Floats, labels: Codes, seed: int) -> Boundaries:
    random = np.random.default_rng(seed)
    order = np.lexsort((random.random(len(rows)), labels))
    rows, labels = blur(rows, random)[order], labels[order]
    counts = [_counts(rows, labels, *pair) + 0.5 for pair in neighbours(rows, labels)]
    start, middle, end = np.reshape(counts, (-1, len(_MARKS))).T
    return Boundaries(middle, np.minimum(start, end), int(labels.max()) + 1)


def _counts(rows: Floats, labels: Codes, first: int, second: int) -> Floats:
    """With few rows a column, a line fitted to the rows it counts would part any two groups.
    Each half of the rows is then counted along the other half's line."""

    def count(seen: slice, counted: slice) -> Floats:
        way = corridor(*(rows[seen][labels[seen] == group] for group in (first, second)))
        return counts_near(way.positions(rows[counted]), _MARKS, _REACH)

    if np.isin(labels, (first, second)).sum() >= _ROWS_A_COLUMN * rows.shape[1]:
        return count(np.s_[:], np.s_[:])
    return count(np.s_[::2], np.s_[1::2]) + count(np.s_[1::2], np.s_[::2])
