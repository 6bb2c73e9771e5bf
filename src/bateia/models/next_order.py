"""Each customer's ranked offers with their names: who is meant, what they get, and why."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from bateia.association.recommending.next_order.records import NextOrderTest, RankedOffers, Way
from bateia.errors import InputError
from bateia.runtime.arrays import Flags
from bateia.tables.baskets.coding import Vocabulary
from bateia.tables.spelling import folded
from bateia.text import Message, say

_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0*")
# A judgement: for this many best sellers, being one is the better reason.
_LEADING_SELLERS = 5


class CustomersNote(Message):
    """A note that names customers, and so is kept off pages."""


@dataclass(frozen=True, kw_only=True)
class NextOrderModel:
    """Offers items for a customer's next order. Its fields are saved, the customers' ids too."""

    customers: pl.Series
    vocabulary: Vocabulary
    offers: RankedOffers
    served: Way
    test: NextOrderTest | None
    has_times: bool
    is_dated: bool
    notes: list[Message]

    def table(
        self,
        customers: Any = None,
        n: int = 5,
        never: Collection[int] = (),
        repeats: bool = True,
    ) -> tuple[pl.DataFrame, list[Message]]:
        """Make a row an offer, without the items whose codes are in `never`, and give its notes."""
        ids, codes, notes = self._asked(customers)
        allowed = np.ones(len(self.vocabulary), np.bool_)
        allowed[list(never)] = False
        sellers = self.offers.best_sellers[allowed[self.offers.best_sellers]].tolist()
        n = min(n, len(sellers))
        chosen = [self._chosen(code, n, allowed, sellers, repeats) for code in codes]
        sizes = [len(items) for items, _ in chosen]
        items = [item for some, _ in chosen for item in some]
        entries = np.array([entry for _, some in chosen for entry in some], np.int64)
        rows = np.repeat(np.arange(len(codes)), sizes)

        at = pl.Series(items, dtype=pl.Int64)
        counts = np.where(entries >= 0, self.offers.counts[entries], 0)
        orders = self.offers.orders[np.array(codes, np.int64)[rows]]
        because = self._reasons(items, entries, counts, orders)
        columns = {
            "customer": ids.gather(rows),
            "rank": pl.Series([at for size in sizes for at in range(1, size + 1)], dtype=pl.Int64),
            "item": self.vocabulary.as_given.gather(at),
            "label": self.vocabulary.names.gather(at).cast(pl.String),
            "repeat": counts > 0,
            "because": pl.Series(because, dtype=pl.String),
        }
        return pl.DataFrame(columns), notes

    def _chosen(
        self, customer: int, n: int, allowed: Flags, sellers: list[int], repeats: bool
    ) -> tuple[list[int], list[int]]:
        """Give a customer's items and their places in `offers`, which are -1 for a filler."""
        if customer < 0:
            return sellers[:n], [-1] * n
        start, stop = self.offers.bounds[customer : customer + 2]
        ranked = self.offers.items[start:stop]
        kept = np.flatnonzero(allowed[ranked] & (repeats | (self.offers.counts[start:stop] == 0)))
        items, entries = ranked[kept[:n]].tolist(), (start + kept[:n]).tolist()
        if len(items) < n:
            taken = set(ranked.tolist())
            items += islice((item for item in sellers if item not in taken), n - len(items))
        return items, entries + [-1] * (len(items) - len(entries))

    def _reasons(
        self, items: list[int], entries: np.ndarray, counts: np.ndarray, orders: np.ndarray
    ) -> list[str]:
        """Word the plainest fact in favour of each offer."""
        offers, worded = self.offers, cache(say)

        def reason(item: int, entry: int, count: int, orders: int) -> str:
            if count and orders == 1:
                return worded("next_reason.only_order")
            if count:
                is_latest = self.has_times and offers.in_latest[entry] and count < orders
                name = "own" if not is_latest else "own_and_latest" if count > 1 else "latest"
                return worded(f"next_reason.{name}", count=count, orders=orders)
            place = self._places[item]
            if entry >= 0 and offers.partners[entry] >= 0 and place > _LEADING_SELLERS:
                partner = str(self.vocabulary.names[offers.partners.item(entry)])
                return worded("next_reason.near", item=partner, count=offers.together.item(entry))
            name = "recent_seller" if self.has_times else "seller"
            return worded(f"next_reason.{name}", place=place)

        return list(map(reason, items, entries.tolist(), counts.tolist(), orders.tolist()))

    def _asked(self, customers: Any) -> tuple[pl.Series, Sequence[int], list[Message]]:
        """Give the ids to show, once each, their codes or -1, and a note on the unknown."""
        if customers is None:
            return self.customers, range(len(self.customers)), []
        found: dict[int | str, int] = {}
        for text in map(id_text, _listed(customers)):
            code = self._codes.get(text, self._codes.get(_loose(text), -1))
            found.setdefault(code if code >= 0 else text, code)
        unknown = [who for who in found if isinstance(who, str)]
        known = self.customers
        texts = [who if isinstance(who, str) else id_text(known[who]) for who in found]
        ids = pl.Series(texts, dtype=pl.String)
        if known.dtype != pl.String:
            numbers = pl.Series(list(map(_loose, texts)), dtype=pl.String)
            numbers = numbers.cast(known.dtype, strict=False)
            ids = ids if numbers.null_count() else numbers
        notes: list[Message] = [CustomersNote("next_order.unknown", names=unknown)]
        return ids, list(found.values()), notes if unknown else []

    @cached_property
    def _codes(self) -> dict[str, int]:
        exact = {id_text(customer): code for code, customer in enumerate(self.customers)}
        return {_loose(text): code for text, code in exact.items()} | exact

    @cached_property
    def _places(self) -> dict[int, int]:
        return {item: place for place, item in enumerate(self.offers.best_sellers.tolist(), 1)}


def _listed(customers: Any) -> list[Any]:
    """List the ids asked for. A lone id stands for a list of one."""
    is_many = isinstance(customers, Iterable) and not isinstance(customers, str | bytes)
    if hasattr(customers, "columns"):
        raise InputError(Message("next_order.not_ids", kind=type(customers).__name__))
    listed = list(customers) if is_many else [customers]
    for one in listed:
        if isinstance(one, Iterable) and not isinstance(one, str):
            raise InputError(Message("next_order.not_ids", kind=type(one).__name__))
    return listed


def id_text(customer: Any) -> str:
    """Spell an id. A whole number has no decimals, though its column may be of floats."""
    is_whole = isinstance(customer, float | np.floating) and float(customer).is_integer()
    return str(int(customer) if is_whole else customer)


def _loose(text: str) -> str:
    """Spell an id without regard to letter case, spacing, or a ".0" at its end."""
    whole = _WHOLE_NUMBER.fullmatch(text.strip())
    return whole[1] if whole else folded(text)
