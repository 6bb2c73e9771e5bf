"""Every way to split the itemsets of a table in two, without a Python object for each."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any

import numpy as np
import pandas as pd

from bateia.compat.errors import UnknownKeyError
from bateia.errors import LimitError
from bateia.runtime.arrays import Flags, Floats, Ints, Words
from bateia.runtime.blocks import spans
from bateia.runtime.limits import Limits
from bateia.text import Message

Itemset = frozenset[Any]

# A judgement: 4 MB for each measure of a block.
_BLOCK_SPLITS = 500_000
_MOST_SPLITS = Limits().rules


class ItemsetTable:
    """Finds a subset by the sum of its items' random 64-bit tags.

    Among ten million itemsets, the chance that any two share a sum is 3 in a million.
    """

    def __init__(self, supports: dict[Itemset, float]) -> None:
        self.itemsets = np.fromiter(supports, object, len(supports))
        self.supports = np.array(list(supports.values()), float)
        self.sizes = np.fromiter(map(len, supports), np.int64, len(supports))
        self.starts = np.cumsum(self.sizes) - self.sizes
        items = list(chain.from_iterable(supports))
        codes = {item: code for code, item in enumerate(dict.fromkeys(items))}
        tags = np.random.default_rng(0).integers(2**64, size=len(codes), dtype=np.uint64)
        self.tags = tags[np.fromiter(map(codes.__getitem__, items), np.int64, len(items))]
        running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(self.tags)])
        self._sums = pd.Index(running[self.starts + self.sizes] - running[self.starts])

    def rows_of(self, sums: Words) -> Ints:
        """Find the sets with these sums of tags. -1 stands for one that is not in the table."""
        rows: Ints = self._sums.get_indexer(sums.ravel()).reshape(sums.shape)
        return rows

    def splits(self) -> Iterator["Splits"]:
        """Give every split, in blocks of itemsets of one size."""
        for size in np.unique(self.sizes[self.sizes > 1]).tolist():
            if 2**size > _MOST_SPLITS:
                raise LimitError(Message("compat.too_long", size=size))
            choices = _choices(size)
            rows = np.flatnonzero(self.sizes == size)
            for part in spans(len(rows), max(1, _BLOCK_SPLITS // len(choices))):
                tags = self.tags[self.starts[rows[part], None] + np.arange(size)]
                lefts = self.rows_of(tags @ choices.T)
                wholes = np.repeat(rows[part], len(choices))
                # In their order, a choice and its complement are equally far from the two ends.
                yield Splits(self, choices, wholes, lefts.ravel(), lefts[:, ::-1].ravel())


@dataclass(frozen=True)
class Splits:
    """Holds, by split, the rows of the table that have the itemset and its two sides."""

    table: ItemsetTable
    choices: Flags
    wholes: Ints
    lefts: Ints
    rights: Ints

    def side_supports(self) -> tuple[Floats, Floats]:
        """Look up the support of both sides, and refuse a table that lacks one."""
        if len(missing := np.flatnonzero(self.lefts < 0)):
            (absent,), _ = self.sides(missing[:1])
            raise UnknownKeyError(Message("compat.no_subset", items=list(absent)))
        return self.table.supports[self.lefts], self.table.supports[self.rights]

    def sides(self, chosen: Ints) -> tuple[np.ndarray, np.ndarray]:
        """Give the antecedents and consequents of these splits, as frozensets."""
        itemsets = self.table.itemsets
        lefts, rights = itemsets[self.lefts[chosen]], itemsets[self.rights[chosen]]
        for at in np.flatnonzero((self.lefts[chosen] < 0) | (self.rights[chosen] < 0)):
            whole = itemsets[self.wholes[chosen[at]]]
            lefts[at] = frozenset(compress(whole, self.choices[chosen[at] % len(self.choices)]))
            rights[at] = whole - lefts[at]
        return lefts, rights


def _choices(size: int) -> Flags:
    """List the ways to choose the antecedent, as flags: the largest first, then the earliest."""
    numbers = np.arange(2**size - 2, 0, -1)
    numbers = numbers[np.argsort(size - np.bitwise_count(numbers), kind="stable")]
    return np.column_stack([numbers >> bit & 1 == 1 for bit in reversed(range(size))])
