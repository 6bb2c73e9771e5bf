"""What `Rules` and `Recommender` share, so that a front door can use either."""

from collections.abc import Sequence

from bateia.facts.baskets.offers import BasketOffers, OfferSource
from bateia.results.base import Savable
from bateia.text import Message


class Recommending(Savable):
    """A result that offers items for a basket."""

    _facts: OfferSource
    _report_notes: Sequence[Message] = ()
    """Notes of the command that asked for a report. They are not saved."""
    _report_offers: BasketOffers | None = None
    """The basket that the report opens with, if the command had one."""


def source_of(result: Recommending) -> OfferSource:
    """Give the facts, and in them the model, that the command line and the server read."""
    return result._facts  # noqa: SLF001


def set_report_notes(result: Recommending, notes: Sequence[Message]) -> None:
    """Make the result's report open its notes with these."""
    result._report_notes = notes  # noqa: SLF001


def set_report_offers(result: Recommending, offers: BasketOffers) -> None:
    """Make the box in the result's report open with this basket and its offers."""
    result._report_offers = offers  # noqa: SLF001
