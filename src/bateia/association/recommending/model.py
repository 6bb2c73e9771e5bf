"""A fitted recommender, which is plain arrays, and the offers that it makes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bateia.association.data.baskets import Baskets, ranks_of
from bateia.association.recommending.neighbours import insert_ranked
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.jit import kernel


@dataclass(frozen=True)
class ItemLinks:
    """Holds weighted links between items, which are numbered by rank, the best seller first.

    `codes` gives each rank's item. The links from item x are `bounds[x]:bounds[x + 1]`, in rising
    order of their targets. An item's score is the sum of the `weights` of the links to it from the
    basket, plus the highest of their `confidences`.
    """

    codes: Codes
    bounds: Ints
    targets: Codes
    weights: Floats
    confidences: Floats
    pair_counts: Codes
    """By link, the baskets that hold both of its items."""
    item_counts: Ints
    baskets: int
    """How many baskets those counts are out of."""

    def ranks_of(self, codes: Codes) -> Codes:
        """Give each item's rank, or -1 for one that was in no basket."""
        return self._ranks.take(codes, mode="clip")

    def offers(self, baskets: Baskets, n: int) -> tuple[Codes, Floats]:
        """Give a row of offered ranks and one of scores for each basket of ranks.

        Best sellers fill the gaps with a score of 0, and -1 pads a row once they run out.
        """
        links = self.bounds, self.targets, self.weights, self.confidences
        return _offers(*links, baskets.items, baskets.bounds, min(n, len(self.codes)))

    def contributions(self, basket: Codes, offers: Codes) -> tuple[Ints, Floats]:
        """Give, by offer and basket item, their link and its part of the score, or 0."""
        wanted = basket.astype(np.int64) * len(self.codes) + offers[:, None]
        links = self._keys.searchsorted(wanted).clip(max=len(self._keys) - 1)
        linked = self._keys[links] == wanted
        parts, confidences = self.weights[links] * linked, self.confidences[links] * linked
        strongest = np.arange(len(offers)), confidences.argmax(axis=1)
        parts[strongest] += confidences[strongest]
        return links, parts

    @property
    def sources(self) -> Ints:
        """The item that each link starts from."""
        return np.repeat(np.arange(len(self.codes)), np.diff(self.bounds))

    @cached_property
    def _keys(self) -> Ints:
        return self.sources * len(self.codes) + self.targets

    @cached_property
    def _ranks(self) -> Codes:
        return ranks_of(self.codes, self.codes.max(initial=0) + 2)


@kernel
def _offers(
    bounds: Ints,
    targets: Codes,
    weights: Floats,
    confidences: Floats,
    items: Codes,
    basket_bounds: Ints,
    n: int,
) -> tuple[Codes, Floats]:
    """Score the items that each basket links to, and keep the best `n` that it lacks."""
    distinct, baskets = len(bounds) - 1, len(basket_bounds) - 1
    offers, scores = np.empty((baskets, n + 1), np.int32), np.zeros((baskets, n + 1))
    total, highest = np.zeros(distinct), np.zeros(distinct)
    met = np.empty(distinct + 1, np.int32)
    # The last basket, counted from 1, that reached an item, and that held it or was offered it.
    reached, taken = np.zeros(distinct, np.int32), np.zeros(distinct, np.int32)
    for basket in range(1, baskets + 1):
        meetings = 0
        for item in items[basket_bounds[basket - 1] : basket_bounds[basket]]:
            if item < 0:
                continue
            taken[item] = basket
            for link in range(np.uint64(bounds[item]), np.uint64(bounds[item + 1])):
                target = np.uint32(targets[link])
                met[np.uint64(meetings)] = target
                meetings += reached[target] != basket
                reached[target] = basket
                total[target] += weights[link]
                highest[target] = max(highest[target], confidences[link])
        best, best_scores, kept = offers[basket - 1], scores[basket - 1], 0
        for at in range(meetings):
            target = np.uint32(met[at])
            score = total[target] + highest[target]
            total[target], highest[target] = 0.0, 0.0
            # The spare slot holds a score that has already lost.
            if score >= best_scores[n] and score > 0 and taken[target] != basket:
                kept = insert_ranked(best, best_scores, kept, int(target), score)
        for offer in best[:kept]:
            taken[offer] = basket
        seller = 0
        for slot in range(kept, n):
            while seller < distinct and taken[seller] == basket:
                seller += 1
            best[slot] = seller if seller < distinct else -1
            seller += 1
    return offers[:, :n], scores[:, :n]
