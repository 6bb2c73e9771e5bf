"""What is shown of a comparison: whether to refit, the changes, and who moved."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from bateia.clustering.predictors import NO_GROUP
from bateia.facts.drift.changes import FEWEST_ROWS, Census, Drift
from bateia.facts.records import records
from bateia.runtime.arrays import Ints
from bateia.text import Message, say


class Moves(NamedTuple):
    """Where the ids of the earlier rows are now."""

    counts: Ints
    """The ids that went from each group to each. The first line and column are for no group."""
    new: int
    left: int

    @property
    def summary(self) -> Message:
        both = int(self.counts.sum())
        if not both:
            return Message("compare.none_in_both", new=self.new, left=self.left)
        moved = both - int(np.trace(self.counts))
        return Message("compare.ids", both=both, moved=moved, new=self.new, left=self.left)

    @property
    def table(self) -> pl.DataFrame:
        start, end = np.nonzero(self.counts)
        return pl.DataFrame({"from": start - 1, "to": end - 1, "rows": self.counts[start, end]})

    @property
    def largest(self) -> list[tuple[int, int, int, float]]:
        """Each move to another group, the largest first, with its share of the group it left."""
        moved = self.table.filter(pl.col("from") != pl.col("to"))
        return [
            (start, end, rows, rows / int(self.counts[start + 1].sum()))
            for start, end, rows in moved.sort("rows", descending=True, maintain_order=True).rows()
        ]


class GroupShares(NamedTuple):
    cluster: int
    before: float
    after: float
    name: str


@dataclass(frozen=True, kw_only=True)
class ComparisonFacts:
    """New rows against earlier ones, which are the fitted rows unless others were given."""

    names: list[Message]
    before: Census
    after: Census
    drift: Drift
    since_fit: Drift | None
    """The new rows against the fitted ones, if the earlier rows are others."""
    moves: Moves | None
    notes: list[Message]

    @property
    def refit(self) -> bool:
        return self.drift.drifted or bool(self.since_fit and self.since_fit.drifted)

    @property
    def headline(self) -> str:
        """One sentence on whether to refit, and why."""
        if self.drift.drifted:
            return say("compare.refit", reason=self.drift.reason)
        if self.since_fit and self.since_fit.drifted:
            return say("compare.stale", reason=self.since_fit.reason)
        if change := self.drift.to_watch:
            return say("compare.watch", reason=change.in_words)
        if min(self.before.rows, self.after.rows) < FEWEST_ROWS:
            return say("compare.too_few")
        if not self.drift.columns:
            return say("compare.sizes_hold")
        return say("compare.keep")

    @property
    def lede(self) -> list[str]:
        """What was compared with what, and the next step."""
        key = "compare.with_earlier" if self.since_fit else "compare.with_fitted"
        said = [say(key, after=self.after.rows, before=self.before.rows)]
        if drifted := [change.column for change in self.drift.columns if change.drifted]:
            said.append(say("compare.drifted", columns=drifted))
        return [*said, say("compare.advice")] if self.refit else said

    @property
    def groups(self) -> list[GroupShares]:
        """Each group's shares, and last those of the rows in no group, if there are any."""
        before, after = (one.groups / one.rows for one in (self.before, self.after))
        listed = [*range(len(self.names)), *([NO_GROUP] if before[0] or after[0] else [])]
        return [
            GroupShares(group, float(before[group + 1]), float(after[group + 1]), self.name(group))
            for group in listed
        ]

    @property
    def sizes_verdict(self) -> str:
        sizes = self.drift.sizes
        return say("compare.sizes_verdict", psi=sizes.psi, reading=sizes.reading)

    def name(self, group: int) -> str:
        return say("cluster.no_group") if group == NO_GROUP else str(self.names[group])

    @property
    def sizes_table(self) -> pl.DataFrame:
        return pl.DataFrame(self.groups, schema=GroupShares._fields, orient="row")

    @property
    def columns_table(self) -> pl.DataFrame:
        rows = [(one.column, one.psi, one.drifted, str(one.in_words)) for one in self.drift.columns]
        schema = {"column": str, "psi": float, "drifted": bool, "change": str}
        return pl.DataFrame(rows, schema=schema, orient="row")

    def to_dict(self) -> dict[str, Any]:
        moves = self.moves
        return {
            "drifted": self.drift.drifted,
            "refit": self.refit,
            "headline": self.headline,
            "rows_before": self.before.rows,
            "rows_after": self.after.rows,
            "sizes": records(self.sizes_table),
            "sizes_psi": self.drift.sizes.psi,
            "sizes_drifted": self.drift.sizes.drifted,
            "columns": records(self.columns_table),
            "moves": moves and records(moves.table),
            "new_ids": moves and moves.new,
            "left_ids": moves and moves.left,
            "notes": list(map(str, self.notes)),
        }
