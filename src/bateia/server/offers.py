"""The server's answers for rules and for a recommender."""

from typing import Any

from bateia.facts.baskets.offers import offer_as_json
from bateia.models.offers import unknown_notes
from bateia.results.baskets.offers import Recommending, source_of
from bateia.runtime.limits import Limits, limit_error
from bateia.text import Message


def recommendations(
    result: Recommending, basket: list[str | int], n: int, limits: Limits
) -> tuple[dict[str, Any], list[Message]]:
    """Give the reply to `/recommend`, and its notes."""
    if (size := max(len(basket), n)) > limits.request_rows:
        raise limit_error(limits, "request_rows", found=size)
    offers, unknown = source_of(result).model.offers(basket, n)
    return {"recommendations": list(map(offer_as_json, offers))}, unknown_notes(unknown)


def describe(result: Recommending) -> dict[str, Any]:
    """Give what `/model` says. It runs the model too, so that no request waits for the compiler."""
    source = source_of(result)
    source.model.offers(source.model.vocabulary.names[:20].to_list(), n=5)
    return source.description()
