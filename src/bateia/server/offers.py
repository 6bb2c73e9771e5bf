"""The server's answers for rules and for a recommender."""

from typing import Any

from bateia.results.offers import unknown_items
from bateia.results.recommender import Recommender
from bateia.results.rules import Rules, offer_as_json
from bateia.runtime.limits import Limits, limit_error
from bateia.text import Message


def recommendations(
    model: Rules | Recommender, basket: list[str | int], n: int, limits: Limits
) -> tuple[dict[str, Any], list[Message]]:
    """The reply to `/recommend`, and its notes."""
    if (size := max(len(basket), n)) > limits.request_rows:
        raise limit_error(limits, "request_rows", found=size)
    offers = [offer_as_json(offer) for offer in model.recommend(basket, n)]
    return {"recommendations": offers}, unknown_items(model, basket)


def describe(model: Rules | Recommender) -> dict[str, Any]:
    """What `/model` says. It runs the model too, so that no request waits for the compiler."""
    model.recommend(model._vocabulary.names[:20].to_list())
    if isinstance(model, Recommender):
        return model.to_dict()
    return {"baskets": model._mined.baskets, "rules": len(model), "notes": model.notes}
