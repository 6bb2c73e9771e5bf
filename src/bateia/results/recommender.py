"""The result of `bateia.recommender`."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bateia.association.data.baskets import Baskets
from bateia.association.recommending.fitting import BEST_SELLERS, Scorer
from bateia.association.recommending.model import ItemLinks
from bateia.association.recommending.scorer_choice import OFFERS
from bateia.association.recommending.trials import Comparison
from bateia.association.rules.measures import USUAL, Counts
from bateia.errors import InputError
from bateia.results.base import Savable
from bateia.results.latest_notes import latest_notes
from bateia.results.rules import Recommendation
from bateia.runtime.arguments import whole_number
from bateia.runtime.arrays import Codes
from bateia.tables.baskets.coding import Item, Vocabulary
from bateia.text import Message, say

_REASONS = 3
_MEASURES = ("count", "support", "antecedent_support", "confidence", "lift")


@dataclass(frozen=True)
class Trained:
    model: ItemLinks
    scorer: Scorer
    comparison: Comparison | None
    vocabulary: Vocabulary
    baskets: int
    notes: list[Message]


class Recommender(Savable):
    """Offers items for a basket, each with its reasons."""

    def __init__(self, trained: Trained) -> None:
        self._trained = trained

    def __repr__(self) -> str:
        return say(f"recommender_verdict.{self.evaluation['verdict']}")

    @property
    def notes(self) -> list[str]:
        """Whatever was assumed or left out, and the unknown items of this thread's latest call."""
        return [str(note) for note in self._trained.notes + latest_notes[self]]

    @property
    def evaluation(self) -> dict[str, Any]:
        """How often a hidden item was among `n` offers, in `baskets` baskets kept aside.

        `interval` is a paired 95% interval for `difference`, which is `hit_rate` less
        `best_sellers_hit_rate`. These four are None if there were too few baskets to test.
        """
        scorer, result = self._trained.scorer, self._trained.comparison
        method = {"scorer": scorer.name, "n": OFFERS}
        if result is None:
            figures = dict.fromkeys(("hit_rate", "best_sellers_hit_rate", "difference", "interval"))
            return {"verdict": "untested", **method, "baskets": 0, **figures}
        low, high = result.interval()
        verdict = "better" if low > 0 else "worse" if high < 0 else "no_clear_difference"
        return {
            "verdict": "best_sellers" if scorer == BEST_SELLERS else verdict,
            **method,
            "baskets": result.trials,
            "hit_rate": (result.both + result.model_only) / result.trials,
            "best_sellers_hit_rate": (result.both + result.sellers_only) / result.trials,
            "difference": (result.model_only - result.sellers_only) / result.trials,
            "interval": [low, high],
        }

    def recommend(self, basket: Iterable[Item], n: int = 5) -> list[Recommendation]:
        """Up to `n` items that are not in `basket`, best first.

        A best seller that fills a gap scores 0 and has no `because`.
        """
        return self.recommend_many([basket], n)[0]

    def recommend_many(
        self, baskets: Iterable[Iterable[Item]], n: int = 5
    ) -> list[list[Recommendation]]:
        """What `recommend` gives for each basket."""
        n = whole_number("n", n, at_least=0)
        if isinstance(baskets, str | bytes) or not isinstance(baskets, Iterable):
            raise InputError(Message("recommender.not_baskets", value=baskets))
        unknown: list[Any] = []
        offers = [self._offers(self._ranks(basket, unknown), n) for basket in baskets]
        names = list(dict.fromkeys(map(str, unknown)))
        latest_notes[self] = [Message("recommender.unknown", names=names)] if names else []
        return offers

    def to_dict(self) -> dict[str, Any]:
        """What `bateia recommend --json` prints, beside the recommendations."""
        return {
            "baskets": self._trained.baskets,
            "items": len(self._names),
            "evaluation": self.evaluation,
            "notes": self.notes,
        }

    @property
    def _vocabulary(self) -> Vocabulary:
        return self._trained.vocabulary

    @cached_property
    def _names(self) -> list[Item]:
        """By rank."""
        return self._trained.vocabulary.names.gather(self._trained.model.codes).to_list()

    def _view(self, in_full: bool) -> Any:
        from bateia.report.rules import RulesView

        return RulesView(self, False)

    def _state(self) -> dict[str, Any]:
        from bateia.store.baskets import state_of_recommender

        return state_of_recommender(self)

    def _ranks(self, basket: Iterable[Item], unknown: list[Any]) -> Codes:
        """The basket's known items. The others are added to `unknown`."""
        if isinstance(basket, str | bytes) or not isinstance(basket, Iterable):
            raise InputError(Message("baskets.not_basket", value=basket))
        vocabulary, items = self._trained.vocabulary, list(basket)
        codes = [len(vocabulary) if code is None else code for code in map(vocabulary.find, items)]
        ranks = self._trained.model.ranks_of(np.array(codes, np.int32)).tolist()
        unknown += [item for item, rank in zip(items, ranks, strict=True) if rank < 0]
        return np.array(sorted(set(ranks) - {-1}), np.int32)

    def _offers(self, basket: Codes, n: int) -> list[Recommendation]:
        model = self._trained.model
        (offers,), (scores,) = model.offers(Baskets(basket, np.array([0, len(basket)])), n)
        reasons: list[list[dict[str, Any]]] = [[] for _ in offers]
        if scores.any():
            links, parts = model.contributions(basket, offers[scores > 0])
            for row, largest in enumerate(np.argsort(-parts, kind="stable")[:, :_REASONS].tolist()):
                reasons[row] = [
                    self._rule(basket.item(at), links.item(row, at))
                    for at in largest
                    if parts.item(row, at) > 0
                ]
        return [
            Recommendation(self._names[rank], score, because)
            for rank, score, because in zip(offers.tolist(), scores.tolist(), reasons, strict=True)
            if rank >= 0
        ]

    def _rule(self, source: int, link: int) -> dict[str, Any]:
        model = self._trained.model
        target = model.targets.item(link)
        # The formulas take plain integers as well as arrays, and are far quicker on them.
        both: Any = model.pair_counts.item(link)
        sides: Any = model.item_counts.item(source), model.item_counts.item(target)
        counts = Counts(both, sides[0], sides[1], model.baskets)
        return {
            "antecedent": [self._names[source]],
            "consequent": [self._names[target]],
            **{name: USUAL[name](counts) for name in _MEASURES},
        }


def restore_recommender(state: dict[str, Any], threads: int | None, limits: Any) -> Any:
    from bateia.store import baskets

    return baskets.restore_recommender(state, threads, limits)
