"""How empty the boundaries between a partition's neighbouring groups are."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from bateia.runtime.arrays import Codes, Floats
from bateia.selection.structure.blurring import blur
from bateia.selection.structure.projection import counts_near, neighbours, project_between

# The constants of this file are judgements. A boundary is deep if it holds at most this share of
# the rows at the thinner centre.
_DEEP = 0.5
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
    pairs: list[tuple[int, int]]

    @property
    def shallow(self) -> list[tuple[int, int]]:
        """The pairs of groups between which the rows do not thin out."""
        return list(compress(self.pairs, self.midway / self.central > _DEEP))

    @property
    def are_deep(self) -> bool:
        """Whether the median boundary holds at most half as many rows as the centres beside it."""
        return len(self.midway) > 0 and bool(np.median(self.midway / self.central) <= _DEEP)


def measure_boundaries(rows: Floats, labels: Codes, seed: int) -> Boundaries:
    """Count the rows between neighbouring groups. Rows in no group count where they lie."""
    random = np.random.default_rng(seed)
    order = np.lexsort((random.random(len(rows)), labels))
    rows, labels = blur(rows, random)[order], labels[order]
    pairs = neighbours(rows, labels)
    counts = [_counts(rows, labels, *pair) + 0.5 for pair in pairs]
    start, middle, end = np.reshape(counts, (-1, len(_MARKS))).T
    return Boundaries(middle, np.minimum(start, end), pairs)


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
