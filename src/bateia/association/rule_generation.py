"""Rules from frequent itemsets. A rule is three nodes of the tree: if, then, and both."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bateia.association.lattice import Lattice, Tree, as_tree, find_child
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.blocks import spans
from bateia.runtime.jit import kernel
from bateia.runtime.limits import Limits, passed
from bateia.runtime.workers import Workers
from bateia.text import Message

_Z = 1.96


class RuleFilter(NamedTuple):
    """Ratios of counts are rounded once, like these bounds, so equal fractions compare equal."""

    min_confidence: float
    min_lift: float
    min_antecedent_count: int
    max_antecedent: int
    max_consequent: int


@dataclass(frozen=True)
class RuleSet:
    """Rules by falling confidence, then count, then lift."""

    lattice: Lattice
    tree: Tree
    antecedents: Codes
    consequents: Codes
    wholes: Codes

    def __len__(self) -> int:
        return len(self.wholes)

    def count_below_chance(self) -> int:
        """Rules with a lift under 1."""
        both, left, right, baskets = self._counts(slice(None))
        return int((both * baskets < left * right).sum())

    def surest(self, n: int) -> Ints:
        """Positions of the best rules by the low end of confidence's 95% Wilson interval, by
        which 90 of 100 beats 5 of 5."""
        both, left, _, _ = self._counts(slice(None))
        margin = _Z * np.sqrt(both * (left - both) / left + _Z**2 / 4)
        return np.argsort(-(both + _Z**2 / 2 - margin) / (left + _Z**2), kind="stable")[:n]

    def measures(self, chosen: np.ndarray | slice = slice(None)) -> dict[str, Ints | Floats]:
        """Every measure is a formula over four counts."""
        both, left, right, baskets = self._counts(chosen)
        misses = (left - both) * baskets
        return {
            "count": both,
            "support": both / baskets,
            "antecedent_support": left / baskets,
            "confidence": both / left,
            "lift": both * baskets / (left * right),
            "leverage": (both * baskets - left * right) / baskets**2,
            "conviction": np.divide(
                left * (baskets - right), misses, out=np.full(len(both), np.inf), where=misses > 0
            ),
        }

    def _counts(self, chosen: np.ndarray | slice) -> tuple[Ints, Ints, Ints, int]:
        both, left, right = (
            self.tree.counts[nodes[chosen]].astype(np.int64)
            for nodes in (self.wholes, self.antecedents, self.consequents)
        )
        return both, left, right, int(self.tree.counts[0])


def generate_rules(
    lattice: Lattice, baskets: int, wanted: RuleFilter, limits: Limits, workers: Workers
) -> RuleSet:
    tree = as_tree(lattice.levels, baskets)
    sizes = np.repeat(np.arange(len(lattice.levels) + 1), np.diff(tree.level_starts))
    offsets = np.concatenate([[0], np.cumsum(sizes)])
    subsets = _list_subsets(tree, offsets)
    totals: list[int] = []

    def rules_of(nodes: slice) -> Codes:
        arguments = (nodes.start, nodes.stop, tree, offsets, subsets, wanted, limits.rules)
        totals.append(count := _split(*arguments, np.empty((3, 0), np.int32)))
        if sum(totals) > limits.rules:
            raise passed(limits, "rules")
        found = np.empty((3, count), np.int32)
        _split(*arguments, found)
        return found

    found = np.hstack(workers.map(rules_of, spans(len(sizes)), Message("progress.rules")))
    left, right, both = tree.counts[found]
    return RuleSet(lattice, tree, *found[:, np.lexsort((right, -both, -both / left))])


@kernel
def _list_subsets(tree: Tree, offsets: Ints) -> Codes:
    """At `offsets[node] + j`, the node of that itemset without its j-th item."""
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
    tree: Tree,
    offsets: Ints,
    subsets: Codes,
    wanted: RuleFilter,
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
                and tree.counts[left] >= wanted.min_antecedent_count
                and size - moved - 1 <= wanted.max_antecedent
            ):
                if count < found.shape[1]:
                    found[0, count], found[1, count], found[2, count] = left, right, whole
                count += 1
            if moved + 1 < min(wanted.max_consequent, size - 1):
                moved += 1
                lefts[moved], rights[moved], positions[moved] = left, right, position + 1
    return count
