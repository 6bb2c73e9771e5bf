"""What the page of a comparison shows."""

from dataclasses import dataclass
from functools import cached_property

from bateia.facts.drift.comparison import ComparisonFacts
from bateia.models.drift.shift import LEAST_PSI
from bateia.report.wide_tables import TableParts, table_parts
from bateia.text.figures import figure
from bateia.text.labels import ShortLabels


@dataclass
class ComparisonView:
    """The page, and the display in a notebook."""

    subject = "comparison"
    least_psi = LEAST_PSI

    facts: ComparisonFacts

    @property
    def headline(self) -> str:
        return self.facts.headline

    @property
    def notes(self) -> list[str]:
        said = self.facts.moves and str(self.facts.moves.summary)
        return [note for note in map(str, self.facts.notes) if note != said]

    @property
    def largest_share(self) -> float:
        """The share that fills a group's bar."""
        return max(max(group.before, group.after) for group in self.facts.groups)

    @cached_property
    def labels(self) -> ShortLabels:
        return ShortLabels(change.column for change in self.facts.drift.columns if change.column)

    def move_parts(self, most: int) -> TableParts:
        """The places of the listed groups, in as many tables as paper needs."""
        assert self.facts.moves
        widest = ["(100%)", figure(int(self.facts.moves.counts.max()))]
        return table_parts(range(min(len(self.facts.groups), most)), widest)

    def destinations(self, group: int) -> list[tuple[int, float]]:
        """How many of a group's ids went to each listed group, and what share of them that is."""
        assert self.facts.moves
        counts = self.facts.moves.counts[group + 1].tolist()
        went = (counts[other.cluster + 1] for other in self.facts.groups)
        return [(rows, rows / max(sum(counts), 1)) for rows in went]
