"""Who bought each basket, when, and for how much."""

from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from bateia.runtime.arrays import Codes, Flags, Floats
from bateia.tables.orders.columns import OrderColumns

UNKNOWN = -1


@dataclass(frozen=True)
class Keys:
    """A column of ids or names: the distinct `values`, sorted, and positions among them."""

    values: pl.Series
    codes: Codes
    """One for each basket or line, or `UNKNOWN` for a blank."""


@dataclass(frozen=True, kw_only=True)
class OrderDetails:
    """What order lines tell beyond their items. A part is None where its column is lacking."""

    columns: OrderColumns
    ids: pl.DataFrame
    """Each basket's id."""
    customers: Keys | None
    """Each basket's customer. The `values` also hold those who only returned things."""
    times: Floats | None
    """Each basket's time in days, with the hour as a fraction, or NaN."""
    is_dated: bool
    """Whether the days count from 1970. If not, the column held plain numbers."""
    groups: Keys | None
    """Each basket's value of the column `by`."""
    amounts: Floats | None
    """What each line brought, in the order of the baskets' `items`. A blank counts as 0."""
    returns: pl.DataFrame
    """The lines that take something back: the `item` as typed, the `customer`'s code, the `time`,
    and the `amount`, which is not over 0."""

    def keeping(self, lines: Flags, returns: Flags) -> Self:
        """Keep only these sold lines and these returns. Every basket stays."""
        amounts = None if self.amounts is None else self.amounts[lines]
        return replace(self, amounts=amounts, returns=self.returns.filter(returns))
