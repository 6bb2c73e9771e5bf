"""The server's answers for rules and for a recommender."""

from collections.abc import Sequence
from typing import Any

from bateia.facts.baskets.offers import next_orders_of, offer_as_json, reason_for
from bateia.facts.baskets.recommender import RecommenderFacts
from bateia.models.offers import Recommendation, never_codes, offers_without, unknown_notes
from bateia.results.baskets.offers import Recommending, source_of
from bateia.runtime.limits import Limits, limit_error
from bateia.text import Message
from bateia.text.figures import item_text, items_text


def recommendations(
    result: Recommending,
    basket: list[str | int],
    n: int,
    limits: Limits,
    never: Sequence[str | int] = (),
    reasons: bool = False,
) -> tuple[dict[str, Any], list[Message]]:
    """Give the reply to `/recommend`, and its notes."""
    if (size := max(len(basket), n, len(never))) > limits.request_rows:
        raise limit_error(limits, "request_rows", found=size)
    model = source_of(result).model
    codes, notes = never_codes(model.vocabulary, never)
    offers, unknown = offers_without(model, basket, n, codes)
    listed = [offer_as_json(offer) | (_in_words(offer) if reasons else {}) for offer in offers]
    return {"recommendations": listed}, unknown_notes(unknown) + notes


def _in_words(offer: Recommendation) -> dict[str, str]:
    return {"label": item_text(offer.item), "reason": reason_for(offer, items_text)}


def next_orders(
    result: Recommending,
    limits: Limits,
    *,
    customers: list[str | int | float],
    n: int,
    never: list[str | int],
    repeats: bool,
) -> tuple[dict[str, Any], list[Message]]:
    """Give the reply to `/next-order`, and its notes. The limit counts the reply's rows."""
    if (size := max(len(customers) * max(n, 1), len(never))) > limits.request_rows:
        raise limit_error(limits, "request_rows", found=size)
    facts = next_orders_of(source_of(result))
    codes, on_items = never_codes(facts.model.vocabulary, never)
    table, on_customers = facts.model.table(customers, n, codes, repeats)
    return {"offers": table.to_dicts()}, [*facts.notes, *on_customers, *on_items]


def describe(result: Recommending) -> dict[str, Any]:
    """Give what `/model` says. It runs the model too, so that no request waits for the compiler."""
    source = source_of(result)
    source.model.offers(source.model.vocabulary.names[:20].to_list(), n=5)
    more = source.next_order_description() if isinstance(source, RecommenderFacts) else {}
    return source.description() | more
