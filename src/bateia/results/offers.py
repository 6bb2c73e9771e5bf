"""A model's answer for one basket, as `bateia recommend` prints and writes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from bateia.results.recommender import Recommender
from bateia.results.rules import Recommendation, Rules, offer_as_json
from bateia.text import Message

_MEASURES = {"count": pl.Int64, "confidence": pl.Float64, "lift": pl.Float64}


@dataclass(frozen=True)
class Offers:
    result: Recommender | Rules
    basket: Sequence[str]
    n: int
    recommendations: list[Recommendation]

    @property
    def notes(self) -> list[str]:
        if isinstance(self.result, Recommender):
            return self.result.notes
        return self.result.notes + list(map(str, unknown_items(self.result, self.basket)))

    def to_dict(self) -> dict[str, Any]:
        about = self.result.to_dict() if isinstance(self.result, Recommender) else {}
        return {"recommendations": list(map(offer_as_json, self.recommendations)), **about}

    def table(self) -> pl.DataFrame:
        """A row an offer, with its main reason. With no basket, the offers for each single item."""
        baskets: list[list[Any]] = [list(self.basket)]
        if not self.basket:
            baskets = [[name] for name in self.result._vocabulary.names]
        offered = [self.result.recommend(basket, self.n) for basket in baskets]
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


def unknown_items(model: Recommender | Rules, basket: Sequence[Any]) -> list[Message]:
    names = [str(item) for item in basket if model._vocabulary.find(item) is None]
    return [Message("recommender.unknown", names=names)] if names else []


def _main_reason(offer: Recommendation) -> list[Any]:
    if not offer.because:
        return [None] * (1 + len(_MEASURES))
    rule = offer.because[0]
    return [list(map(str, rule["antecedent"])), *(rule[name] for name in _MEASURES)]
