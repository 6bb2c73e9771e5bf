"""What the page of a comparison shows."""

from dataclasses import dataclass

from bateia.facts.drift.comparison import ComparisonFacts
from bateia.models.drift.shift import LEAST_PSI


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
        return list(map(str, self.facts.notes))

    @property
    def largest_share(self) -> float:
        """The share that fills a group's bar."""
        return max(max(group.before, group.after) for group in self.facts.groups)

    def destinations(self, group: int) -> list[tuple[int, float]]:
        """How many of a group's ids went to each listed group, and what share of them that is."""
        assert self.facts.moves
        counts = self.facts.moves.counts[group + 1].tolist()
        went = (counts[other.cluster + 1] for other in self.facts.groups)
        return [(rows, rows / max(sum(counts), 1)) for rows in went]
