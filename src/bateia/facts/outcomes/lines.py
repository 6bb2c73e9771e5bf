"""One rate or mean across the groups: its figures and its sentences."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bateia.text import number, say
from bateia.text.figures import figure, percent

# A judgement: the decimals that may be added to tell close figures apart.
_MORE_DECIMALS = 2


class OutcomeCell(NamedTuple):
    """A row of the outcomes: a column, or one category of it, in one group."""

    cluster: int
    column: str
    category: str | None
    value: float | None
    low: float | None
    high: float | None
    overall: float | None
    total: float | None
    share: float | None
    rows: int


@dataclass(frozen=True)
class OutcomeLine:
    """One rate or mean, with a cell for each group."""

    cells: list[OutcomeCell]

    @property
    def first(self) -> OutcomeCell:
        return self.cells[0]

    @property
    def is_rate(self) -> bool:
        return self.first.category is not None

    @property
    def is_summed(self) -> bool:
        return self.first.total is not None

    @property
    def name(self) -> str:
        key = "outcome.rate_of" if self.is_rate else "outcome.mean_of"
        return say(key, column=self.first.column, category=self.first.category)

    @property
    def short_name(self) -> str:
        """The name to put beside a figure."""
        key = "outcome.card_rate" if self.is_rate else "outcome.card_mean"
        return say(key, column=self.first.column, category=self.first.category)

    @cached_property
    def rising(self) -> list[OutcomeCell]:
        """The cells that have a figure, from the lowest to the highest."""
        known = (cell for cell in self.cells if cell.value is not None)
        return sorted(known, key=lambda cell: cell.value or 0)

    @property
    def spread(self) -> float:
        return (self.rising[-1].value or 0) - (self.rising[0].value or 0) if self.rising else 0

    def text(self, value: float | None) -> str:
        """Write a figure of this line, with the digits that tell its groups apart."""
        if value is None:
            return "–"
        if self.is_rate:
            return number(value, f".{self._decimals}%")
        return number(value, f"z,.{self._decimals}f") if abs(value) < 1e15 else figure(value)

    def interval(self, cell: OutcomeCell) -> str:
        if cell.low is None:
            return say("outcome.no_interval")
        return say("outcome.interval", low=self.text(cell.low), high=self.text(cell.high))

    def range_in_words(self, called: Sequence[str]) -> str:
        """Say where the figure is highest and lowest. `called` is what each group is called."""
        if not self.rising:
            return say("outcome.unknown", column=self.first.column)
        lowest, highest = self.rising[0], self.rising[-1]
        words = {
            "name": self.name,
            "overall": self.text(self.first.overall),
            "high": self.text(highest.value),
            "high_group": called[highest.cluster],
            "high_interval": self.interval(highest),
            "low": self.text(lowest.value),
            "low_group": called[lowest.cluster],
            "low_interval": self.interval(lowest),
        }
        said = say("outcome.single" if lowest is highest else "outcome.range", **words)
        overlap = highest.low is None or lowest.high is None or highest.low <= lowest.high
        if overlap and lowest is not highest:
            said = f"{said} {say('outcome.may_be_chance')}"
        return said[0].upper() + said[1:]

    def concentration_in_words(self, called: Sequence[str], shares: Sequence[float]) -> str:
        """Say which group brings the most for its size. `shares` are those of the rows."""
        if not any(cell.total for cell in self.cells):
            return say("outcome.nothing_brought", column=self.first.column)
        best = max(self.cells, key=lambda cell: (cell.total or 0) / (shares[cell.cluster] or 1))
        return say(
            "outcome.brings_amount" if best.share is None else "outcome.brings",
            rows=_short_percent(shares[best.cluster]),
            group=called[best.cluster],
            share=_short_percent(best.share or 0),
            total=figure(best.total),
            column=best.column,
        )

    @cached_property
    def _decimals(self) -> int:
        values = {(cell.value or 0) * (100 if self.is_rate else 1) for cell in self.rising}
        sizes = [abs(value) for value in values if value] or [1]
        if self.is_rate:
            least = max(1, 1 - math.floor(math.log10(min(sizes))))
            values |= {0, 100}  # nearly all is not all
        else:
            least = max(0, 2 - math.floor(math.log10(max(sizes))))
        tried = range(least, least + _MORE_DECIMALS + 1)
        return max(tried, key=lambda decimals: len({round(one, decimals) for one in values}))


def _short_percent(share: float) -> str:
    """Write a share for a sentence, where 5% reads better than 5.0%."""
    return re.sub(r"[.,]0%", "%", percent(share))
