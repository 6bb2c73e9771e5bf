"""The pairs of items that are bought together more than chance and basket size explain."""

from dataclasses import dataclass

import numpy as np

from bateia.association.data.baskets import Baskets
from bateia.association.data.taxonomy import Taxonomy
from bateia.association.mining import budget
from bateia.association.mining.miners import Mining
from bateia.association.rules.criteria import Criteria, Side
from bateia.association.rules.generation import RuleSet, generate_rules
from bateia.association.rules.significance import weigh_rules
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers


@dataclass(frozen=True)
class PassingPairs:
    """Rules from one item to another that passed the test. Most pairs pass in both directions."""

    rules: RuleSet
    expected: Floats
    min_count: int
    """The fewest baskets in which a pair was looked for."""

    @property
    def left(self) -> Codes:
        return self._item_of(self.rules.antecedents)

    @property
    def right(self) -> Codes:
        return self._item_of(self.rules.consequents)

    @property
    def similarity(self) -> Floats:
        """The cosine of each pair: 1 if its items are never apart."""
        counts = self.rules.counts
        return np.asarray(counts.both / np.sqrt(counts.left * counts.right))

    def _item_of(self, nodes: Codes) -> Codes:
        return self.rules.lattice.codes[self.rules.tree.items[nodes]]


def passing_pairs(baskets: Baskets, distinct: int, workers: Workers) -> PassingPairs:
    """Test the commonest pairs. Their number has a fixed budget, so no other limit is needed."""
    mining = Mining(baskets, Taxonomy.flat(distinct), Limits(), workers)
    (min_count,), _ = budget.counts_within_budget(mining, 2, budget.SETS_PER_SIZE)
    lattice, _ = mining.frequent(min_count, 2)
    one_to_one = Criteria(Side(1), Side(1), longest=2)
    rules = generate_rules(lattice, len(baskets), one_to_one, mining.limits, workers)
    tests = weigh_rules(rules, mining.source, None, mining.limits, workers)
    return PassingPairs(rules[tests.passed], tests.expected[tests.passed], min_count)
