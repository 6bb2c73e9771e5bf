"""Itemsets written out in full. Unlike a lattice, a listing need not hold their subsets."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bateia.association.data.baskets import ranks_of
from bateia.association.data.itemset_rows import find_rows, relabelled
from bateia.association.data.lattice import Lattice, Level, single_items
from bateia.runtime.arrays import Codes, Flags, Ints
from bateia.runtime.workers import Workers


class Counted(NamedTuple):
    """Holds itemsets of one size, one a row, and how many baskets hold each."""

    members: Codes
    counts: Codes

    @property
    def size(self) -> int:
        return int(self.members.shape[1])

    def only(self, chosen: Flags | Ints) -> "Counted":
        return Counted(self.members[chosen], self.counts[chosen])

    def reaching(self, min_count: int) -> "Counted":
        """Keep the itemsets that are in at least `min_count` baskets."""
        return self.only(self.counts >= min_count)


def counted_items(counts: Ints | Codes) -> Counted:
    """Make the itemsets of one item from the count of each."""
    return Counted(np.arange(len(counts), dtype=np.int32)[:, None], counts.astype(np.int32))


def stacked(parts: list[Counted]) -> Counted:
    """Concatenate itemsets of one size."""
    return Counted(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Listing:
    """Holds itemsets in parts of rising size. A size without itemsets is left out."""

    parts: list[Counted]

    @classmethod
    def of(cls, parts: list[Counted]) -> "Listing":
        return cls([part for part in parts if len(part.counts)])

    def __len__(self) -> int:
        return sum(len(part.counts) for part in self.parts)

    def relabelled(self, labels: Codes, workers: Workers | None = None) -> "Listing":
        def relabel(part: Counted) -> Counted:
            return Counted(relabelled(part.members, labels), part.counts)

        return Listing((workers or Workers.inline()).map(relabel, self.parts))

    def as_lattice(self, distinct: int) -> Lattice:
        """Convert a listing that holds all its subsets, in the order that every miner gives."""
        if not self.parts:
            return Lattice([], np.empty(0, np.int32))
        singles = self.parts[0]
        singles = singles.only(np.lexsort((singles.members[:, 0], singles.counts)))
        codes = singles.members.ravel()
        ranks = ranks_of(codes, distinct)
        levels, above = [single_items(singles.counts)], ranks[singles.members]
        for members, counts in self.parts[1:]:
            rows = relabelled(members, ranks)
            parents = find_rows(above, rows[:, :-1])
            order = np.argsort(parents * len(codes) + rows[:, -1])
            levels.append(Level(parents.astype(np.int32), rows[:, -1], counts)[order])
            above = rows.take(order, axis=0)
        return Lattice(levels, codes)


def as_listing(found: Lattice | Listing) -> Listing:
    """Write out the itemsets of a lattice. A listing is returned as it is."""
    if isinstance(found, Listing):
        return found
    levels = zip(found.members, found.levels, strict=True)
    return Listing([Counted(members, level.counts) for members, level in levels])
