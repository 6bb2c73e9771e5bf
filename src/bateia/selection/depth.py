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
    def cut_through_groups(self) -> bool:
        """Whether many show no dip at all."""
        flat = np.count_nonzero(self.midway > _FLAT * self.central)
        return bool(flat >= _FLAT_SHARE * len(self.midway))

    @property
    def are_all_beyond_doubt(self) -> bool:
        margin = _STANDARD_ERRORS * np.sqrt(self.central + self.midway)
        sure = (self.midway <= _DEEP * self.central) & (self.central - self.midway >= margin)
        return bool(np.count_nonzero(sure) == self.groups - 1)


def measure_boundaries(rows: Floats, labels: Codes, seed: int) -> Boundaries:
    """Each half of the rows is counted along a line fitted to the other half.

    With many columns, a line fitted to the rows it counts would part any two groups.
    """
    random = np.random.default_rng(seed)
    order = np.lexsort((random.random(len(rows)), labels))
    rows, labels = blur(rows, random)[order], labels[order]
    halves = [(rows[side::2], labels[side::2]) for side in (0, 1)]
    pairs = neighbours(rows, labels)
    counts = np.full((len(pairs), len(_MARKS)), 0.5)
    for (seen, seen_labels), (held_out, _) in (halves, halves[::-1]):
        for pair, (first, second) in enumerate(pairs):
            way = corridor(seen[seen_labels == first], seen[seen_labels == second])
            counts[pair] += counts_near(way.positions(held_out), _MARKS, _REACH)
    return Boundaries(counts[:, 1], counts[:, ::2].min(axis=1), int(labels.max()) + 1)
