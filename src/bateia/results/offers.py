"""A recommender's answer for one basket, as `bateia recommend` prints and writes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from bateia.results.recommender import Recommender
from bateia.results.rules import Recommendation

_MEASURES = {"count": pl.Int64, "confidence": pl.Float64, "lift": pl.Float64}


@dataclass(frozen=True)
class Offers:
    recommender: Recommender
    basket: Sequence[str]
    n: int
    recommendations: list[Recommendation]

    @property
    def notes(self) -> list[str]:
        return self.recommender.notes

    def to_dict(self) -> dict[str, Any]:
        offers = [offer._asdict() for offer in self.recommendations]
        return {"recommendations": offers, **self.recommender.to_dict()}

    def table(self) -> pl.DataFrame:
        """A row an offer, with its main reason. With no basket, the offers for each single item."""
        baskets: list[list[Any]] = [list(self.basket)]
        if not self.basket:
            baskets = [[name] for name in self.recommender._names]
        offered = self.recommender.recommend_many(baskets, self.n)
        rows = [
            (list(map(str, basket)), rank, offer.item, offer.score, *_main_reason(offer))
            for basket, offers in zip(baskets, offered, strict=True)
            for rank, offer in enumerate(offers, 1)
        ]
        item = self.recommender._trained.vocabulary.names.dtype
        columns = {"rank": pl.Int64, "item": item, "score": pl.Float64, "because": item}
        schema: dict[str, Any] = {"basket": pl.List(pl.String), **columns, **_MEASURES}
        return pl.DataFrame(rows, schema, orient="row")


def _main_reason(offer: Recommendation) -> list[Any]:
    if not offer.because:
        return [None] * (1 + len(_MEASURES))
    rule = offer.because[0]
    return [*rule["antecedent"], *(rule[name] for name in _MEASURES)]
