"""Frequent itemsets as a prefix tree in arrays, from which rules are derived."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bateia.runtime.arrays import Codes, Index, Ints
from bateia.runtime.jit import kernel, kernel_part

Stats = dict[str, int | float | list[int]]


@dataclass(frozen=True)
class Level:
    """Holds the itemsets of one size, in lexicographic order of their items' ranks.

    Itemset i is itemset `parents[i]` of the level above, plus the rank `items[i]`.
    """

    parents: Codes
    items: Codes
    counts: Codes

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, chosen: np.ndarray) -> "Level":
        return Level(self.parents[chosen], self.items[chosen], self.counts[chosen])


class PrefixTree(NamedTuple):
    """Holds all levels in one numbering, after node 0, the empty set.

    The extensions of a node are the nodes `bounds[node]:bounds[node + 1]`.
    """

    parents: Codes
    items: Codes
    counts: Codes
    bounds: Codes
    level_starts: Ints


def as_tree(levels: list[Level], baskets: int) -> PrefixTree:
    """Number the levels as one tree, whose root has the count `baskets`."""
    starts = np.cumsum([0, 1, *map(len, levels)])
    root = Level(*np.array([[0], [0], [baskets]], np.int32))
    renumbered = (
        Level(level.parents + np.int32(start), level.items, level.counts)
        for level, start in zip(levels, starts, strict=False)
    )
    nodes = joined([root, *renumbered])
    children = np.bincount(nodes.parents[1:], minlength=len(nodes))
    bounds = np.cumsum(np.concatenate([[1], children])).astype(np.int32)
    return PrefixTree(nodes.parents, nodes.items, nodes.counts, bounds, starts)


def joined(parts: list[Level]) -> Level:
    """Concatenate the columns of several levels."""
    columns = zip(*((part.parents, part.items, part.counts) for part in parts), strict=True)
    return Level(*map(np.concatenate, columns))


def single_items(counts: Ints | Codes) -> Level:
    """Make the first level from the count of each rank."""
    ranks = np.arange(len(counts), dtype=np.int32)
    return Level(np.zeros_like(ranks), ranks, counts.astype(np.int32))


@dataclass(frozen=True)
class Lattice:
    """Holds itemsets together with all their subsets.

    `levels[s - 1]` has those of size s, and none is empty. `codes` maps rank to item.
    """

    levels: list[Level]
    codes: Codes

    def __len__(self) -> int:
        return sum(map(len, self.levels))

    @cached_property
    def members(self) -> list[Codes]:
        """Write out each level as a matrix, with each itemset's item codes in rising order."""
        matrices = [np.zeros((1, 0), np.int32)]
        for level in self.levels:
            # NumPy asks for huge pages, which are far quicker to touch than a kernel's own.
            matrices.append(np.empty((len(level), len(matrices)), np.int32))
            _extend(matrices[-2], level.parents, level.items, self.codes, matrices[-1])
        return matrices[1:]

    def folded(self, combine: np.ufunc, by_rank: np.ndarray) -> np.ndarray:
        """Combine the values of each itemset's items: for the empty set, then in tree order."""
        values = [np.full(1, combine.identity, by_rank.dtype)]
        for level in self.levels:
            values.append(combine(values[-1][level.parents], by_rank[level.items]))
        return np.concatenate(values)


@kernel_part
def find_child(tree: PrefixTree, parent: Index, item: int) -> int:
    """Find the node of the itemset `parent` plus `item`, or -1."""
    low, high = np.int64(tree.bounds[parent]), np.int64(tree.bounds[parent + 1])
    end = high
    while low < high:
        middle = (low + high) >> 1
        if tree.items[np.uint64(middle)] < item:
            low = middle + 1
        else:
            high = middle
    return int(low) if low < end and tree.items[low] == item else -1


@kernel
def _extend(above: Codes, parents: Codes, items: Codes, codes: Codes, members: Codes) -> None:
    """Fill each row of `members` with its parent's row, and its own item inserted in order."""
    for row in range(len(items)):
        parent = np.uint32(parents[row])
        carried = codes[np.uint32(items[row])]
        for column in range(above.shape[1]):
            members[row, column] = min(carried, above[parent, column])
            carried = max(carried, above[parent, column])
        members[row, above.shape[1]] = carried
