"""The result of `bateia.explain` for segments that already exist."""

from typing import Any

import polars as pl

from bateia.analysis.groups import gathered
from bateia.errors import InputError
from bateia.facts.group_tables import explained_table
from bateia.facts.groups import GroupFacts
from bateia.facts.outcomes.summary import led_by_outcomes
from bateia.facts.records import records
from bateia.results.explanation import Explanation
from bateia.text import Message, say


class ExistingSegments(Explanation):
    """Segments that were given. Nothing says how they were made, so nothing is fitted again."""

    _are_existing = True

    def __repr__(self) -> str:
        groups = self._groups
        headline = say("existing.headline", k=self.k, rows=groups.rows)
        if ungrouped := groups.rows - sum(groups.sizes):
            headline = say("headline.ungrouped", headline=headline, rows=ungrouped)
        return led_by_outcomes(headline, groups.outcomes, groups.shares, groups.names)

    def importance(self) -> Any:
        """Give each `feature`'s `explained` share. The figures that take a refit are blank."""
        return self._table(self._explained)

    def stability(self) -> Any:
        """Refuse, since stability is measured by fitting again."""
        raise InputError(Message("existing.no_stability"))

    def predict(self, data: Any, **reading: Any) -> Any:
        """Refuse, since the rule that made the segments is not known."""
        raise InputError(Message("existing.no_predict"))

    def to_dict(self) -> dict[str, Any]:
        """Compute every figure, with None for those that take a refit."""
        return super().to_dict() | {"importance": records(self._explained)}

    @property
    def _explained(self) -> pl.DataFrame:
        return explained_table(self._groups.explained)


def facts_of_existing(result: Explanation) -> GroupFacts:
    """Give the facts that the command line reads."""
    return gathered(GroupFacts, result._groups, in_full=True)  # noqa: SLF001
