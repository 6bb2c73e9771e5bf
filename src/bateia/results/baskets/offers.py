"""What `Rules` and `Recommender` share, so that a front door can use either."""

from collections.abc import Sequence

from bateia.facts.baskets.offers import OfferSource
from bateia.results.base import Savable
from bateia.text import Message


class Recommending(Savable):
    """A result that offers items for a basket."""

    _facts: OfferSource
    _report_notes: Sequence[Message] = ()
    """Notes of the command that asked for a report. They are not saved."""


def source_of(result: Recommending) -> OfferSource:
    """Give the facts, and in them the model, that the command line and the server read."""
    return result._facts  # noqa: SLF001


def set_report_notes(result: Recommending, notes: Sequence[Message]) -> None:
    """Make the result's report open its notes with these."""
    result._report_notes = notes  # noqa: SLF001
