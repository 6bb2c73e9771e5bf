"""Find the products and the rules of two items that are stronger in each group than elsewhere."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import ndtr, ndtri

from bateia.association.data.baskets import Baskets
from bateia.association.orders.groups.contrast import (
    Contrast,
    basket_weights,
    common_odds,
    size_bands,
)
from bateia.association.orders.groups.shortlist import GroupShortlist
from bateia.runtime.arrays import Flags, Floats, Ints

# The chance of any false finding. Products get one half of it, and rules the other.
LEVEL = 0.05
# These are judgements: the fewest customers behind a finding, the most items that rules are sought
# among, and the most products, and rules, that are tested in full in one group.
LEAST_CUSTOMERS = 5
MOST_PAIRED = 1500
MOST_TESTED = 250
# The deviates at which a consequent seems commoner in a group anyway, and at which a rule that has
# passed is taken to be more than that.
_SUSPECT = 2.0
_CLEAR = 3.5


class Difference(NamedTuple):
    """A rule that is stronger in a group, or with no antecedent a product that it buys more."""

    antecedent: int | None
    consequent: int
    hits: int
    """The group's baskets that hold both sides."""
    baskets: int
    """Those that hold the antecedent."""
    customers: int
    elsewhere: float
    p_value: float
    """Multiplied by the number of comparisons."""
    deviate: float


@dataclass(frozen=True)
class GroupedBaskets:
    """Baskets that each have a group and a customer. Customer 0 has all those with none known."""

    held: sparse.csr_array
    groups: Ints
    customers: Ints
    judged: Ints
    """The groups that are large enough to compare with the rest."""

    @classmethod
    def of(
        cls, baskets: Baskets, items: int, groups: Ints, customers: Ints, judged: Ints
    ) -> "GroupedBaskets":
        lines = np.ones(len(baskets.items)), (baskets.owners, baskets.items)
        held = sparse.csr_array(lines, shape=(len(baskets), items))
        held.data[:] = 1
        return cls(held, groups, customers, judged)

    @cached_property
    def sizes(self) -> Ints:
        return np.asarray(np.diff(self.held.indptr), np.int64)

    @cached_property
    def bands(self) -> Ints:
        return size_bands(self.sizes)

    @cached_property
    def weights(self) -> Floats:
        return basket_weights(self.customers)

    @cached_property
    def testable(self) -> Ints:
        """The items that are in enough baskets to give a finding."""
        return np.flatnonzero(np.diff(self._by_item.indptr) >= LEAST_CUSTOMERS)

    @cached_property
    def shortlist(self) -> GroupShortlist:
        """Rules are sought among the items that rank highest in the sales of some group."""
        sales = [(self.weights * (self.groups == group)) @ self.held for group in self.judged]
        falling = -np.array(sales)[:, self.testable]
        ranks = np.min([np.searchsorted(np.sort(row), row, "right") for row in falling], axis=0)
        paired = self.testable[np.argsort(ranks, kind="stable")[:MOST_PAIRED]]
        return GroupShortlist(self.held, self.weights, self.sizes, np.sort(paired))

    def holders(self, item: int) -> Ints:
        start, end = self._by_item.indptr[item : item + 2]
        return np.asarray(self._by_item.indices[start:end])

    @cached_property
    def _by_item(self) -> sparse.csc_array:
        return self.held.tocsc()


def differences_of(baskets: GroupedBaskets, group: int) -> tuple[list[Difference], bool]:
    """Give a group's findings, the surest first, and whether some candidates went untested."""
    inside = baskets.groups == group
    products, rules = baskets.shortlist.products(inside), baskets.shortlist.rules(inside)
    judge = _Judge(baskets, inside)
    tried = [judge.difference(None, item) for item in products[:MOST_TESTED].tolist()]
    tried += [judge.difference(*pair) for pair in sorted(rules[:MOST_TESTED].tolist())]
    found = sorted(filter(None, tried), key=lambda one: (one.p_value, -one.deviate))
    return found, max(len(products), len(rules)) > MOST_TESTED


@dataclass
class _Judge:
    """Tests the candidates of one group. It remembers the baskets of the last antecedent."""

    baskets: GroupedBaskets
    inside: Flags
    _last: dict[int | None, tuple[Ints, Contrast]] = field(default_factory=dict)

    def difference(self, antecedent: int | None, consequent: int) -> Difference | None:
        """Give the finding, if it passes both as the baskets are and at equal basket size."""
        among, contrast = self._with(antecedent)
        holds = np.isin(among, self.baskets.holders(consequent), kind="table")
        own, others = holds[contrast.inside], holds[~contrast.inside]
        customers = len(np.setdiff1d(self.baskets.customers[among[holds & contrast.inside]], [0]))
        if customers < LEAST_CUSTOMERS or not len(others) or own.mean() <= others.mean():
            return None
        items = len(self.baskets.testable)
        comparisons = 2 * len(self.baskets.judged) * items
        comparisons *= 1 if antecedent is None else items - 1
        needed = -ndtri(LEVEL / comparisons)
        if (deviate := contrast.plain(holds)) < needed:
            return None
        if (deviate := min(deviate, contrast.at_equal_size(holds))) < needed:
            return None
        if antecedent is not None and not self._needs_antecedent(antecedent, consequent, holds):
            return None
        counts = int(own.sum()), len(own), customers
        p_value = float(ndtr(-deviate) * comparisons)
        return Difference(antecedent, consequent, *counts, float(others.mean()), p_value, deviate)

    def _needs_antecedent(self, antecedent: int, consequent: int, holds: Flags) -> bool:
        """Whether the rule holds in the group, and says more than that it buys the consequent."""
        among, contrast = self._with(antecedent)
        hits = self._weighed(among[holds])
        given = np.stack([self._weighed(among) - hits, hits])
        other_hits = self._weighed(self.baskets.holders(consequent)) - hits
        otherwise = np.stack([self._whole - given.sum(axis=0) - other_hits, other_hits]).clip(0)
        link, variance = common_odds(np.stack([otherwise[:, 1], given[:, 1]]))
        if link < _SUSPECT * np.sqrt(variance):
            return False
        head_start, doubt = common_odds(otherwise)
        if head_start < _SUSPECT * np.sqrt(doubt):
            return True
        variance = common_odds(given)[1]
        deviate = contrast.at_equal_size(holds, head_start)
        return bool(deviate * np.sqrt(variance / (variance + doubt)) >= _CLEAR)

    def _weighed(self, chosen: Ints) -> Floats:
        """Weigh these baskets by side, the rest and then the group, and by band of size."""
        cells = self.inside[chosen] * self._bands + self.baskets.bands[chosen]
        weights = np.bincount(cells, self.baskets.weights[chosen], 2 * self._bands)
        return np.asarray(weights.reshape(2, -1), float)

    @cached_property
    def _bands(self) -> int:
        return int(self.baskets.bands.max()) + 1

    @cached_property
    def _whole(self) -> Floats:
        return self._weighed(np.arange(len(self.inside)))

    def _with(self, antecedent: int | None) -> tuple[Ints, Contrast]:
        if antecedent not in self._last:
            baskets, every = self.baskets, len(self.inside)
            among = np.arange(every) if antecedent is None else baskets.holders(antecedent)
            parts = baskets.customers[among], self.inside[among], baskets.sizes[among]
            self._last = {antecedent: (among, Contrast.of(*parts))}
        return self._last[antecedent]
