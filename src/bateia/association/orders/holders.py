"""Which baskets hold a pattern, which is a set of items, and who bought them.

Lists of lists are `Baskets` throughout: of item codes for patterns, of positions for holders.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from bateia.association.data.baskets import Baskets
from bateia.association.orders.reductions import highest, sum_of
from bateia.association.rules.generation import RuleSet
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.jit import kernel, kernel_part
from bateia.tables.baskets.coding import bounds_of


@dataclass(frozen=True)
class ItemIndex:
    """Lists each item's baskets in rising order, with what the item brought in each."""

    baskets: Baskets
    amounts: Floats

    @classmethod
    def of(cls, baskets: Baskets, distinct: int, amounts: Floats | None = None) -> Self:
        """Index baskets, whose items may repeat. `amounts` has one for each of their lines."""
        lines = baskets.items[baskets.bounds[0] : baskets.bounds[-1]]
        values = np.zeros(len(lines)) if amounts is None else amounts
        rows = values, lines, baskets.bounds - baskets.bounds[0]
        by_item = sparse.csr_array(rows, shape=(len(baskets), distinct)).tocsc()
        by_item.sum_duplicates()
        lists = Baskets(by_item.indices.astype(np.int32), by_item.indptr.astype(np.int64))
        return cls(lists, by_item.data)

    def holders(self, patterns: Baskets) -> Baskets:
        """List, for each pattern, the baskets that hold all of it. An empty pattern gets none."""
        return self.holders_and_values(patterns)[0]

    def holders_and_values(self, patterns: Baskets) -> tuple[Baskets, Floats]:
        """Give the `holders`, and what each pattern's own lines brought in those baskets."""
        lists = self.baskets
        found = _intersect(patterns.items, patterns.bounds, lists.items, lists.bounds, self.amounts)
        return Baskets(*found[:2]), found[2]


def lists_from(lists: Iterable[Sequence[int] | Codes | Ints]) -> Baskets:
    """Lay patterns, or lists of baskets, end to end."""
    parts = [np.zeros(0, np.int32), *(np.asarray(part, np.int32) for part in lists)]
    return Baskets(np.concatenate(parts), np.cumsum([len(part) for part in parts]))


def patterns_at(nodes: Codes, rules: RuleSet) -> Baskets:
    """List the item codes of these nodes of the rules' tree."""
    tree, sizes = rules.tree, rules.sizes(nodes)
    bounds = bounds_of(sizes)
    items, above = np.empty(bounds[-1], np.int32), nodes
    for depth in range(sizes.max(initial=0)):
        longer = sizes > depth
        items[bounds[:-1][longer] + depth] = rules.lattice.codes[tree.items[above[longer]]]
        above = np.where(longer, tree.parents[above], 0)
    return Baskets(items, bounds)


def count_customers(holders: Baskets, customers: Codes) -> tuple[Ints, Ints]:
    """Count each pattern's different customers, and the baskets of its three keenest.

    `customers` has each basket's. A basket whose customer is negative counts for nobody.
    """
    return _count_customers(holders.items, holders.bounds, customers, customers.max(initial=0) + 1)


def buyers_of(customers: Codes | None, baskets: int) -> Codes:
    """Number each basket's buyer for a test, where a basket with no customer stands alone."""
    if customers is None:
        return np.arange(baskets, dtype=np.int32)
    alone = customers.max(initial=0) + np.cumsum(customers < 0)
    return np.where(customers < 0, alone, customers).astype(np.int32)


@kernel
def _intersect(
    items: Codes, bounds: Ints, lists: Codes, starts: Ints, amounts: Floats
) -> tuple[Codes, Ints, Floats]:
    found, ends = np.empty(1024, np.int32), np.zeros(len(bounds), np.int64)
    values = np.zeros(len(bounds) - 1)
    sums = np.empty(highest(lists) + 1)
    for pattern in range(len(values)):
        members, used = items[bounds[pattern] : bounds[pattern + 1]], ends[pattern]
        size = 0
        if len(members):
            rarest, size = members[0], len(lists) + 1
            for item in members:
                if starts[item + 1] - starts[item] < size:
                    rarest, size = item, starts[item + 1] - starts[item]
            if used + size > len(found):
                larger = np.empty(len(found) + used + size, np.int32)
                for at in range(used):
                    larger[at] = found[at]
                found = larger
            for at in range(size):
                found[used + at], sums[at] = (
                    lists[starts[rarest] + at],
                    amounts[starts[rarest] + at],
                )
            for item in members:
                if item != rarest:
                    own = slice(starts[item], starts[item + 1])
                    size = _narrow(found[used : used + size], sums, lists[own], amounts[own])
        ends[pattern + 1], values[pattern] = used + size, sum_of(sums[:size])
    return found[: ends[-1]], ends, values


@kernel_part
def _narrow(kept: Codes, sums: Floats, other: Codes, amounts: Floats) -> int:
    """Move the baskets that are also in `other` to the front, add their amounts, and count them."""
    size = at = 0
    for position in range(len(kept)):
        while at < len(other) and other[at] < kept[position]:
            at += 1
        if at < len(other) and other[at] == kept[position]:
            kept[size], sums[size] = kept[position], sums[position] + amounts[at]
            size += 1
    return size


@kernel
def _count_customers(
    holders: Codes, bounds: Ints, customers: Codes, distinct: int
) -> tuple[Ints, Ints]:
    different, keenest = np.zeros(len(bounds) - 1, np.int64), np.zeros(len(bounds) - 1, np.int64)
    orders = np.zeros(distinct, np.int64)
    for pattern in range(len(different)):
        own = holders[bounds[pattern] : bounds[pattern + 1]]
        for basket in own:
            if customers[basket] >= 0:
                orders[customers[basket]] += 1
        first = second = third = 0
        for basket in own:
            if customers[basket] >= 0 and orders[customers[basket]]:
                count, orders[customers[basket]] = orders[customers[basket]], 0
                different[pattern] += 1
                third = max(third, min(second, count))
                first, second = max(first, count), max(second, min(first, count))
        keenest[pattern] = first + second + third
    return different, keenest
