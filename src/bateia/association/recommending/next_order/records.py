"""What is kept of the work on next orders. The fields of these records are saved."""

from dataclasses import dataclass
from typing import Literal

from bateia.runtime.arrays import Codes, Flags, Ints

OFFERS = 5
Way = Literal["ranker", "own_most_ordered", "best_sellers"]


@dataclass(frozen=True)
class NextOrderTest:
    """Holds, for each customer tested, how many of `OFFERS` offers their next order held."""

    cut: float
    """The time before which everything was learned."""
    ranker: Codes
    own_most_ordered: Codes
    best_sellers: Codes


@dataclass(frozen=True)
class RankedOffers:
    """Holds each customer's offers, best first: customer c's are `bounds[c]:bounds[c + 1]`.

    Every item that a customer has bought is among them.
    """

    bounds: Ints
    items: Codes
    counts: Codes
    """The customer's orders that hold the item."""
    in_latest: Flags
    partners: Codes
    """For an item that is new to the customer, one of theirs that goes with it, or -1."""
    together: Codes
    """The orders that hold both the item and its partner."""
    orders: Codes
    """By customer, how many orders they have placed."""
    best_sellers: Codes
    """All the items that were sold, which follow when a customer's offers run out."""
