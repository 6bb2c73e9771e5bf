"""What the page about rules, or about a recommender and its pairs, shows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bateia.association.rules.measures import TRENDS
from bateia.association.rules.ranking import HIGHLIGHTS
from bateia.drawing.chart import Plot
from bateia.drawing.colours import LIFT_BANDS, lift_style
from bateia.drawing.graph import Graph, graph
from bateia.drawing.rule_scatter import MOST_DOTS, rule_scatter
from bateia.facts.baskets.offers import OfferSource
from bateia.facts.baskets.recommender import RecommenderFacts
from bateia.facts.baskets.rule_evidence import evidence_cells, evidence_headings, evidence_phrase
from bateia.facts.baskets.rule_figures import figures_of
from bateia.facts.baskets.rules import RuleOverview
from bateia.models.offers import RuleRow
from bateia.report.baskets.basket import Box, box_of_model, box_of_rules
from bateia.report.page_budget import PageBudget
from bateia.text import say
from bateia.text.rows import for_rows

# These are display limits.
_FIRST_NOTES = 5


@dataclass
class RulesView:
    """Lays out the rules of `source`. A page on a recommender has no `overview`, and one on
    loaded rules has no `recommender`."""

    source: OfferSource
    own_notes: list[str]
    recommender: RecommenderFacts | None
    overview: RuleOverview | None = None

    subject = "rules"
    lift_bands = LIFT_BANDS
    lift_style = staticmethod(lift_style)
    figures_of = staticmethod(figures_of)
    evidence_cells = staticmethod(evidence_cells)
    evidence_headings = staticmethod(evidence_headings)
    evidence_phrase = staticmethod(evidence_phrase)

    @property
    def headline(self) -> str:
        return self.source.headline

    @property
    def is_table(self) -> bool:
        return self.overview is not None and self.overview.rules.is_table

    def say(self, key: str, /, **arguments: object) -> str:
        """Word a message that speaks of baskets, or for a table of rows."""
        return say(for_rows(key) if self.is_table else key, **arguments)

    @property
    def count(self) -> int:
        return self.source.count

    @property
    def first_notes(self) -> list[str]:
        return self.own_notes[:_FIRST_NOTES]

    @property
    def notes(self) -> list[str]:
        """The notes that the first screen has no room for, and the recommender's own."""
        more = self.recommender.notes if self.recommender else []
        return list(dict.fromkeys(self.own_notes + more))[len(self.first_notes) :]

    @cached_property
    def listed(self) -> list[RuleRow]:
        return self.source.rows(np.arange(min(self.count, PageBudget().rules)))

    @property
    def highlights(self) -> list[RuleRow]:
        return self.overview.summary["highlights"] if self.overview else self.listed[:HIGHLIGHTS]

    @cached_property
    def graph(self) -> Graph:
        return graph(self.listed)

    @property
    def dots(self) -> int:
        return min(self.count, MOST_DOTS)

    @cached_property
    def scatter(self) -> Plot:
        return rule_scatter(self.source, self.is_table)

    def evidence_keys(self, rule: RuleRow) -> list[float]:
        """Give the numbers that the rule's `evidence_cells` are sorted by."""
        names = evidence_cells(rule)
        return [TRENDS.index(rule[name]) if name == "trend" else rule[name] for name in names]

    def box(self, room: PageBudget) -> Box:
        """Fill the box to try a basket: from the recommender, or else from the rules listed."""
        if self.recommender:
            return box_of_model(self.recommender.model, room)
        assert self.overview
        rules = self.listed[: room.rules] + self.overview.rules.turned_rows(room.rules)
        return box_of_rules(rules, self.count <= room.rules)
