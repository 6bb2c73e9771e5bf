"""The pairs of items that are bought together more than chance and basket size explain."""

from dataclasses import dataclass

import numpy as np

from bateia.association.mining import budget
from bateia.association.mining.miners import Mining
from bateia.association.rules.criteria import Criteria, Side
from bateia.association.rules.generation import RuleSet, generate_rules
from bateia.association.rules.measures import FURTHER
from bateia.association.rules.significance import RuleTests, weigh_rules
from bateia.runtime.arrays import Codes, Floats


@dataclass(frozen=True)
class WeighedPairs:
    """Rules from one item to another, in both directions, with the outcome of their test."""

    rules: RuleSet
    tests: RuleTests
    min_count: int
    """The fewest baskets in which a pair was looked for."""

    def __len__(self) -> int:
        """Count the pairs, each once."""
        return len(np.unique(self.rules.wholes))

    def passing(self) -> "WeighedPairs":
        passed = self.tests.passed
        return WeighedPairs(self.rules[passed], self.tests[passed], self.min_count)

    @property
    def left(self) -> Codes:
        return self._item_of(self.rules.antecedents)

    @property
    def right(self) -> Codes:
        return self._item_of(self.rules.consequents)

    @property
    def similarity(self) -> Floats:
        """The cosine of each pair: 1 if its items are never apart."""
        return np.asarray(FURTHER["cosine"](self.rules.counts), np.float64)

    def _item_of(self, nodes: Codes) -> Codes:
        return self.rules.lattice.codes[self.rules.tree.items[nodes]]


def weigh_pairs(mining: Mining) -> WeighedPairs:
    """Test the commonest pairs, as many as the budget for rules with no options allows."""
    (min_count,), _ = budget.counts_within_budget(mining, 2, budget.SETS_PER_SIZE)
    lattice, _ = mining.frequent(min_count, 2)
    one_to_one = Criteria(Side(1), Side(1), longest=2)
    rules = generate_rules(lattice, mining.total, one_to_one, mining.limits, mining.workers)
    tests = weigh_rules(rules, mining.source, None, mining.limits, mining.workers)
    return WeighedPairs(rules, tests, min_count)
