"""All the outcomes and the value of a result, in the order in which they are shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap

import polars as pl

from bateia.facts.outcomes.lines import OutcomeCell, OutcomeLine
from bateia.text import Message, say

# A judgement: the categories of one column that a card or a screen has room for.
_LEADING_CATEGORIES = 3


@dataclass(frozen=True)
class OutcomeFacts:
    """The columns that `outcome` and `value` named, and their figures."""

    columns: list[str]
    value: str | None
    table: pl.DataFrame

    @cached_property
    def lines(self) -> list[OutcomeLine]:
        """The outcomes in their order, each with its most telling category first, and the value."""
        parts = self.table.partition_by("column", "category", maintain_order=True)
        lines = [OutcomeLine(list(starmap(OutcomeCell, part.iter_rows()))) for part in parts]
        names = [*self.columns, self.value]
        return sorted(
            lines, key=lambda line: (names.index(line.first.column), line.is_summed, -line.spread)
        )

    @cached_property
    def leading(self) -> list[OutcomeLine]:
        """The lines, but for the less telling categories of an outcome that has many."""
        columns = [line.first.column for line in self.lines]
        return [
            line
            for at, line in enumerate(self.lines)
            if at - columns.index(line.first.column) < _LEADING_CATEGORIES
        ]

    @property
    def notes(self) -> list[Message]:
        totals = self.table.drop_nulls("total")
        is_odd = totals["share"].has_nulls() and (totals["total"] != 0).any()
        return [Message("outcome.no_shares", column=self.value)] if is_odd else []

    def sentences(self, called: Sequence[str], shares: Sequence[float]) -> list[str]:
        """A sentence on the first outcome, and one on the value."""
        said = [self.lines[0].range_in_words(called)] if self.columns else []
        summed = (line for line in self.lines if line.is_summed)
        return said + [line.concentration_in_words(called, shares) for line in summed]


def led_by_outcomes(
    headline: str,
    outcomes: OutcomeFacts | None,
    shares: Sequence[float],
    own_names: Sequence[Message] | None = None,
) -> str:
    """Put any outcome and value before a headline. Groups go by number, or by `own_names`."""
    return " ".join([*outcome_sentences(outcomes, shares, own_names), headline])


def outcome_sentences(
    outcomes: OutcomeFacts | None, shares: Sequence[float], own_names: Sequence[Message] | None
) -> list[str]:
    """Give the sentences that lead a headline."""
    if outcomes is None:
        return []
    if own_names:
        called = [say("outcome.called", name=name) for name in own_names]
    else:
        called = [say("cluster.group", number=group) for group in range(len(shares))]
    return outcomes.sentences(called, shares)
