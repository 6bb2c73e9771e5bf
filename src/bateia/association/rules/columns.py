"""Baskets that are the rows of a table. A row with no item of a column is unknown there."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import add

import numpy as np

from bateia.association.data.baskets import Baskets, ranks_of
from bateia.association.data.lattice import PrefixTree
from bateia.association.data.strata import SizedBaskets
from bateia.association.data.taxonomy import Taxonomy
from bateia.association.rules.generation import RuleSet
from bateia.runtime.arrays import Codes, Flags, Ints, Words
from bateia.runtime.bits import count_ones
from bateia.runtime.blocks import spans
from bateia.runtime.jit import kernel
from bateia.runtime.workers import Workers


@dataclass(frozen=True)
class Columns:
    """The columns of a table. `of_item` has each item's column, and -1 for a taxonomy's groups.

    A group is known in a row where any column under it is.
    """

    of_item: Codes
    has_blanks: Flags
    taxonomy: Taxonomy

    @cached_property
    def under(self) -> Codes:
        """Rows (item or group, one of its columns)."""
        items = np.flatnonzero(self.of_item >= 0)
        above = self.taxonomy.lineages.take(items)
        pairs = np.column_stack([above.items, self.of_item[items].repeat(above.sizes)])
        return np.unique(pairs, axis=0)

    def known_rows(self, baskets: Baskets, codes: Codes) -> Words:
        """Make, for each of these items or groups, a bitset of the rows in which it is known."""
        filled = baskets.bitsets(self.of_item, len(self.has_blanks))
        filled[~self.has_blanks] = _all_rows(len(baskets))
        ranks = ranks_of(codes, self.taxonomy.nodes)[self.under[:, 0]]
        known = np.zeros((len(codes), filled.shape[1]), np.uint64)
        np.bitwise_or.at(known, ranks[ranks >= 0], filled[self.under[ranks >= 0, 1]])
        return known


def count_values(source: SizedBaskets, of_item: Codes) -> tuple[Ints, Ints]:
    """Count, for each column, how many rows have a value, and how many values they have in all."""
    rows, values = source.blocks.reduce(_count_values, add, of_item)
    return rows, values


def count_known(
    rules: RuleSet,
    held: Codes,
    wholes: Codes,
    source: SizedBaskets,
    columns: Columns,
    workers: Workers,
) -> Ints:
    """Count the rows that hold each itemset of `held` and know the columns of its `wholes`."""
    tree, codes = rules.tree, rules.lattice.codes
    counts = tree.counts[held].astype(np.int64)
    with_blanks = np.isin(codes, columns.under[columns.has_blanks[columns.under[:, 1]], 0])
    asked = np.flatnonzero(rules.lattice.folded(np.logical_or, with_blanks)[wholes])
    if len(asked):
        keys = wholes[asked].astype(np.int64) << 32 | held[asked]
        _, first, copies = np.unique(keys, return_index=True, return_inverse=True)
        nodes = held[asked[first]], wholes[asked[first]]
        found = source.blocks.reduce(_count_known, add, columns, tree, codes, *nodes, workers)
        counts[asked] = found[copies]
    return counts


def among_known_rows(
    rules: RuleSet, source: SizedBaskets, columns: Columns, workers: Workers
) -> RuleSet:
    """Measure the rules on the rows that know their columns, and sort by that confidence."""
    held = np.concatenate([rules.antecedents, rules.consequents, np.zeros_like(rules.wholes)])
    known = count_known(rules, held, np.tile(rules.wholes, 3), source, columns, workers)
    measured = replace(rules, known=known.reshape(3, len(rules)))
    return measured[measured.by_confidence()]


def _count_values(baskets: Baskets, of_item: Codes) -> Ints:
    """Do `count_values` for one block of baskets."""
    width = int(of_item.max()) + 1
    rows = Baskets(of_item[baskets.items], baskets.bounds).count_items(width)
    values = np.zeros(width, np.int64)
    np.add.at(values, of_item[of_item >= 0], baskets.count_items(len(of_item))[of_item >= 0])
    return np.stack([rows, values])


def _count_known(
    baskets: Baskets,
    columns: Columns,
    tree: PrefixTree,
    codes: Codes,
    held: Codes,
    wholes: Codes,
    workers: Workers,
) -> Ints:
    """Do `count_known` for one block of baskets, with bitsets of a piece at a time."""
    counts = np.zeros(len(held), np.int64)
    ranks = ranks_of(codes, columns.taxonomy.nodes)

    def count(holders: Words, known: Words, part: slice) -> None:
        _add_counts(held[part], wholes[part], tree, holders, known, counts[part])

    for piece in baskets.pieces():
        holders = columns.taxonomy.extended(piece).bitsets(ranks, len(codes))
        workers.map(partial(count, holders, columns.known_rows(piece, codes)), spans(len(held)))
    return counts


def _all_rows(rows: int) -> Words:
    padded = np.arange(rows + -rows % 64) < rows
    return np.packbits(padded, bitorder="little").view(np.uint64)


@kernel
def _add_counts(
    held: Codes, wholes: Codes, tree: PrefixTree, holders: Words, known: Words, counts: Ints
) -> None:
    """Add to each count the rows that hold its `held` itemset and know all of its `wholes`."""
    rows = np.empty(known.shape[1], np.uint64)
    for at in range(len(held)):
        for word in range(len(rows)):
            rows[word] = ~np.uint64(0)
        for last, bitsets in ((wholes[at], known), (held[at], holders)):
            node = last
            while node:
                item = np.uint32(tree.items[node])
                for word in range(len(rows)):
                    rows[word] &= bitsets[item, word]
                node = tree.parents[node]
        ones = np.uint64(0)
        for word in range(len(rows)):
            ones += count_ones(rows[word])
        counts[at] += np.int64(ones)
