"""What is shown of Apriori's steps."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import polars as pl

from bateia.text import Message, say
from bateia.text.figures import items_text

Items = tuple[int, ...]
StepRow = dict[str, Any]


class TraceStep(NamedTuple):
    """An antecedent, in `hits` of all baskets, or a rule, right in `hits` of its antecedent's.

    A candidate that is pruned is never counted, and has no `hits`.
    """

    antecedent: Items
    consequent: Items
    hits: int | None
    out_of: int
    kept: bool
    why: Message


@dataclass(frozen=True)
class TraceFacts:
    """The steps, and the names of the items by code."""

    steps: list[TraceStep]
    names: pl.Series

    def to_dict(self) -> dict[str, Any]:
        return {"steps": [self._record(step) for step in self.steps]}

    def levels(self, most: int | None = None) -> Iterator[tuple[str, list[StepRow]]]:
        """Group the first steps, under a title, by level and by whether they judge rules."""
        steps = map(self._record, self.steps[:most])
        for (level, rules), group in groupby(steps, lambda s: (s["level"], bool(s["consequent"]))):
            yield say("trace.rules" if rules else "trace.antecedents", level=level), list(group)

    def lines(self) -> Iterator[tuple[str, bool]]:
        """Give each line of the trace as text, and whether it is a title."""
        for title, steps in self.levels():
            yield title, True
            rows = [step_cells(step) for step in steps]
            left, right = (max(len(row[column]) for row in rows) for column in (0, 1))
            for subject, fraction, decision in rows:
                yield f"  {subject:{left}}  {fraction:>{right}}  {decision}", False
            yield "", False
        yield self.outcome, False

    @property
    def outcome(self) -> str:
        return say("trace.outcome", count=sum(step.kept for step in self.steps if step.consequent))

    def _record(self, step: TraceStep) -> StepRow:
        return {
            "level": len(step.antecedent),
            "antecedent": [self.names[code] for code in step.antecedent],
            "consequent": [self.names[code] for code in step.consequent],
            "count": step.hits,
            "out_of": step.out_of,
            "kept": step.kept,
            "why": str(step.why),
        }


def step_cells(step: StepRow) -> tuple[str, str, str]:
    """Word a step as what was judged, its count, and the decision."""
    sides = (items_text(step[side]) for side in ("antecedent", "consequent"))
    return (
        " -> ".join(filter(None, sides)),
        "" if step["count"] is None else f"{step['count']}/{step['out_of']}",
        say("trace.kept" if step["kept"] else "trace.dropped", why=step["why"]),
    )
