"""What is shown of a recommender: how it did against best sellers, and the pairs behind it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bateia.association.recommending.fitting import BEST_SELLERS
from bateia.association.recommending.scorer_choice import OFFERS
from bateia.association.rules.ranking import strongest_links
from bateia.errors import InputError
from bateia.facts.baskets.next_order import NextOrderFacts
from bateia.models.next_order import NextOrderModel
from bateia.models.offers import RuleRow
from bateia.models.recommender import RecommenderModel
from bateia.runtime.arrays import Flags, Ints
from bateia.text import Message, say


@dataclass(frozen=True)
class Evaluation:
    """How often a hidden item was among `n` offers. `Recommender.evaluation` tells the fields."""

    verdict: str
    scorer: str
    n: int
    baskets: int = 0
    hit_rate: float | None = None
    best_sellers_hit_rate: float | None = None
    difference: float | None = None
    interval: list[float] | None = None
    by_time: bool = False

    @property
    def headline(self) -> str:
        return say(f"recommender_verdict.{self.verdict}")

    @property
    def method(self) -> str:
        """The sentence that says how offers are scored."""
        return say(f"recommender_scorer.{self.scorer}")

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class RecommenderFacts:
    """A recommender, with its links listed as rules between two items."""

    model: RecommenderModel
    plan: NextOrderModel | Callable[[], NextOrderModel] | None = None
    """The offers for next orders, or the work that gives them. None if there are no customers."""
    as_pandas: bool = False

    @property
    def has_customers(self) -> bool:
        return self.plan is not None

    @cached_property
    def next_orders(self) -> NextOrderFacts:
        """The offers for next orders, which are worked out on first use."""
        if self.plan is None:
            raise InputError(Message("next_order.no_customers"))
        return NextOrderFacts(self.plan() if callable(self.plan) else self.plan)

    @property
    def headline(self) -> str:
        return self.evaluation.headline

    @property
    def baskets(self) -> int:
        return self.model.baskets

    @property
    def notes(self) -> list[str]:
        return [str(note) for note in self.model.notes]

    @cached_property
    def evaluation(self) -> Evaluation:
        """The hit rates, and a verdict that rests on the interval of their difference."""
        scorer, result = self.model.scorer, self.model.comparison
        if result is None:
            return Evaluation("untested", scorer.name, OFFERS)
        low, high = result.interval()
        verdict = "better" if low > 0 else "worse" if high < 0 else "no_clear_difference"
        return Evaluation(
            verdict="best_sellers" if scorer == BEST_SELLERS else verdict,
            scorer=scorer.name,
            n=OFFERS,
            baskets=result.trials,
            hit_rate=(result.both + result.model_only) / result.trials,
            best_sellers_hit_rate=(result.both + result.sellers_only) / result.trials,
            difference=(result.model_only - result.sellers_only) / result.trials,
            interval=[low, high],
            by_time=self.model.by_time,
        )

    @property
    def count(self) -> int:
        """How many pairs are listed."""
        return len(self._pairs)

    def rows(self, positions: Ints) -> list[RuleRow]:
        """Describe the pairs at these places in the ranking."""
        return [self.model.rule(source, link) for source, link in self._pairs[positions].tolist()]

    @cached_property
    def listed_links(self) -> Flags:
        """By link, whether it is one of the pairs that are listed."""
        return np.isin(np.arange(len(self.model.model.targets)), self._pairs[:, 1])

    def description(self) -> dict[str, Any]:
        """Describe the model in a few JSON values."""
        return {
            "baskets": self.baskets,
            "items": len(self.model.names),
            "evaluation": self.evaluation.to_dict(),
            "notes": self.notes,
        }

    def next_order_description(self) -> dict[str, Any]:
        """Describe the offers for next orders under their key, if there are customers."""
        return {"next_order": self.next_orders.description()} if self.has_customers else {}

    @cached_property
    def _pairs(self) -> Ints:
        return strongest_links(self.model.model)
