"""Baskets sorted by size into strata, and every itemset's count in each stratum."""

from dataclasses import dataclass
from functools import cached_property
from operator import add
from typing import NamedTuple

import numpy as np

from bateia.association.data.baskets import Baskets, end_to_end, item_counts, ranks_of
from bateia.association.data.lattice import PrefixTree
from bateia.association.data.occurrences import (
    Occurrences,
    gather_suffixes,
    index_occurrences,
    item_ranges,
    suffix_room,
)
from bateia.association.data.taxonomy import Taxonomy
from bateia.errors import LimitError
from bateia.runtime.arrays import Codes, Ints
from bateia.runtime.bits import count_ones
from bateia.runtime.blocks import Blocks
from bateia.runtime.jit import kernel
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.text import Message

# Found by experiment on six basket files: a bin for each size up to 10, then each 20% wider.
_EXACT_UP_TO = 10
_BIN_GROWTH = 1.2
# A judgement: the share of baskets of one size from which they are taken for the rows of a table.
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class SizedBaskets:
    """Holds the baskets that rules came from, and counts their sizes and items on demand."""

    blocks: Blocks[Baskets]
    taxonomy: Taxonomy

    def __len__(self) -> int:
        return int(self.by_size.sum())

    @cached_property
    def by_size(self) -> Ints:
        """Count the baskets of each size. The groups above its items add nothing to a size."""
        return self.blocks.reduce(_by_size, _added, self.taxonomy.nodes)

    @property
    def median_size(self) -> float:
        middle = (len(self) - 1) // 2, len(self) // 2
        return float(np.searchsorted(np.cumsum(self.by_size), middle, side="right").mean())

    @cached_property
    def item_counts(self) -> Ints:
        """Count the baskets that hold each item and each group."""
        return item_counts(self.blocks.derive(self.taxonomy.extended), self.taxonomy.nodes)

    @cached_property
    def items_sold(self) -> int:
        """Count the items that are in any basket. Groups are left out."""
        counts = self.item_counts
        if not self.taxonomy.is_flat:
            counts = item_counts(self.blocks, self.taxonomy.nodes)
        return int(np.count_nonzero(counts))

    def extended(self) -> Baskets:
        """Gather all the baskets in one place, with the groups above their items."""
        return end_to_end(self.blocks.map(self.taxonomy.extended))


class Strata(NamedTuple):
    """Holds counts by basket size: `counts[node, s]` baskets of stratum s hold that itemset.

    Their size is in bin `bins[s]`, and their size less one item in bin `bins_less_one[s]`.
    """

    counts: Codes
    bins: Ints
    bins_less_one: Ints


def size_bins(baskets: Ints) -> Ints:
    """Give the bin of every size from 0 to the largest: one each at first, then ever wider.

    `baskets` counts those of each size.
    """
    bins = np.arange(len(baskets))
    wide = bins[_EXACT_UP_TO + 1 :]
    wide[:] = _EXACT_UP_TO + np.ceil(np.log(wide / _EXACT_UP_TO) / np.log(_BIN_GROWTH))
    usual = baskets.argmax()
    if usual > 1 and baskets[usual] >= _NEARLY_ALL * baskets.sum():
        # A table's rows have no shorter ones to be compared with, so they serve for each other.
        bins[bins == bins[usual - 1]] = bins[usual]
    return bins


def stratify(
    source: SizedBaskets, tree: PrefixTree, codes: Codes, limits: Limits, workers: Workers
) -> Strata:
    """Count every itemset of the tree in each stratum of basket sizes."""
    bins, sizes = size_bins(source.by_size), np.flatnonzero(source.by_size)
    own, less_one = bins[sizes], bins[np.maximum(sizes - 1, 0)]
    # Neither bin falls as size grows, so their sum tells the pairs apart.
    _, examples, strata = np.unique(own + less_one, return_index=True, return_inverse=True)
    if len(tree.items) * len(examples) > limits.cells:
        cause = Message("rules.too_many_counts", limit=limits.cells)
        raise LimitError(Message("limit.passed", cause=cause, name="cells"))
    of_size = np.zeros(len(bins), np.int32)
    of_size[sizes] = strata
    counts = source.blocks.reduce(_by_stratum, add, source.taxonomy, of_size, tree, codes, workers)
    return Strata(counts, own[examples], less_one[examples])


def count_in_strata(
    baskets: Baskets,
    strata: Codes,
    width: int,
    tree: PrefixTree,
    codes: Codes,
    distinct: int,
    workers: Workers,
) -> Codes:
    """Count each node's baskets in each of `width` strata. `strata` gives each basket's."""
    order = np.argsort(strata, kind="stable")
    # The index keeps one number with each basket: here its stratum, in place of a weight.
    ranked = baskets.recoded(ranks_of(codes, distinct))
    index = index_occurrences(ranked, order, strata[order], len(codes))
    counts = np.zeros((len(tree.items), width), np.int32)
    counts[0] = np.bincount(strata, minlength=width)
    workers.map(
        lambda items: _count_classes(items.start, items.stop, tree, index, counts),
        item_ranges(len(codes)),
        Message("rules.counting_by_size"),
    )
    return counts


def _by_stratum(
    baskets: Baskets,
    taxonomy: Taxonomy,
    of_size: Codes,
    tree: PrefixTree,
    codes: Codes,
    workers: Workers,
) -> Codes:
    """Count each node's baskets by stratum in one block. `of_size` gives each size's stratum."""
    strata = of_size[_count_distinct(baskets.items, baskets.bounds, taxonomy.nodes)]
    extended, width = taxonomy.extended(baskets), int(of_size.max()) + 1
    return count_in_strata(extended, strata, width, tree, codes, taxonomy.nodes, workers)


def _by_size(baskets: Baskets, distinct: int) -> Ints:
    return np.bincount(_count_distinct(baskets.items, baskets.bounds, distinct))


def _added(first: Ints, second: Ints) -> Ints:
    """Add two histograms that may differ in length."""
    shorter, longer = sorted((first, second), key=len)
    return np.concatenate([longer[: len(shorter)] + shorter, longer[len(shorter) :]])


@kernel
def _count_distinct(items: Codes, bounds: Ints, distinct: int) -> Ints:
    """Count the distinct items of each basket."""
    sizes = np.zeros(len(bounds) - 1, np.int64)
    last_seen = np.zeros(distinct, np.int64)
    for basket in range(1, len(bounds)):
        for at in range(bounds[basket - 1], bounds[basket]):
            sizes[basket - 1] += last_seen[items[at]] != basket
            last_seen[items[at]] = basket
    return sizes


@kernel
def _count_classes(
    first: int, stop: int, tree: PrefixTree, index: Occurrences, counts: Codes
) -> None:
    """Count the itemsets that start with these items, on bitsets of that item's baskets.

    Each stratum starts a new word, so that a word's ones all count towards one stratum.
    """
    rows = np.zeros(len(index.bounds), np.uint32)
    suffixes = np.empty(suffix_room(index), np.int32)
    cursors = np.zeros(len(tree.level_starts), np.int64)
    for item in range(first, stop):
        top = item + 1
        pairs = range(tree.bounds[top], tree.bounds[top + 1])
        for pair in pairs:
            rows[tree.items[pair]] = pair - pairs.start + 1
        room = (index.bounds[item + 1] - index.bounds[item]) // 64 + counts.shape[1]
        # Row 0 takes the items that make no pair with this one.
        holders = np.zeros((len(pairs) + 1, room), np.uint64)
        starts, ends = np.zeros(counts.shape[1], np.uint64), np.zeros(counts.shape[1], np.uint64)
        bit, holder = 0, index.bounds[item]
        while holder < index.bounds[item + 1]:
            holder, batch, stratum = gather_suffixes(item, holder, index, suffixes)
            if not counts[top, stratum]:
                bit += -bit % 64
                starts[stratum] = bit >> 6
            first_bit = bit
            for at in range(len(suffixes) - 1, batch - 1, -1):
                later = np.uint32(suffixes[np.uint64(at)])
                holders[rows[later], np.uint64(bit >> 6)] |= np.uint64(1) << np.uint64(bit & 63)
                bit += int(later == item)
            counts[top, stratum] += bit - first_bit
            ends[stratum] = (bit + 63) >> 6

        path = np.full((len(cursors) + 1, room), ~np.uint64(0))
        parent, depth, cursors[0] = top, 0, pairs.start
        while depth >= 0:
            node = cursors[depth]
            if node == tree.bounds[parent + 1]:
                parent, depth = tree.parents[parent], depth - 1
                continue
            cursors[depth] += 1
            row = rows[tree.items[node]]
            for stratum in range(len(ends)):
                ones = np.uint64(0)
                for word in range(starts[stratum], ends[stratum]):
                    held = path[depth + 1, word] = holders[row, word] & path[depth, word]
                    ones += count_ones(held)
                counts[node, stratum] = ones
            parent, depth = node, depth + 1
            cursors[depth] = tree.bounds[node]
        for pair in pairs:
            rows[tree.items[pair]] = 0
