"""Baskets sorted by size into strata, and every itemset's count in each stratum."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bateia.association.baskets import Baskets
from bateia.association.lattice import Tree
from bateia.association.occurrences import Occurrences, index_occurrences, item_ranges
from bateia.association.taxonomy import Taxonomy
from bateia.errors import LimitError
from bateia.runtime.arrays import Codes, Ints
from bateia.runtime.bits import count_ones
from bateia.runtime.jit import kernel
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.text import Message

_EXACT_UP_TO = 10
_BIN_GROWTH = 1.2
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class SizedBaskets:
    """The baskets that rules came from. Nothing is counted until it is asked for."""

    baskets: Baskets
    taxonomy: Taxonomy

    @property
    def distinct_items(self) -> int:
        return self.taxonomy.nodes

    @cached_property
    def extended(self) -> Baskets:
        """With the groups above their items, which add nothing to a basket's size."""
        return self.taxonomy.extended(self.baskets)

    @cached_property
    def sizes(self) -> Ints:
        return _count_distinct(self.baskets.items, self.baskets.bounds, self.distinct_items)

    @cached_property
    def item_counts(self) -> Ints:
        return self.extended.count_items(self.distinct_items)


class Strata(NamedTuple):
    """`counts[node, s]` baskets of stratum s hold that itemset.

    Their size is in bin `bins[s]`, and their size less one item in bin `bins_less_one[s]`.
    """

    counts: Codes
    bins: Ints
    bins_less_one: Ints


def size_bins(sizes: Ints) -> Ints:
    """The bin of every size from 0 to the largest: one each at first, then ever wider."""
    baskets = np.bincount(sizes)
    bins = np.arange(len(baskets))
    wide = bins[_EXACT_UP_TO + 1 :]
    wide[:] = _EXACT_UP_TO + np.ceil(np.log(wide / _EXACT_UP_TO) / np.log(_BIN_GROWTH))
    usual = baskets.argmax()
    if usual > 1 and baskets[usual] >= _NEARLY_ALL * len(sizes):
        # A table's rows have no shorter ones to be compared with, so they serve for each other.
        bins[bins == bins[usual - 1]] = bins[usual]
    return bins


def stratify(
    source: SizedBaskets, tree: Tree, codes: Codes, limits: Limits, workers: Workers
) -> Strata:
    bins = size_bins(source.sizes)
    own, less_one = bins[source.sizes], bins[np.maximum(source.sizes - 1, 0)]
    # Neither bin falls as size grows, so their sum tells the pairs apart.
    _, examples, strata, baskets = np.unique(own + less_one, True, True, True)
    if len(tree.items) * len(baskets) > limits.cells:
        cause = Message("rules.too_many_counts", limit=limits.cells)
        raise LimitError(Message("limit.passed", cause=cause, name="cells"))

    ranks = np.full(source.distinct_items, -1, np.int32)
    ranks[codes] = np.arange(len(codes))
    order = np.argsort(strata, kind="stable")
    # The index keeps one number with each basket: here its stratum, in place of a weight.
    ranked = source.extended.recoded(ranks)
    index = index_occurrences(ranked, order, strata[order].astype(np.int32), len(codes))
    counts = np.zeros((len(tree.items), len(baskets)), np.int32)
    counts[0] = baskets
    workers.map(
        lambda items: _count_classes(items.start, items.stop, tree, index, counts),
        item_ranges(len(codes)),
        Message("rules.counting_by_size"),
    )
    return Strata(counts, own[examples], less_one[examples])


@kernel
def _count_distinct(items: Codes, bounds: Ints, distinct: int) -> Ints:
    sizes = np.zeros(len(bounds) - 1, np.int64)
    last_seen = np.zeros(distinct, np.int64)
    for basket in range(1, len(bounds)):
        for at in range(bounds[basket - 1], bounds[basket]):
            sizes[basket - 1] += last_seen[items[at]] != basket
            last_seen[items[at]] = basket
    return sizes


@kernel
def _count_classes(first: int, stop: int, tree: Tree, index: Occurrences, counts: Codes) -> None:
    """Count the itemsets that start with these items, on bitsets of that item's baskets.

    Each stratum starts a new word, so that a word's ones all count towards one stratum.
    """
    rows = np.zeros(len(index.bounds), np.int64)
    cursors = np.zeros(len(tree.level_starts), np.int64)
    for item in range(first, stop):
        top = item + 1
        pairs = range(tree.bounds[top], tree.bounds[top + 1])
        for pair in pairs:
            rows[tree.items[pair]] = pair - pairs.start + 1
        room = tree.counts[top] // 64 + counts.shape[1]
        # Row 0 takes the items that make no pair with this one.
        holders = np.zeros((len(pairs) + 1, room), np.uint64)
        strata = np.zeros(room, np.int64)
        bit = 0
        for holder in range(index.bounds[item], index.bounds[item + 1]):
            at = index.ends[holder]
            stratum = index.stream[at]
            if not counts[top, stratum]:
                bit += -bit % 64
            counts[top, stratum] += 1
            strata[bit >> 6] = stratum
            while index.stream[at - 1] != item:
                at -= 1
                holders[rows[index.stream[at]], bit >> 6] |= np.uint64(1) << np.uint64(bit & 63)
            bit += 1

        path = np.zeros((len(cursors), room), np.uint64)
        parent, depth, cursors[0] = top, 0, pairs.start
        while depth >= 0:
            node = cursors[depth]
            if node == tree.bounds[parent + 1]:
                parent, depth = tree.parents[parent], depth - 1
                continue
            cursors[depth] += 1
            row = rows[tree.items[node]]
            for word in range((bit + 63) >> 6):
                held = holders[row, word] & path[depth - 1, word] if depth else holders[row, word]
                path[depth, word] = held
                counts[node, strata[word]] += np.int32(count_ones(held))
            parent, depth = node, depth + 1
            cursors[depth] = tree.bounds[node]
        for pair in pairs:
            rows[tree.items[pair]] = 0
