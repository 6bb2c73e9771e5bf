"""Which groups of a new fit are those of an earlier one, judged by the rows that they share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from bateia.runtime.arrays import Codes, Floats, Ints

# Judgements. The larger half of a group that split in two keeps a Jaccard overlap over this, with
# room for noise, and a group that was drawn from three others alike does not.
_LEAST_OVERLAP = 1 / 3
# A group with less than this part of its earlier share is gone, wherever its last rows went.
_DWINDLED = 0.1


class GroupChange(NamedTuple):
    """What became of the `earlier` groups, or where the `later` ones came from."""

    kind: Literal["split", "merge", "new", "gone"]
    earlier: list[int]
    later: list[int]


@dataclass(frozen=True)
class Matching:
    """Pairs each new group with at most one earlier group.

    Both labellings are of the new rows. An `earlier` label is -1 for a row that is unlike every
    earlier group. `shares` are those that the earlier groups had of their own rows.
    """

    earlier: Codes
    later: Codes
    shares: list[float]

    @cached_property
    def shared(self) -> Ints:
        """The rows of each earlier group (down) in each new group (across)."""
        return self._counts[1:, 1:]

    @cached_property
    def partners(self) -> dict[int, int]:
        """The earlier group of each new group that has one."""
        from scipy.optimize import linear_sum_assignment

        overlaps = np.where(self._overlaps >= _LEAST_OVERLAP, self._overlaps, 0)
        pairs = zip(*linear_sum_assignment(overlaps, maximize=True), strict=True)
        return {int(new): int(old) for old, new in pairs if overlaps[old, new]}

    @property
    def unmoved(self) -> float:
        """The share of the rows that are in the partner of their earlier group."""
        kept = sum(self.shared[old, new] for new, old in self.partners.items())
        return float(kept / len(self.later))

    @property
    def order(self) -> Ints:
        """The new group that takes each number: its partner's, or else the lowest that is free."""
        k = self.shared.shape[1]
        kept = {old: new for new, old in self.partners.items() if old < k}
        others = (new for new in range(k) if new not in kept.values())
        return np.array([kept[number] if number in kept else next(others) for number in range(k)])

    @property
    def changes(self) -> list[GroupChange]:
        """List the splits and merges, then the groups that are new and those that are gone."""
        before, after = self._sizes
        remain = before >= _DWINDLED * np.array(self.shares) * len(self.later)
        parts = [np.flatnonzero(2 * row > after).tolist() for row in self.shared]
        wholes = [np.flatnonzero((2 * one > before) & remain).tolist() for one in self.shared.T]
        found = [GroupChange("split", [old], new) for old, new in enumerate(parts) if len(new) > 1]
        found += [
            GroupChange("merge", old, [new]) for new, old in enumerate(wholes) if len(old) > 1
        ]
        known_later = {*self.partners, *(new for one in found for new in one.later)}
        known_earlier = {*self.partners.values(), *(old for one in found for old in one.earlier)}
        found += [GroupChange("new", [], [g]) for g in range(len(after)) if g not in known_later]
        gone = (old for old in range(len(before)) if old not in known_earlier)
        return found + [GroupChange("gone", [old], []) for old in gone]

    @cached_property
    def _counts(self) -> Ints:
        counts = np.zeros((len(self.shares) + 1, int(self.later.max()) + 2), np.int64)
        np.add.at(counts, (self.earlier + 1, self.later + 1), 1)
        return counts

    @property
    def _sizes(self) -> tuple[Ints, Ints]:
        return self._counts.sum(axis=1)[1:], self._counts.sum(axis=0)[1:]

    @property
    def _overlaps(self) -> Floats:
        before, after = self._sizes
        return self.shared / np.maximum(before[:, None] + after - self.shared, 1)
