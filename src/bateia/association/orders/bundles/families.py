"""Families of products, and what each basket holds of each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bateia.association.data.baskets import Baskets
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.tables.baskets.coding import bounds_of


@dataclass(frozen=True)
class Holdings:
    """One entry for each family in each basket that holds any of it, by family and then basket."""

    baskets: Ints
    products: Ints
    """How many different products of the family the basket holds."""
    spend: Floats
    bounds: Ints
    total: int
    """The number of baskets."""

    @classmethod
    def of(cls, baskets: Baskets, families: Codes, amounts: Floats | None) -> Self:
        """Sum up the lines. `families` gives each item's, and `amounts` each line's total."""

        def keys(lines: Baskets) -> Ints:
            return families[lines.items].astype(np.int64) * len(baskets) + lines.owners

        entries, of_line = np.unique(keys(baskets), return_inverse=True)
        products = np.unique(keys(baskets.tidied(len(families))), return_counts=True)[1]
        spend = np.zeros(len(entries)) if amounts is None else np.bincount(of_line, amounts)
        bounds = np.searchsorted(entries // len(baskets), np.arange(families.max() + 2))
        return cls(entries % len(baskets), products, spend.astype(np.float64), bounds, len(baskets))

    def of_several(self, family: int) -> tuple[Ints, Floats]:
        """Give the baskets with two or more products of a family, and what each spent on it."""
        own = self._span(family)
        several = self.products[own] > 1
        return self.baskets[own][several], self.spend[own][several]

    def of_both(self, left: int, right: int) -> tuple[Ints, Floats]:
        """Give the baskets that hold both families, and what each spent on `right`."""
        own = self._span(right)
        holds_left = np.zeros(self.total, np.bool_)
        holds_left[self.baskets[self._span(left)]] = True
        both = holds_left[self.baskets[own]]
        return self.baskets[own][both], self.spend[own][both]

    def _span(self, family: int) -> slice:
        return slice(self.bounds[family], self.bounds[family + 1])


@dataclass(frozen=True)
class Families:
    """Every item in one family, which for most items holds nothing else."""

    of_item: Codes
    item_counts: Ints

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.of_item)

    def members(self, family: int) -> list[int]:
        """List a family's items, best seller first."""
        start, stop = self._members.bounds[family : family + 2]
        return [int(item) for item in self._members.items[start:stop]]

    def as_items(self, baskets: Baskets) -> Baskets:
        """Rewrite the baskets with each family as one item."""
        return Baskets(self.of_item[baskets.items], baskets.bounds).tidied(len(self))

    @cached_property
    def _members(self) -> Baskets:
        items = np.lexsort((-self.item_counts, self.of_item)).astype(np.int32)
        return Baskets(items, bounds_of(self.sizes))
