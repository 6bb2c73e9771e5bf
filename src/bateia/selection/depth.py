"""How empty the boundaries between a partition's neighbouring groups are."""

from dataclasses import dataclass

import numpy as np

from bateia.runtime.arrays import Codes, Floats
from bateia.selection.blurring import blur
from bateia.selection.projection import counts_near, neighbours, project_between

# The constants of this file are judgements. A boundary is deep if it holds at most this share of
# the rows at the thinner centre, and flat if it holds more than the next.
_DEEP = 0.5
_FLAT = 0.75
# With this share of flat boundaries, a partition cuts through groups.
_FLAT_SHARE = 0.25
_STANDARD_ERRORS = 4.0
# Rows are counted within `_REACH` of the two centres and of the middle between them.
_MARKS = np.array([0, 0.5, 1])
_REACH = 0.175
# With fewer rows than this for each column, the line is fitted on other rows than it counts.
_ROWS_A_COLUMN = 10


@dataclass(frozen=True)
class Boundaries:
    """Counts for each pair of neighbouring groups: the rows midway, and at the thinner centre."""

    midway: Floats
    central: Floats
    groups: int

    @property
    def are_deep(self) -> bool:
        """Whether the median boundary holds at most half as many rows as the centres beside it."""
        return len(self.midway) > 0 and bool(np.median(self.midway / self.central) <= _DEEP)

    @property
    def flat(self) -> int:
        """How many boundaries show no dip at all."""
        return int(np.count_nonzero(self.midway > _FLAT * self.central))

    @property
    def cut_through_groups(self) -> bool:
        return self.flat >= _FLAT_SHARE * len(self.midway)

    @property
    def are_all_significant(self) -> bool:
        """Whether every boundary is deep, by more than chance could make it."""
        margin = _STANDARD_ERRORS * np.sqrt(self.central + self.midway)
        sure = (self.midway <= _DEEP * self.central) & (self.central - self.midway >= margin)
        return bool(np.count_nonzero(sure) == self.groups - 1)


def measure_boundaries(rows: Floats, labels: Codes, seed: int) -> Boundaries:
    """Count the rows between neighbouring groups. Rows in no group count where they lie."""
    random = np.random.default_rng(seed)
    order = np.lexsort((random.random(len(rows)), labels))
    rows, labels = blur(rows, random)[order], labels[order]
    counts = [_counts(rows, labels, *pair) + 0.5 for pair in neighbours(rows, labels)]
    start, middle, end = np.reshape(counts, (-1, len(_MARKS))).T
    return Boundaries(middle, np.minimum(start, end), int(labels.max()) + 1)


def _counts(rows: Floats, labels: Codes, first: int, second: int) -> Floats:
    """Count the rows at two groups' centres, and midway between them.

    With few rows a column, a line fitted to the rows it counts would part any two groups. Each half
    of the rows is then counted along the other half's line.
    """

    def count(seen: slice, counted: slice) -> Floats:
        line = project_between(*(rows[seen][labels[seen] == group] for group in (first, second)))
        return counts_near(line.positions(rows[counted]), _MARKS, _REACH)

    if np.isin(labels, (first, second)).sum() >= _ROWS_A_COLUMN * rows.shape[1]:
        return count(np.s_[:], np.s_[:])
    return count(np.s_[::2], np.s_[1::2]) + count(np.s_[1::2], np.s_[::2])
