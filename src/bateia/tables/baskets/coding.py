"""Baskets as integer codes, with the names kept apart."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from bateia.runtime.arrays import Codes, Flags, Ints
from bateia.tables.names import split_at_commas
from bateia.tables.orders.columns import OrderColumns
from bateia.tables.orders.details import UNKNOWN, OrderDetails
from bateia.tables.spelling import folded
from bateia.text import Message
from bateia.text.figures import with_decimal_commas

Item = str | int


@dataclass(frozen=True)
class Vocabulary:
    """Maps the items' codes to their names, and back.

    `names[code]` is an item as shown. Names are sorted, so codes sort as names do.
    """

    names: pl.Series
    loose: bool = False
    """Whether the names came from a file, where letter case and spacing mean nothing."""
    product_codes: pl.Series | None = None
    """What the items are called in the data, if `names` are display labels."""
    numbered: bool = False
    """Whether the `product_codes`, which are text, were integers in the data."""

    def __len__(self) -> int:
        return len(self.names)

    def find(self, item: Any) -> int | None:
        """Give an item's code, by name or product code, or None if it is unknown."""
        code = self._codes.get(str(item))
        return self._codes.get(folded(str(item))) if code is None and self.loose else code

    def split(self, text: str) -> list[str]:
        """Split a list such as "a,b" at the commas that are in no item's name."""
        known = {folded(name) for name in self._codes if "," in name}
        return [name.strip() for name in split_at_commas(text, known)]

    @cached_property
    def as_given(self) -> pl.Series:
        """The items as the column of items had them."""
        if self.product_codes is None:
            return self.names
        return self.product_codes.cast(pl.Int64) if self.numbered else self.product_codes

    def find_all(self, item: Any) -> list[int]:
        """Give the code of an item, or those of all the products that share a label."""
        code = self.find(item)
        return self._by_shared_label.get(folded(str(item)), []) if code is None else [code]

    @cached_property
    def _by_shared_label(self) -> dict[str, list[int]]:
        """Products that share a label have their product codes added to their names."""
        shared: dict[str, list[int]] = {}
        if self.product_codes is not None:
            for code, (name, product) in enumerate(
                zip(self.names, self.product_codes, strict=True)
            ):
                if (label := str(name).removesuffix(f" ({product})")) != name:
                    shared.setdefault(folded(label), []).append(code)
        return shared

    @cached_property
    def _codes(self) -> dict[str, int]:
        spellings = [
            names.cast(pl.String) for names in (self.names, self.product_codes) if names is not None
        ]
        exact = {name: code for names in spellings for code, name in enumerate(names)}
        as_shown = {with_decimal_commas(name): code for name, code in exact.items() if ".." in name}
        loosely = {folded(name): code for name, code in exact.items() if self.loose}
        return as_shown | loosely | exact


@dataclass(frozen=True)
class CodedBaskets:
    """Holds baskets as item codes, with how they were read.

    Basket b is `items[bounds[b]:bounds[b + 1]]`, in any order and possibly with repeats.
    """

    items: Codes
    bounds: Ints
    vocabulary: Vocabulary
    facts: list[Message] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)
    from_pandas: bool = False
    columns: dict[str, str] = field(default_factory=dict)
    """If the baskets were made from the rows of a table, the column of each item."""
    header_line: int | None = None
    """The line of the file that was found to be a header, and not a basket."""
    has_receipts: bool = False
    """Whether each line opened with a receipt's number, which was left out."""
    item_separator: str | None = None
    """What the items were split at, if each basket was in one cell."""
    order_columns: OrderColumns | None = None
    """The roles of the columns, if they were worked out from an order export."""
    details: OrderDetails | None = None
    """The customers, times and amounts of order lines, if they were asked for."""

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def without(self, unwanted: list[int]) -> "CodedBaskets":
        """Drop the items with these codes from every basket."""
        keep = ~np.isin(self.items, unwanted)
        details = self.details and self.details.keeping(keep, ~np.isin(self.returned, unwanted))
        bounds = _bounds_after(self.bounds, keep)
        return replace(self, items=self.items[keep], bounds=bounds, details=details)

    @property
    def returned(self) -> Codes:
        """The item of each of `details.returns`, or -1 for one that was never sold."""
        assert self.details
        typed = self.details.returns["item"]
        codes = {name: self.vocabulary.find(name) for name in typed.unique()}
        found = typed.replace_strict(codes, default=None, return_dtype=pl.Int32)
        return found.cast(pl.Int32).fill_null(UNKNOWN).to_numpy()


def bounds_of(sizes: Any) -> Ints:
    """Give where each basket starts, and the last one ends, from their sizes."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def code_baskets(items: pl.Series, bounds: Ints) -> CodedBaskets:
    """Code baskets that `items` holds end to end, as text or integers. A null is no item."""
    if items.null_count():
        items, bounds = items.drop_nulls(), _bounds_after(bounds, items.is_not_null().to_numpy())
    codes, names = sorted_codes(items)
    return CodedBaskets(codes, bounds, Vocabulary(names))


def code_lists(lists: pl.Series) -> CodedBaskets:
    """Code a column that holds each basket as a list of text or of integers."""
    sizes = lists.list.len().fill_null(0)
    return code_baskets(lists.filter(sizes > 0).explode(), bounds_of(sizes.to_numpy()))


def sorted_codes(values: pl.Series) -> tuple[Codes, pl.Series]:
    """Each value's position among the sorted distinct values, and those values."""
    if values.dtype == pl.String:
        names = values.unique().sort()
        return values.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int32), names
    numbers = values.to_numpy()
    if len(numbers) and numbers.min() >= 0 and numbers.max() < 4 * len(numbers):
        seen = np.zeros(numbers.max() + 1, np.bool_)
        seen[numbers] = True
        return (np.cumsum(seen, dtype=np.int32) - 1).take(numbers), pl.Series(np.flatnonzero(seen))
    names = values.unique().sort()
    return np.searchsorted(names.to_numpy(), numbers).astype(np.int32), names


def renamed(baskets: CodedBaskets, names: pl.Series) -> CodedBaskets:
    """Give each code a new name. Codes given one name merge; those given null go."""
    if names.null_count():
        baskets = baskets.without(names.is_null().arg_true().to_list())
    new_codes = np.zeros(len(names), np.int32)
    new_codes[names.is_not_null().to_numpy()], distinct = sorted_codes(names.drop_nulls())
    return replace(
        baskets,
        items=new_codes[baskets.items],
        vocabulary=replace(baskets.vocabulary, names=distinct),
    )


def _bounds_after(bounds: Ints, keep: Flags) -> Ints:
    return bounds_of(keep)[bounds]
