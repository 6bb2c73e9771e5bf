"""`min_size`: the bound on the smallest group."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import Self

from bateia.errors import InputError
from bateia.text import Message


@dataclass(frozen=True)
class LeastSize:
    """A number of rows, or below 1 a share of them."""

    amount: Fraction

    @classmethod
    def parse(cls, given: object) -> Self:
        """Read a count such as 50, or a share such as 0.05 or "5%". A decimal comma is allowed."""
        text = format(float(given), ".12f") if isinstance(given, Real) else str(given)
        # In "1,000" and "1.000" the mark might be either kind.
        match = re.fullmatch(r"\s*(?![1-9]\d*[.,]\d{3}\s*$)(\d{0,15}[.,]?\d{1,15})\s*(%?)\s*", text)
        if match and not isinstance(given, bool):
            amount = Fraction(match[1].replace(",", ".")) / (100 if match[2] else 1)
            if 0 < amount < 1 or (amount and amount.denominator == 1 and not match[2]):
                return cls(amount)
        raise InputError(Message("min_size.bad", value=given))

    def among(self, rows: int, k: int) -> int:
        """Give the bound as a count, unless k such groups would take more rows than there are."""
        least = math.ceil(self.amount * rows if self.amount < 1 else self.amount)
        if least * k > rows:
            raise InputError(Message("min_size.impossible", k=k, least=least, rows=rows))
        return least
