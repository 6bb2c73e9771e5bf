"""What `bateia inspect` found in a table or in baskets."""

import math
from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from bateia.tables.baskets.coding import Item
from bateia.tables.inference.summary import ColumnSummary
from bateia.text import Message, say


@dataclass(frozen=True)
class BasketSummary:
    """How many baskets and items there are, the baskets' sizes, and the best sellers."""

    baskets: int
    items: int
    smallest: int
    median: float
    largest: int
    sizes: list[int]
    """`sizes[s]` baskets have s items."""
    best_sellers: list[tuple[Item, int]]


@dataclass(frozen=True)
class InspectionFacts:
    """How a file was read, what it holds, and the command that suits it."""

    rows: int
    facts: list[Message]
    columns: list[ColumnSummary]
    baskets: BasketSummary | None
    notes: list[Message]
    next_command: str
    next_flags: list[str]

    @property
    def headline(self) -> str:
        if self.baskets:
            return say("inspect.baskets", baskets=self.baskets.baskets, items=self.baskets.items)
        roles = Counter(column.role for column in self.columns)
        counts = {role: roles[role] for role in ("numeric", "category", "ignored")}
        of_survey = {role: roles[role] for role in ("ordered", "multiple")}
        counts |= of_survey | {"rows": self.rows, "columns": len(self.columns)}
        return say("inspect.survey" if any(of_survey.values()) else "inspect.table", **counts)

    def to_dict(self) -> dict[str, Any]:
        """Give what `bateia inspect --json` prints."""
        found: dict[str, Any] = {
            "rows": self.rows,
            "read_as": [str(fact) for fact in self.facts],
            "columns": [_column(column) for column in self.columns],
        }
        if self.baskets:
            sellers = [{"item": item, "count": count} for item, count in self.baskets.best_sellers]
            found |= asdict(self.baskets) | {"best_sellers": sellers}
        return found | {"notes": [str(note) for note in self.notes]}


def _column(column: ColumnSummary) -> dict[str, Any]:
    """Turn a column's summary into JSON values, with None for an infinite end."""
    ends = {
        name: end if end is None or math.isfinite(end) else None
        for name, end in (("low", column.low), ("high", column.high))
    }
    return vars(column) | ends | {"reason": str(column.reason)}
