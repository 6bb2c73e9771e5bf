"""A model's answer for one basket, as `bateia recommend` prints and writes it."""

from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from bateia.results.recommender import Recommender
from bateia.results.rules import Recommendation, Rules, offer_as_json
from bateia.tables.baskets.coding import Item
from bateia.tables.names import split_at_commas
from bateia.tables.spelling import folded
from bateia.text import Message

_MEASURES = {"count": pl.Int64, "confidence": pl.Float64, "lift": pl.Float64}


@dataclass
class BasketOffers:
    result: Recommender | Rules
    basket: Sequence[str]
    n: int
    excluded: Collection[Item] = ()
    """Items that are never offered, spelled as the model spells them."""
    more_notes: Sequence[Message] = ()
    recommendations: list[Recommendation] = field(init=False)

    def __post_init__(self) -> None:
        self.recommendations = self._offers_for(self.basket)

    @property
    def notes(self) -> list[str]:
        notes = [*self.result.notes, *map(str, unknown_items(self.result, self.basket))]
        return list(dict.fromkeys([*notes, *map(str, self.more_notes)]))

    def to_dict(self) -> dict[str, Any]:
        about = self.result.to_dict() if isinstance(self.result, Recommender) else {}
        return {"recommendations": list(map(offer_as_json, self.recommendations)), **about}

    def table(self) -> pl.DataFrame:
        """A row an offer, with its main reason. With no basket, the offers for each single item."""
        baskets: list[list[Any]] = [list(self.basket)]
        if not self.basket:
            baskets = [[name] for name in self.result._vocabulary.names]
        offered = [self._offers_for(basket) for basket in baskets]
        rows = [
            (list(map(str, basket)), rank, offer.item, offer.score, *_main_reason(offer))
            for basket, offers in zip(baskets, offered, strict=True)
            for rank, offer in enumerate(offers, 1)
        ]
        item = self.result._vocabulary.names.dtype
        columns = {
            "rank": pl.Int64,
            "item": item,
            "score": pl.Float64,
            "because": pl.List(pl.String),
        }
        schema: dict[str, Any] = {"basket": pl.List(pl.String), **columns, **_MEASURES}
        return pl.DataFrame(rows, schema, orient="row")

    @property
    def for_report(self) -> Recommender | Rules:
        """The model with this command's notes among its own, since a report shows only those."""
        model = copy(self.result)
        if isinstance(model, Rules):
            model._mined = replace(model._mined, notes=[*self.more_notes, *model._mined.notes])
        else:
            notes = [*self.more_notes, *model._trained.notes]
            model._trained = replace(model._trained, notes=notes)
        return model

    def _offers_for(self, basket: Sequence[Any]) -> list[Recommendation]:
        offers = self.result.recommend(basket, self.n + len(self.excluded))
        return [offer for offer in offers if offer.item not in self.excluded][: self.n]


def items_named(model: Recommender | Rules, text: str) -> tuple[list[Item], list[str]]:
    """The model's items that a list such as "a,b" names, and the names that it does not know."""
    vocabulary = model._vocabulary
    known = {folded(name) for name in vocabulary.names.cast(pl.String)}
    codes = {name.strip(): vocabulary.find(name.strip()) for name in split_at_commas(text, known)}
    items = [vocabulary.names[code] for code in dict.fromkeys(codes.values()) if code is not None]
    return items, [name for name, code in codes.items() if code is None]


def unknown_items(model: Recommender | Rules, basket: Sequence[Any]) -> list[Message]:
    names = [str(item) for item in basket if model._vocabulary.find(item) is None]
    return [Message("recommender.unknown", names=names)] if names else []


def _main_reason(offer: Recommendation) -> list[Any]:
    if not offer.because:
        return [None] * (1 + len(_MEASURES))
    rule = offer.because[0]
    return [list(map(str, rule["antecedent"])), *(rule[name] for name in _MEASURES)]
