"""A fitted recommender with its items' names: what it offers for a basket, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bateia.association.data.baskets import Baskets
from bateia.association.recommending.fitting import Scorer
from bateia.association.recommending.model import ItemLinks
from bateia.association.recommending.trials import PairedHits
from bateia.association.rules.measures import BASIC, Counts
from bateia.models.offers import Recommendation, RuleRow
from bateia.runtime.arrays import Codes
from bateia.tables.baskets.coding import Item, Vocabulary
from bateia.text import Message

_REASONS = 3  # a display limit


@dataclass(frozen=True)
class RecommenderModel:
    """Offers the items with the strongest links from the basket. Its fields are saved."""

    model: ItemLinks
    """The links between items, under the name that model files give them."""
    scorer: Scorer
    comparison: PairedHits | None
    vocabulary: Vocabulary
    baskets: int
    notes: list[Message]
    by_time: bool = False
    """Whether the baskets of the `comparison` were the latest ones, and not a random draw."""

    @cached_property
    def names(self) -> list[Item]:
        """The items by rank, the best seller first."""
        return self.vocabulary.names.gather(self.model.codes).to_list()

    def offers(self, basket: Sequence[Item], n: int) -> tuple[list[Recommendation], list[Item]]:
        vocabulary = self.vocabulary
        codes = [len(vocabulary) if code is None else code for code in map(vocabulary.find, basket)]
        ranks = self.model.ranks_of(np.array(codes, np.int32)).tolist()
        unknown = [item for item, rank in zip(basket, ranks, strict=True) if rank < 0]
        return self._offers(np.array(sorted(set(ranks) - {-1}), np.int32), n), unknown

    def rule(self, source: int, link: int) -> RuleRow:
        """Describe a link from the item of rank `source` as a rule, by its plain counts."""
        links = self.model
        target = links.targets.item(link)
        both: Any = links.pair_counts.item(link)
        sides: Any = links.item_counts.item(source), links.item_counts.item(target)
        counts = Counts(both, sides[0], sides[1], links.baskets)
        return {
            "antecedent": [self.names[source]],
            "consequent": [self.names[target]],
            **{name: formula(counts) for name, formula in BASIC.items()},
        }

    def _offers(self, basket: Codes, n: int) -> list[Recommendation]:
        """Offer items for a basket of ranks, each with the links that add most to its score."""
        model = self.model
        (offers,), (scores,) = model.offers(Baskets(basket, np.array([0, len(basket)])), n)
        reasons: list[list[dict[str, Any]]] = [[] for _ in offers]
        if scores.any():
            links, parts = model.contributions(basket, offers[scores > 0])
            for row, largest in enumerate(np.argsort(-parts, kind="stable")[:, :_REASONS].tolist()):
                reasons[row] = [
                    self.rule(basket.item(at), links.item(row, at))
                    for at in largest
                    if parts.item(row, at) > 0
                ]
        return [
            Recommendation(self.names[rank], score, because)
            for rank, score, because in zip(offers.tolist(), scores.tolist(), reasons, strict=True)
            if rank >= 0
        ]
