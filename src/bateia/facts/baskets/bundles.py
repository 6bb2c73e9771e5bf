"""What is shown of bundles and cross-sells."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from bateia.facts.records import records
from bateia.tables.baskets.coding import Item
from bateia.text import Message, say

_SPELLED_OUT = 3  # a display limit


@dataclass(frozen=True)
class ProductFamily:
    """Products that are bought together, best seller first, or one product that stands alone."""

    name: str
    """The words that most of its products share, or else its best seller."""
    items: list[Item]
    codes: list[Item] | None
    """What the items are called in the data, if `items` are display labels."""

    @property
    def is_spelled_out(self) -> bool:
        """Whether `title` lists every product, as it does for a few that share no words."""
        return self.name == str(self.items[0]) and len(self.items) <= _SPELLED_OUT

    @property
    def title(self) -> str:
        """The name in a few words, which also show that there are several products."""
        size = len(self.items)
        if self.is_spelled_out:
            # A plus sign would read as "all of these", and a cross-sell means any of them.
            return " / ".join(map(str, self.items))
        if self.name != str(self.items[0]):
            return say("bundles.named", name=self.name, count=size)
        return say("bundles.led_by", name=self.name, count=size - 1)

    def contents(self, most: int) -> str:
        """List the best sellers, and say how many more there are."""
        shown, rest = ", ".join(map(str, self.items[:most])), len(self.items) - most
        return say("common.and_more", shown=shown, rest=rest) if rest > 0 else shown


@dataclass(frozen=True, kw_only=True)
class Bundle:
    """A family, and the baskets that hold two or more of its products."""

    family: ProductFamily
    baskets: int
    value: float | None
    """What its lines brought in those baskets, net of returns."""
    customers: int | None
    trend: str | None


@dataclass(frozen=True, kw_only=True)
class CrossSell:
    """Two families that share more baskets than chance and basket size explain."""

    antecedent: ProductFamily
    consequent: ProductFamily
    count: int
    expected: float
    confidence: float
    value: float | None
    """The baskets beyond `expected`, times the median spend on the consequent."""
    customers: int | None
    trend: str | None


@dataclass(frozen=True, kw_only=True)
class BundleFacts:
    """The bundles and cross-sells of some baskets, best first."""

    bundles: list[Bundle]
    cross_sells: list[CrossSell]
    notes: list[Message]
    """The first says how to read the values, or that there are none."""
    has_money: bool
    has_customers: bool
    has_times: bool
    has_codes: bool

    def bundle_table(self) -> pl.DataFrame:
        families = [bundle.family for bundle in self.bundles]
        columns = {
            "items": _lists([family.items for family in families]),
            **_fields(self.bundles, baskets=pl.Int64, value=pl.Float64),
            "name": pl.Series([family.name for family in families], dtype=pl.String),
            **_fields(self.bundles, **self._known),
        }
        if self.has_codes:
            columns["codes"] = _lists([family.codes for family in families])
        return pl.DataFrame(columns)

    def cross_sell_table(self) -> pl.DataFrame:
        rows = self.cross_sells
        sides = {
            "antecedent": [row.antecedent for row in rows],
            "consequent": [row.consequent for row in rows],
        }
        columns = {side: _lists([one.items for one in each]) for side, each in sides.items()}
        columns |= _fields(
            rows, count=pl.Int64, expected=pl.Float64, value=pl.Float64, confidence=pl.Float64
        )
        for side, each in sides.items():
            columns[f"{side}_name"] = pl.Series([one.name for one in each], dtype=pl.String)
        columns |= _fields(rows, **self._known)
        for side, each in sides.items() if self.has_codes else ():
            columns[f"{side}_codes"] = _lists([one.codes for one in each])
        return pl.DataFrame(columns)

    def to_dict(self) -> dict[str, Any]:
        """Give both tables and their notes as JSON values."""
        return {
            "bundles": records(self.bundle_table()),
            "cross_sells": records(self.cross_sell_table()),
            "bundle_notes": [str(note) for note in self.notes],
        }

    @property
    def _known(self) -> dict[str, type[pl.DataType]]:
        """The columns that need customers or dates, where the orders had them."""
        columns = ("customers", pl.Int64, self.has_customers), ("trend", pl.String, self.has_times)
        return {name: dtype for name, dtype, is_known in columns if is_known}


def _fields(rows: list[Any], **types: type[pl.DataType]) -> dict[str, pl.Series]:
    return {
        name: pl.Series([getattr(row, name) for row in rows], dtype=dtype)
        for name, dtype in types.items()
    }


def _lists(lists: list[Any]) -> pl.Series:
    return pl.Series(lists, dtype=None if lists else pl.List(pl.String))
