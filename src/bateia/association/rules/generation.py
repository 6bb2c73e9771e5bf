"""Rules from frequent itemsets. A rule is three nodes of the tree: if, then, and both."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bateia.association.data.lattice import Lattice, PrefixTree, as_tree, find_child
from bateia.association.rules.criteria import Criteria
from bateia.association.rules.measures import USUAL, Counts
from bateia.runtime.arrays import Codes, Flags, Ints
from bateia.runtime.blocks import spans
from bateia.runtime.jit import kernel
from bateia.runtime.limits import Limits, limit_error
from bateia.runtime.workers import Workers
from bateia.text import Message


@dataclass(frozen=True)
class RuleSet:
    """Rules as nodes of a tree of itemsets, which holds their counts."""

    lattice: Lattice
    tree: PrefixTree
    antecedents: Codes
    consequents: Codes
    wholes: Codes
    known: Ints | None = None
    """In a table with blanks, three counts of the rows that know each rule's columns: those with
    its "if" side, those with its "then" side, and all."""

    def __len__(self) -> int:
        return len(self.wholes)

    def __getitem__(self, chosen: np.ndarray | slice) -> "RuleSet":
        nodes = self.antecedents[chosen], self.consequents[chosen], self.wholes[chosen]
        known = None if self.known is None else self.known[:, chosen]
        return RuleSet(self.lattice, self.tree, *nodes, known)

    @property
    def counts(self) -> Counts:
        """The counts from which every measure of these rules follows."""
        both, left, right = (
            self.tree.counts[nodes].astype(np.int64)
            for nodes in (self.wholes, self.antecedents, self.consequents)
        )
        baskets = int(self.tree.counts[0])
        if self.known is None:
            return Counts(both, left, right, baskets)
        left, right, known = self.known
        return Counts(both, left, right, baskets, known)

    def sizes(self, nodes: Codes) -> Ints:
        return np.searchsorted(self.tree.level_starts, nodes, side="right") - 1

    def members(self, node: int) -> tuple[int, ...]:
        """Give the item codes of one node, rising."""
        ranks = []
        while node:
            ranks.append(self.tree.items[node])
            node = self.tree.parents[node]
        return tuple(sorted(self.lattice.codes[ranks].tolist()))

    def by_confidence(self) -> Ints:
        """Give the positions by falling confidence, then count, then lift."""
        counts = self.counts
        return np.lexsort((counts.right / counts.judged, -counts.both, -counts.both / counts.left))

    def meeting(self, criteria: Criteria) -> Flags:
        """Flag the rules that reach the least confidence, lift and antecedent count."""
        counts = self.counts
        meets: Flags = counts.left >= criteria.min_antecedent_count
        meets &= USUAL["confidence"](counts) >= criteria.min_confidence
        return meets & (USUAL["lift"](counts) >= criteria.min_lift)

    @property
    def families(self) -> Ints:
        """A number that a rule shares with its other directions: the rules on the same items,
        with as many of them on the "then" side."""
        return self.sizes(self.consequents) << 32 | self.wholes


class Subsets(NamedTuple):
    """The subsets of every itemset: `nodes[offsets[node] + j]` is it without its j-th item."""

    offsets: Ints
    nodes: Codes


class _Filter(NamedTuple):
    """`Criteria` for a kernel, with a flag for each node that may be a side."""

    min_confidence: float
    min_lift: float
    max_antecedent: int
    max_consequent: int
    antecedents: Flags
    consequents: Flags


def list_subsets(tree: PrefixTree) -> Subsets:
    """Find, for every itemset, the nodes of those that are one item shorter."""
    sizes = np.repeat(np.arange(len(tree.level_starts) - 1), np.diff(tree.level_starts))
    offsets = np.concatenate([[0], np.cumsum(sizes)])
    return Subsets(offsets, _list_subsets(tree, offsets))


def generate_rules(
    lattice: Lattice, baskets: int, criteria: Criteria, limits: Limits, workers: Workers
) -> RuleSet:
    """Derive every rule that meets the criteria, in order of confidence."""
    tree = as_tree(lattice.levels, baskets)
    subsets = list_subsets(tree)
    wanted = _Filter(
        criteria.min_confidence,
        criteria.min_lift,
        criteria.antecedent.longest,
        criteria.consequent.longest,
        criteria.antecedent.admitted(lattice) & (tree.counts >= criteria.min_antecedent_count),
        criteria.consequent.admitted(lattice),
    )
    totals: list[int] = []

    def rules_of(nodes: slice) -> Codes:
        arguments = (nodes.start, nodes.stop, tree, *subsets, wanted, limits.rules)
        totals.append(count := _split(*arguments, np.empty((3, 0), np.int32)))
        if sum(totals) > limits.rules:
            raise limit_error(limits, "rules")
        found = np.empty((3, count), np.int32)
        _split(*arguments, found)
        return found

    parts = workers.map(rules_of, spans(len(tree.items)), Message("progress.rules"))
    rules = RuleSet(lattice, tree, *np.hstack(parts))
    return rules[rules.by_confidence()]


@kernel
def _list_subsets(tree: PrefixTree, offsets: Ints) -> Codes:
    subsets = np.empty(offsets[-1], np.int32)
    for node in range(1, len(tree.items)):
        parent = tree.parents[node]
        for position in range(offsets[parent + 1] - offsets[parent]):
            shorter = subsets[offsets[parent] + position]
            subsets[offsets[node] + position] = find_child(tree, shorter, tree.items[node])
        subsets[offsets[node + 1] - 1] = parent
    return subsets


@kernel
def _split(
    first: int,
    stop: int,
    tree: PrefixTree,
    offsets: Ints,
    subsets: Codes,
    wanted: _Filter,
    at_most: int,
    found: Codes,
) -> int:
    """Count the rules of these itemsets, and store them as far as `found` has room.

    Items move to the consequent one at a time. Confidence can only fall as they do, so a
    consequent that fails is never extended.
    """
    longest = len(tree.level_starts)
    members = np.empty(longest, np.int64)
    positions = np.empty(longest, np.int64)
    lefts = np.empty(longest, np.int64)
    rights = np.zeros(longest, np.int64)
    baskets = np.float64(tree.counts[0])
    count = 0
    for whole in range(first, stop):
        size = offsets[whole + 1] - offsets[whole]
        ancestor = whole
        for position in range(size - 1, -1, -1):
            members[position], ancestor = tree.items[ancestor], tree.parents[ancestor]
        both = np.float64(tree.counts[whole])
        lefts[0], positions[0] = whole, 0
        moved = 0 if size > 1 else -1
        while moved >= 0 and count <= at_most:
            position = positions[moved]
            if position == size:
                moved -= 1
                continue
            positions[moved] += 1
            left = subsets[offsets[lefts[moved]] + position - moved]
            if both / tree.counts[left] < wanted.min_confidence:
                continue
            right = find_child(tree, rights[moved], members[position])
            lift = both * baskets / (np.float64(tree.counts[left]) * tree.counts[right])
            if (
                lift >= wanted.min_lift
                and wanted.antecedents[left]
                and wanted.consequents[right]
                and size - moved - 1 <= wanted.max_antecedent
            ):
                if count < found.shape[1]:
                    found[0, count], found[1, count], found[2, count] = left, right, whole
                count += 1
            if moved + 1 < min(wanted.max_consequent, size - 1):
                moved += 1
                lefts[moved], rights[moved], positions[moved] = left, right, position + 1
    return count
