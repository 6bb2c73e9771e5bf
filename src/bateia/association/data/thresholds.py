"""Thresholds as exact fractions, so that 7 of 100 meets 0.07."""

import math
from dataclasses import dataclass
from fractions import Fraction

from bateia.errors import InputError
from bateia.runtime.arguments import whole_number
from bateia.text import Message

Threshold = float | Fraction | str


def exact(name: str, value: Threshold | None, at_most: float = 1) -> Fraction | None:
    """Read 0.07, "0,07", "7%" or "7/100". The float 5 / 7 is taken to mean five sevenths."""
    if value is None:
        return None
    text = str(value).replace(" ", "").replace(",", ".")
    number = text.removesuffix("%")
    try:
        # Through float, since Fraction("1e999999999") would try to spell the number out.
        fraction = Fraction(number if "/" in number else repr(float(number)))
    except (ValueError, ZeroDivisionError):
        raise InputError(Message("threshold.unreadable", name=name, value=value)) from None
    if "/" not in number:
        fraction = fraction.limit_denominator(10**9) or fraction
    if number != text:
        fraction /= 100
    if not 0 <= fraction <= at_most:
        key = "threshold.not_share" if at_most == 1 else "threshold.negative"
        raise InputError(Message(key, name=name, value=value))
    return fraction


def as_count(share: Fraction, baskets: int) -> int:
    """Give the least number of baskets that reaches this share, and at least one."""
    return max(1, math.ceil(share * baskets))


@dataclass(frozen=True)
class Frequency:
    """Says how often an itemset must occur: as a support, as a count, or not at all."""

    support: Fraction | None
    count: int | None

    @classmethod
    def of(cls, min_support: Threshold | None, min_count: int | None) -> "Frequency":
        """Check the two arguments, of which one at most may be given."""
        if min_support is not None and min_count is not None:
            raise InputError(Message("threshold.both"))
        count = None if min_count is None else whole_number("min_count", min_count)
        return cls(exact("min_support", min_support), count)

    @property
    def is_given(self) -> bool:
        return self.support is not None or self.count is not None

    def among(self, baskets: int) -> int | None:
        """Give the least count among this many baskets, or None if nothing was asked."""
        return self.count if self.support is None else as_count(self.support, baskets)
