"""Items under groups. Both are *nodes*, and a basket holds every group above its items."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bateia.association.data.baskets import Baskets
from bateia.association.data.itemset_rows import distinct_rows, find_rows, row_order
from bateia.runtime.arrays import Codes, Flags, Index, Ints
from bateia.runtime.jit import kernel_part


class Relatives(NamedTuple):
    """Lists, for each rank, the later ranks that are its ancestors or its descendants."""

    later: Codes
    bounds: Ints


@dataclass(frozen=True)
class Taxonomy:
    """Holds `edges`, rows of (child, parent) without cycles. A node may have several parents."""

    edges: Codes
    nodes: int

    @classmethod
    def flat(cls, nodes: int) -> "Taxonomy":
        return cls(np.empty((0, 2), np.int32), nodes)

    @property
    def is_flat(self) -> bool:
        return not len(self.edges)

    @cached_property
    def parents(self) -> Baskets:
        return _as_lists(self.edges, self.nodes)

    @cached_property
    def ancestry(self) -> Codes:
        """List every pair of a node and an ancestor of it, one a row."""
        steps = [self.edges]
        while len(steps[-1]):
            above = self.parents.take(steps[-1][:, 1])
            step = np.column_stack([steps[-1][:, 0].repeat(above.sizes), above.items])
            steps.append(step[distinct_rows(step)])
        pairs = np.concatenate(steps)
        return pairs[distinct_rows(pairs)] if len(pairs) else pairs

    @cached_property
    def lineages(self) -> Baskets:
        """List each node with its ancestors."""
        selves = np.arange(self.nodes, dtype=np.int32).repeat(2).reshape(-1, 2)
        return _as_lists(np.concatenate([selves, self.ancestry]), self.nodes)

    def extended(self, baskets: Baskets) -> Baskets:
        """Add to each basket the groups above its items."""
        return baskets if self.is_flat else baskets.replaced(self.lineages)

    def with_ancestors(self, nodes: Collection[int]) -> set[int]:
        if self.is_flat:
            return set(nodes)
        return set(self.lineages.take(np.fromiter(nodes, np.int64)).items.tolist())

    def related_pairs(self, ranks: Codes) -> Codes:
        """List the pairs of a ranked node and a ranked ancestor of it, as rising ranks."""
        pairs = np.sort(ranks[self.ancestry], axis=1)
        return pairs[pairs[:, 0] >= 0]

    def relatives(self, ranks: Codes) -> Relatives:
        lists = _as_lists(self.related_pairs(ranks), self.nodes)
        return Relatives(lists.items, lists.bounds)

    def unrelated(self, itemsets: Codes) -> Flags:
        """Tell which rows hold no node beside one of its ancestors."""
        related = np.sort(self.ancestry, axis=1)
        free = np.ones(len(itemsets), np.bool_)
        for columns in np.transpose(np.triu_indices(itemsets.shape[1], 1)):
            free &= find_rows(related, itemsets[:, columns]) < 0
        return free


def substituted(itemsets: Codes, column: int, lists: Baskets) -> tuple[Ints, Codes]:
    """Copy each row once for every node in the list of its node in `column`, put in its place.

    Return the row that each copy came from, and the copies.
    """
    replacements = lists.take(itemsets[:, column])
    sources = np.arange(len(itemsets)).repeat(replacements.sizes)
    copies = itemsets[sources]
    copies[:, column] = replacements.items
    return sources, copies


def _as_lists(pairs: Codes, nodes: int) -> Baskets:
    """Group pairs by their first node, into a sorted list of second nodes for each."""
    pairs = pairs[row_order(pairs)]
    return Baskets(pairs[:, 1].copy(), np.searchsorted(pairs[:, 0], np.arange(nodes + 1)))


@kernel_part
def has_relatives(relatives: Relatives, rank: Index) -> bool:
    return bool(relatives.bounds[np.uint32(rank + 1)] > relatives.bounds[np.uint32(rank)])


@kernel_part
def are_related(relatives: Relatives, rank: Index, later: Index) -> bool:
    matches = 0
    for at in range(relatives.bounds[rank], relatives.bounds[rank + 1]):
        matches += int(relatives.later[at] == later)
    return matches > 0
