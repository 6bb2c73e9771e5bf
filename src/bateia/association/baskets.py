"""Baskets as arrays, and the first counting pass."""

from dataclasses import dataclass

import numpy as np

from bateia.runtime.arrays import Codes, Ints
from bateia.runtime.blocks import Blocks, ThreadBlocks, spans
from bateia.runtime.jit import kernel
from bateia.runtime.workers import Workers

_BLOCK_BASKETS = 8192


@dataclass(frozen=True)
class Baskets:
    """Basket b is `items[bounds[b]:bounds[b + 1]]`."""

    items: Codes
    bounds: Ints

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def blocks(self, workers: Workers) -> Blocks["Baskets"]:
        parts = spans(len(self), _BLOCK_BASKETS)
        views = [Baskets(self.items, self.bounds[part.start : part.stop + 1]) for part in parts]
        return ThreadBlocks(views, workers)

    def count_items(self, distinct: int) -> Ints:
        return _count_items(self.items, self.bounds, distinct)

    def recoded(self, new_codes: Codes) -> "Baskets":
        """Sorted baskets of new codes, without repeats and without the items coded -1."""
        return Baskets(*_recode(self.items, self.bounds, new_codes))

    def itself(self) -> "Baskets":
        return self


@dataclass(frozen=True)
class Ranking:
    """The frequent items, rarest first, and the baskets written in those ranks.

    Rarest first keeps the search narrow: an item is only combined with commoner ones.
    """

    all_items: int
    codes: Codes
    counts: Ints
    blocks: Blocks[Baskets]

    def gathered(self) -> Baskets:
        parts = self.blocks.map(Baskets.itself)
        sizes = np.concatenate([[0], *(np.diff(part.bounds) for part in parts)])
        return Baskets(np.concatenate([part.items for part in parts]), np.cumsum(sizes))


def item_counts(blocks: Blocks[Baskets], distinct: int) -> Ints:
    """In how many baskets each item is."""
    return sum(blocks.map(Baskets.count_items, distinct), np.zeros(distinct, np.int64))


def rank_items(blocks: Blocks[Baskets], counts: Ints, min_count: int) -> Ranking:
    frequent = np.flatnonzero(counts >= min_count)
    codes = frequent[np.argsort(counts[frequent], kind="stable")].astype(np.int32)
    ranks = np.full(len(counts), -1, np.int32)
    ranks[codes] = np.arange(len(codes))
    return Ranking(len(counts), codes, counts[codes], blocks.derive(Baskets.recoded, ranks))


@kernel
def _count_items(items: Codes, bounds: Ints, distinct: int) -> Ints:
    counts = np.zeros(distinct, np.int64)
    last_seen = np.zeros(distinct, np.int64)
    for basket in range(1, len(bounds)):
        for at in range(bounds[basket - 1], bounds[basket]):
            item = np.uint32(items[np.uint64(at)])
            counts[item] += last_seen[item] != basket
            last_seen[item] = basket
    return counts


@kernel
def _recode(items: Codes, bounds: Ints, new_codes: Codes) -> tuple[Codes, Ints]:
    kept = np.empty(bounds[-1] - bounds[0], np.int32)
    new_bounds = np.zeros(len(bounds), np.int64)
    last_seen = np.zeros(len(new_codes), np.int64)
    unsorted = np.empty(len(new_codes) + 1, np.int32)
    for basket in range(1, len(bounds)):
        size = 0
        for at in range(bounds[basket - 1], bounds[basket]):
            item = np.uint32(items[np.uint64(at)])
            unsorted[np.uint64(size)] = new_codes[item]
            size += (new_codes[item] >= 0) & (last_seen[item] != basket)
            last_seen[item] = basket
        start = new_bounds[basket - 1]
        # Placing each item by counting the smaller ones has no branches, and vectorises.
        for position in range(size):
            code = unsorted[position]
            smaller = np.int32(0)
            for other in range(size):
                smaller = np.int32(smaller + (unsorted[other] < code))
            kept[np.uint64(start + smaller)] = code
        new_bounds[basket] = start + size
    return kept[: new_bounds[-1]], new_bounds
