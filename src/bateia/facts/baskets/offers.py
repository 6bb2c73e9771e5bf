"""What is shown of a model's answer for one basket."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any

import polars as pl

from bateia.association.recommending.scorer_choice import OFFERS
from bateia.errors import InputError
from bateia.facts.baskets.next_order import NextOrderFacts
from bateia.facts.baskets.recommender import RecommenderFacts
from bateia.facts.baskets.rule_figures import figures_of
from bateia.facts.baskets.rules import RuleFacts
from bateia.models.offers import Recommendation, offers_without, unknown_notes
from bateia.tables.baskets.coding import Item
from bateia.text import Message, say
from bateia.text.figures import percent

OfferSource = RuleFacts | RecommenderFacts
"""Both have a `model`, `headline`, `baskets`, `notes`, `evaluation` and `description`, and `count`
ranked `rows`, so that no view asks which it was given."""

BEST_SELLER_SHARE = 0.1
"""A judgement: the share of all baskets from which an item is called a best seller."""

_REASON_COLUMNS = {"count": pl.Int64, "confidence": pl.Float64, "lift": pl.Float64}


@dataclass(frozen=True)
class BasketOffers:
    """The offers for one basket, as `bateia recommend` prints and writes them."""

    source: OfferSource
    basket: Sequence[str] = ()
    n: int = OFFERS
    never: Collection[int] = ()
    """The codes of the items that are never offered."""
    more_notes: Sequence[Message] = ()

    @property
    def recommendations(self) -> list[Recommendation]:
        return self._answer[0]

    @property
    def unknown(self) -> list[Item]:
        """The items of the basket that the model has never seen."""
        return self._answer[1]

    @property
    def notes(self) -> list[str]:
        more = [*unknown_notes(self.unknown), *self.more_notes]
        return list(dict.fromkeys([*self.source.notes, *map(str, more)]))

    def to_dict(self) -> dict[str, Any]:
        about = self.source.description() if self.source.evaluation else {}
        return {"recommendations": list(map(offer_as_json, self.recommendations)), **about}

    def table(self) -> pl.DataFrame:
        """Make a row an offer, with its main reason. With no basket, do so for each single item."""
        names = self.source.model.vocabulary.names
        baskets = [self.basket] if self.basket else [[name] for name in names]
        rows = [
            (list(map(str, basket)), rank, offer.item, offer.score, *_main_reason(offer))
            for basket in baskets
            for rank, offer in enumerate(self._answer_for(basket)[0], 1)
        ]
        schema: dict[str, Any] = {
            "basket": pl.List(pl.String),
            "rank": pl.Int64,
            "item": names.dtype,
            "score": pl.Float64,
            "because": pl.List(pl.String),
        }
        return pl.DataFrame(rows, schema | _REASON_COLUMNS, orient="row")

    @cached_property
    def _answer(self) -> tuple[list[Recommendation], list[Item]]:
        return self._answer_for(self.basket)

    def _answer_for(self, basket: Sequence[Item]) -> tuple[list[Recommendation], list[Item]]:
        return offers_without(self.source.model, basket, self.n, self.never)


def next_orders_of(source: OfferSource) -> NextOrderFacts:
    """Give a recommender's offers for next orders. Rules have none."""
    if not isinstance(source, RecommenderFacts):
        raise InputError(Message("next_order.no_customers"))
    return source.next_orders


def reason_for(offer: Recommendation, listed: Callable[[list[Item]], str]) -> str:
    """Word the main rule behind an offer. One with no lift is not passed off as a reason."""
    if not offer.because:
        return say("recommender.best_seller")
    rule = offer.because[0]
    figures = figures_of(rule)
    key = "recommender.reason"
    if rule["lift"] <= 1:
        is_common = figures.overall >= BEST_SELLER_SHARE
        key = "offer_reason.best_seller" if is_common else "offer_reason.no_lift"
    return say(
        key,
        share=percent(rule["confidence"]),
        source=listed(rule["antecedent"]),
        count=rule["count"],
        whole=figures.baskets,
        overall=percent(figures.overall),
    )


def offer_as_json(offer: Recommendation) -> dict[str, Any]:
    """Turn an offer into JSON values. An infinite conviction, which JSON lacks, becomes None."""
    because = [
        {name: None if value == inf else value for name, value in rule.items()}
        for rule in offer.because
    ]
    return offer._asdict() | {"because": because}


def _main_reason(offer: Recommendation) -> list[Any]:
    """Give the cells of the table that tell an offer's first rule."""
    if not offer.because:
        return [None] * (1 + len(_REASON_COLUMNS))
    rule = offer.because[0]
    return [list(map(str, rule["antecedent"])), *(rule[name] for name in _REASON_COLUMNS)]
