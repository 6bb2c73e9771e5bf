"""What a user asks of a rule, as plain data."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from bateia.association.data.lattice import Lattice
from bateia.runtime.arrays import Flags


@dataclass(frozen=True)
class Side:
    """One side of a rule: its most items, those it must hold, and those it may (None for any)."""

    longest: int
    required: tuple[int, ...] = ()
    allowed: tuple[int, ...] | None = None

    def admits(self, items: Collection[int]) -> bool:
        return set(self.required) <= set(items) <= set(self.allowed or items)

    def admitted(self, lattice: Lattice) -> Flags:
        """Apply `admits` to the empty set and then every itemset, in the order of the tree."""
        required = np.isin(lattice.codes, self.required).astype(np.int32)
        allowed = np.isin(lattice.codes, self.allowed or lattice.codes)
        holds_all = lattice.folded(np.add, required) == len(self.required)
        return np.asarray(holds_all & lattice.folded(np.logical_and, allowed))


@dataclass(frozen=True)
class Criteria:
    """The sides, size and thresholds that a rule must have.

    Ratios of counts are rounded once, like these bounds, so equal fractions compare equal.
    """

    antecedent: Side
    consequent: Side
    longest: int
    min_confidence: float = 0.0
    min_lift: float = 0.0
    min_antecedent_count: int = 1

    def sides_only(self) -> "Criteria":
        return Criteria(self.antecedent, self.consequent, self.longest)

    def sizes_only(self) -> "Criteria":
        return Criteria(Side(self.antecedent.longest), Side(self.consequent.longest), self.longest)
