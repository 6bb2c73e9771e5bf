"""Baskets as arrays, and the first counting pass."""

from dataclasses import dataclass

import numpy as np

from bateia.runtime.arrays import Codes, Ints, Words
from bateia.runtime.blocks import Blocks, ThreadBlocks, spans
from bateia.runtime.jit import kernel
from bateia.runtime.workers import Workers

# A judgement: enough work to be worth a task, and enough blocks to share among threads.
_BLOCK_BASKETS = 8192


@dataclass(frozen=True)
class Baskets:
    """Holds lists of item codes end to end: basket b is `items[bounds[b]:bounds[b + 1]]`."""

    items: Codes
    bounds: Ints

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, span: slice) -> "Baskets":
        return Baskets(self.items, self.bounds[span.start : span.stop + 1])

    @property
    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    @property
    def owners(self) -> Codes:
        """The basket that each item is in, counted from this run's first item."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)

    def pieces(self) -> list["Baskets"]:
        return [self[span] for span in spans(len(self), _BLOCK_BASKETS)]

    def blocks(self, workers: Workers) -> Blocks["Baskets"]:
        return ThreadBlocks(self.pieces(), workers)

    def take(self, chosen: Ints | Codes) -> "Baskets":
        """Copy the baskets at these positions, in this order."""
        starts = self.bounds[chosen]
        sizes = self.bounds[chosen + 1] - starts
        bounds = np.concatenate([[0], np.cumsum(sizes)])
        positions = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], sizes)
        return Baskets(self.items[positions], bounds)

    def tidied(self, distinct: int) -> "Baskets":
        """Sort each basket and drop its repeated items."""
        return self.recoded(np.arange(distinct, dtype=np.int32))

    def replaced(self, lists: "Baskets") -> "Baskets":
        """Replace each item x by all the items of `lists`' basket x, repeats and all."""
        replacements = lists.take(self.items[self.bounds[0] : self.bounds[-1]])
        return Baskets(replacements.items, replacements.bounds[self.bounds - self.bounds[0]])

    def count_items(self, distinct: int) -> Ints:
        return _count_items(self.items, self.bounds, distinct)

    def recoded(self, new_codes: Codes) -> "Baskets":
        """Rewrite each basket in new codes, sorted, without repeats or the items coded -1."""
        return Baskets(*_recode(self.items, self.bounds, new_codes))

    def bitsets(self, rows: Codes, height: int) -> Words:
        """Make `height` bitsets of baskets. `rows` gives the one that each item marks, or -1."""
        return _bitsets(self.items, self.bounds, rows, height)

    def itself(self) -> "Baskets":
        """Return these baskets. Mapped over blocks, it fetches them."""
        return self


NO_BASKETS = Baskets(np.empty(0, np.int32), np.zeros(1, np.int64))


@dataclass(frozen=True)
class Ranking:
    """Holds the frequent items, rarest first, and the baskets written in those ranks.

    Rarest first keeps the search narrow: an item is only combined with commoner ones.
    """

    all_items: int
    codes: Codes
    counts: Ints
    blocks: Blocks[Baskets]

    def gathered(self) -> Baskets:
        return end_to_end(self.blocks.map(Baskets.itself))

    @property
    def ranks(self) -> Codes:
        return ranks_of(self.codes, self.all_items)


def end_to_end(parts: list[Baskets]) -> Baskets:
    """Concatenate several runs of baskets."""
    items = [part.items[part.bounds[0] : part.bounds[-1]] for part in parts]
    sizes = np.concatenate([[0], *(part.sizes for part in parts)])
    return Baskets(np.concatenate(items), np.cumsum(sizes))


def rarest_first(counts: Ints, min_count: int) -> Codes:
    """List the codes of the frequent items, by rising count."""
    frequent = np.flatnonzero(counts >= min_count)
    return frequent[np.argsort(counts[frequent], kind="stable")].astype(np.int32)


def ranks_of(codes: Codes, distinct: int) -> Codes:
    """Give each item's position in `codes`, or -1."""
    ranks = np.full(distinct, -1, np.int32)
    ranks[codes] = np.arange(len(codes))
    return ranks


def item_counts(blocks: Blocks[Baskets], distinct: int) -> Ints:
    """Count the baskets that hold each item."""
    return sum(blocks.map(Baskets.count_items, distinct), np.zeros(distinct, np.int64))


def rank_items(blocks: Blocks[Baskets], counts: Ints, min_count: int) -> Ranking:
    """Rank the frequent items, and rewrite the baskets in those ranks."""
    codes = rarest_first(counts, min_count)
    ranks = ranks_of(codes, len(counts))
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
def _bitsets(items: Codes, bounds: Ints, rows: Codes, height: int) -> Words:
    bits = np.zeros((height, (len(bounds) + 62) // 64), np.uint64)
    for basket in range(len(bounds) - 1):
        for at in range(bounds[basket], bounds[basket + 1]):
            if rows[items[at]] >= 0:
                bits[rows[items[at]], basket >> 6] |= np.uint64(1) << np.uint64(basket & 63)
    return bits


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
