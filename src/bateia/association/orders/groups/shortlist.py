"""A quick look at every product and pair, which picks those worth a group's full test.

It treats baskets as independent. It can only lose findings: the correction counts all it looks at.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from bateia.association.orders.groups.contrast import size_bands
from bateia.runtime.arrays import Flags, Floats, Ints

# Judgements: the least rough deviate worth a test, and the least weight of a pair in a group.
_PROMISING = 3.0
_LEAST_WEIGHT = 3.0


@dataclass(frozen=True)
class GroupShortlist:
    """Ranks the candidates of any group. `held` has a row a basket and a column an item."""

    held: sparse.csr_array
    weights: Floats
    sizes: Ints
    paired: Ints
    """The items that may be in a rule."""

    def products(self, inside: Flags) -> Ints:
        """List the items that the group seems to buy more, the likeliest first."""
        own, whole = self.weights * inside, self.weights.sum()
        counts, totals = own @ self.held, self.weights @ self.held
        plain = _excess(counts, own.sum(), totals, whole)
        bands = size_bands(self.sizes)
        shares = np.bincount(bands, own) / np.maximum(np.bincount(bands, self.weights), 1e-9)
        share = shares[bands]
        expected = (self.weights * share) @ self.held
        variances = (self.weights**2 * share * (1 - share)) @ self.held
        sized = (counts - expected) / np.sqrt(variances * (1 - totals / whole) + 1e-9)
        promise = np.minimum(plain, sized)
        return _best_first(promise, promise > _PROMISING - 1)

    def rules(self, inside: Flags) -> Ints:
        """List the rows (antecedent, consequent) that seem stronger in it, the likeliest first."""
        own = self._together(np.flatnonzero(inside))
        first, second = np.nonzero(own >= _LEAST_WEIGHT)
        counts, totals = own[first, second], self._overall[first, second]
        mine, everyone = own.diagonal(), self._overall.diagonal()
        plain = _excess(counts, mine[first], totals, everyone[first])
        kept = (plain > _PROMISING) & (first != second)
        first, second, counts, totals = first[kept], second[kept], counts[kept], totals[kept]
        # The group's share of the pair, if only its items' sales and its baskets' sizes differed.
        others = everyone - mine
        here = mine[first] * mine[second] * self._crowding(inside)
        there = others[first] * others[second] * self._crowding(~inside)
        share = here / (here + there)
        beyond = (counts - share * totals) / np.sqrt(totals * share * (1 - share) + 1)
        order = np.argsort(-np.minimum(plain[kept], beyond), kind="stable")
        return np.column_stack([self.paired[first[order]], self.paired[second[order]]])

    def _crowding(self, chosen: Flags) -> float:
        """The chance that two lines of these baskets are in the same one."""
        weights, sizes = self.weights[chosen], self.sizes[chosen]
        return float((weights @ (sizes * (sizes - 1)) + 1) / (weights @ sizes + 1) ** 2)

    def _together(self, baskets: Ints) -> Floats:
        """Weigh the baskets that hold each two of the paired items."""
        held = self._of_paired[baskets]
        weighted = sparse.csr_array(held.multiply(self.weights[baskets, None]))
        return np.asarray((held.T.tocsr() @ weighted).toarray())

    @cached_property
    def _of_paired(self) -> sparse.csr_array:
        return self.held[:, self.paired]

    @cached_property
    def _overall(self) -> Floats:
        return self._together(np.arange(len(self.sizes)))


def _excess(counts: Floats, among: Floats | float, totals: Floats, whole: Floats | float) -> Floats:
    """Give the normal deviate of `counts` in `among`, where all have `totals` in `whole`."""
    rate = totals / whole
    variance = among * rate * (1 - rate) * (1 - among / whole)
    return np.asarray((counts - among * rate) / np.sqrt(np.maximum(variance, 1e-9)))


def _best_first(promise: Floats, wanted: Flags) -> Ints:
    places = np.flatnonzero(wanted)
    return places[np.argsort(-promise[places], kind="stable")]
