"""The result of `Rules.trace`."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import polars as pl

from bateia.association.rules.tracing import TraceStep
from bateia.results.mined import Mined
from bateia.tables.reading.frames import for_user
from bateia.text import say


class Trace:
    """Apriori's steps. Print it to read them."""

    def __init__(self, steps: list[TraceStep], mined: Mined) -> None:
        self._steps = steps
        self._mined = mined

    def __repr__(self) -> str:
        return "\n".join(line for line, _ in self._lines())

    @property
    def table(self) -> Any:
        """One row a step. `consequent` is empty where the step judges an antecedent."""
        steps = pl.DataFrame(self.to_dict()["steps"], infer_schema_length=None)
        return for_user(steps, self._mined.as_pandas)

    def to_dict(self) -> dict[str, Any]:
        """What `bateia rules --trace --json` prints under `trace`."""
        return {"steps": [self._record(step) for step in self._steps]}

    def _record(self, step: TraceStep) -> dict[str, Any]:
        names = self._mined.vocabulary.names
        return {
            "level": len(step.antecedent),
            "antecedent": [names[code] for code in step.antecedent],
            "consequent": [names[code] for code in step.consequent],
            "count": step.hits,
            "out_of": step.out_of,
            "kept": step.kept,
            "why": str(step.why),
        }

    def _lines(self) -> Iterator[tuple[str, bool]]:
        """Each line of the text, and whether it is a title."""
        steps = map(self._record, self._steps)
        for (level, rules), group in groupby(steps, lambda s: (s["level"], bool(s["consequent"]))):
            yield say("trace.rules" if rules else "trace.antecedents", level=level), True
            rows = [_row(step) for step in group]
            left, right = (max(len(row[column]) for row in rows) for column in (0, 1))
            for subject, fraction, decision in rows:
                yield f"  {subject:{left}}  {fraction:>{right}}  {decision}", False
            yield "", False
        kept = sum(step.kept for step in self._steps if step.consequent)
        yield say("trace.outcome", count=kept), False


def _row(step: dict[str, Any]) -> tuple[str, str, str]:
    sides = (" + ".join(map(str, step[side])) for side in ("antecedent", "consequent"))
    return (
        " -> ".join(filter(None, sides)),
        "" if step["count"] is None else f"{step['count']}/{step['out_of']}",
        say("trace.kept" if step["kept"] else "trace.dropped", why=step["why"]),
    )
