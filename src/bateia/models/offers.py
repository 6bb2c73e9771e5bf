"""What every model that offers items for a basket has in common."""

from collections.abc import Collection, Iterable, Sequence
from numbers import Real
from typing import Any, NamedTuple, Protocol

from bateia.errors import InputError
from bateia.tables.baskets.coding import Item, Vocabulary
from bateia.text import Message

RuleRow = dict[str, Any]
"""A rule as a row of a table: `antecedent`, `consequent`, and then its measures by name."""


class Recommendation(NamedTuple):
    """An item to offer, as `Rules.recommend` and `Recommender.recommend` give it.

    Attributes:
        item: The item, spelled as in the baskets.
        score: Higher is better. From rules it is a confidence. From a recommender it serves only
            to compare offers, and is 0 for a best seller that fills a gap.
        because: The rules behind the offer, the main one first. Each is a dictionary like a row
            of `Rules.table`. A best seller that fills a gap has none.

    Examples:
        >>> (offer,) = bateia.rules("examples/bakery.csv").recommend(["cheese"], n=1)
        >>> offer.item, offer.because[0]["antecedent"]
        ('ham', ['cheese'])
    """

    item: Item
    score: float
    because: list[dict[str, Any]]


class OfferModel(Protocol):
    """Rules or a recommender, as the command line and the server use either."""

    @property
    def vocabulary(self) -> Vocabulary: ...

    def offers(self, basket: Sequence[Item], n: int) -> tuple[list[Recommendation], list[Item]]:
        """Give up to `n` items to offer, best first, and the basket's items that are unknown."""


def offers_without(
    model: OfferModel, basket: Sequence[Item], n: int, never: Collection[int]
) -> tuple[list[Recommendation], list[Item]]:
    """Give the model's offers, with the next best in place of the items coded in `never`."""
    offers, unknown = model.offers(basket, n + len(never))
    names = {model.vocabulary.names[code] for code in never}
    return [offer for offer in offers if offer.item not in names][:n], unknown


def never_codes(vocabulary: Vocabulary, never: Any) -> tuple[set[int], list[Message]]:
    """Find the items that `never` lists by code or label, with a note on those that are unknown."""
    if never is None:
        return set(), []
    is_many = isinstance(never, Iterable) and not isinstance(never, str | bytes)
    codes, unknown = set(), []
    for item in never if is_many else [never]:
        if not isinstance(item, str | Real):
            raise InputError(Message("next_order.not_items", value=item))
        found = vocabulary.find_all(item)
        if not found and isinstance(item, float) and item.is_integer():
            found = vocabulary.find_all(int(item))
        codes.update(found)
        if not found:
            unknown.append(str(item))
    names = list(dict.fromkeys(unknown))
    return codes, [Message("next_order.never_unknown", names=names)] if names else []


def checked_basket(basket: Iterable[Item]) -> list[Item]:
    """List a basket's items, and refuse a lone string or anything else that is no collection."""
    if isinstance(basket, str | bytes) or not isinstance(basket, Iterable):
        raise InputError(Message("baskets.not_basket", value=basket))
    return list(basket)


def unknown_notes(unknown: list[Item]) -> list[Message]:
    """Make a note that names each of these items once, if there are any."""
    names = list(dict.fromkeys(map(str, unknown)))
    return [Message("recommender.unknown", names=names)] if names else []


def items_named(vocabulary: Vocabulary, text: str) -> tuple[list[int], list[str]]:
    """Code the items that a list such as "a,b" names, and give the names that are unknown."""
    found = {name: vocabulary.find_all(name) for name in vocabulary.split(text)}
    codes = [code for some in found.values() for code in some]
    return codes, [name for name, some in found.items() if not some]
