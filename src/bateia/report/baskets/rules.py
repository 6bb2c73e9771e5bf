"""What the page about rules, or about a recommender and its pairs, shows."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bateia.association.rules.measures import TRENDS
from bateia.association.rules.ranking import HIGHLIGHTS
from bateia.facts.baskets.offers import OfferSource
from bateia.facts.baskets.recommender import RecommenderFacts
from bateia.facts.baskets.rule_evidence import evidence_cells, evidence_headings, evidence_phrase
from bateia.facts.baskets.rule_figures import figures_of
from bateia.facts.baskets.rules import RuleOverview
from bateia.models.offers import RuleRow
from bateia.report.baskets.basket import Box, box_of_model, box_of_rules
from bateia.report.baskets.graph import Graph, graph
from bateia.report.page_budget import PageBudget
from bateia.report.plots import Axis, Plot
from bateia.runtime.arrays import Floats
from bateia.text import number, say
from bateia.text.rows import for_rows

# These are display limits.
_DOTS = 3_000
_FIRST_NOTES = 5
_WIDE_RANGE = 10
_LIFT_BANDS = (1, 2, 5)


@dataclass
class RulesView:
    """Lays out the rules of `source`. A page on a recommender has no `overview`, and one on
    loaded rules has no `recommender`."""

    source: OfferSource
    own_notes: list[str]
    recommender: RecommenderFacts | None
    overview: RuleOverview | None = None

    subject = "rules"
    lift_bands = _LIFT_BANDS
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
        return min(self.count, _DOTS)

    @cached_property
    def scatter(self) -> Plot:
        """Support against confidence, for rules evenly spaced through all."""
        rules = self.source.rows(np.linspace(0, self.count - 1, self.dots).round().astype(np.int64))
        supports, confidences, lifts = (
            np.array([rule[name] for rule in rules]) for name in ("support", "confidence", "lift")
        )
        if supports.max() > _WIDE_RANGE * supports.min():
            supports = np.log10(supports)
            x = _log_axis(self.say("scatter.log_support"), supports)
        else:
            x = _share_axis(self.say("scatter.support"), supports)
        plot = Plot(x, _share_axis(say("scatter.confidence"), confidences))
        bands = np.searchsorted(_LIFT_BANDS, lifts, side="right")
        for band in range(len(_LIFT_BANDS) + 1):
            own = bands == band
            plot.dots(supports[own], confidences[own], f"lift{band}")
        return plot

    def evidence_keys(self, rule: RuleRow) -> list[float]:
        """Give the numbers that the rule's `evidence_cells` are sorted by."""
        names = evidence_cells(rule)
        return [TRENDS.index(rule[name]) if name == "trend" else rule[name] for name in names]

    def lift_style(self, lift: float) -> str:
        return f"lift{sum(lift >= band for band in _LIFT_BANDS)}"

    def box(self, room: PageBudget) -> Box:
        """Fill the box to try a basket: from the recommender, or else from the rules listed."""
        if self.recommender:
            return box_of_model(self.recommender.model, room)
        assert self.overview
        rules = self.listed[: room.rules] + self.overview.rules.turned_rows(room.rules)
        return box_of_rules(rules, self.count <= room.rules)


def _round_percent(share: float) -> str:
    return number(100 * share, "g") + "%"


def _share_axis(title: str, shares: Floats) -> Axis:
    """Make an axis in percent, with no tick past 100%."""
    axis = Axis.over(title, shares, _round_percent)
    return replace(axis, ticks=[tick for tick in axis.ticks if tick[0] <= 1])


def _log_axis(title: str, logarithms: Floats) -> Axis:
    """Make an axis for logarithms of shares, with ticks at round percentages."""
    axis = Axis.over(title, logarithms)
    low, high = axis.start, axis.end
    steps = (1, 2, 5) if high - low < 2 else (1, 3) if high - low < 3 else (1,)
    ticks = [step * 10.0**power for power in range(math.floor(low), 1) for step in steps]
    places = [(math.log10(tick), _round_percent(tick)) for tick in ticks]
    return Axis(title, low, high, [tick for tick in places if low <= tick[0] <= high])
