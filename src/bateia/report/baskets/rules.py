"""What the page about rules, or about a recommender and its pairs, shows."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bateia.association.rules.measures import TRENDS
from bateia.association.rules.ranking import HIGHLIGHTS
from bateia.drawing.chart import Plot
from bateia.drawing.colours import LIFT_BANDS, lift_style
from bateia.drawing.graph import Graph, graph
from bateia.drawing.rule_scatter import MOST_DOTS, rule_scatter
from bateia.facts.baskets.offers import BEST_SELLER_SHARE, BasketOffers, OfferSource, reason_for
from bateia.facts.baskets.recommender import RecommenderFacts
from bateia.facts.baskets.rule_evidence import evidence_cells, evidence_headings, evidence_phrase
from bateia.facts.baskets.rule_figures import figures_of
from bateia.facts.baskets.rules import RuleOverview
from bateia.models.offers import Recommendation, RuleRow
from bateia.report.baskets.basket import Box, box_of_recommender, box_of_rules
from bateia.report.baskets.listing import listing_of
from bateia.report.baskets.packing import DIGITS, Parcel
from bateia.report.page_budget import PageBudget
from bateia.tables.baskets.coding import Item
from bateia.text import say
from bateia.text.figures import item_text
from bateia.text.labels import ShortLabels, short_labels
from bateia.text.rows import for_rows

# These are display limits.
_FIRST_NOTES = 5
_NAME_LETTERS = 100


@dataclass
class RulesView:
    """Lays out the rules of `source`. A page on a recommender has no `overview`, and one on
    loaded rules has no `recommender`."""

    source: OfferSource
    own_notes: list[str]
    recommender: RecommenderFacts | None
    overview: RuleOverview | None = None
    asked: BasketOffers | None = None
    """The basket of the command that asked for the page."""

    subject = "rules"
    digits = DIGITS
    best_seller_share = BEST_SELLER_SHARE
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

    @property
    def trend_words(self) -> list[str]:
        return [say(f"trend.{trend}") for trend in TRENDS]

    @cached_property
    def opening(self) -> BasketOffers:
        """The basket that the box opens with, and its offers."""
        return self.asked or BasketOffers(self.recommender or self.source)

    @property
    def opening_items(self) -> list[str]:
        """The known items of that basket, spelled as in the data."""
        vocabulary, unknown = self.source.model.vocabulary, self.opening.unknown
        codes = [vocabulary.find(item) for item in self.opening.basket if item not in unknown]
        known = [code for code in dict.fromkeys(codes) if code is not None]
        return [item_text(vocabulary.names[code]) for code in known]

    def reason_for(self, offer: Recommendation) -> str:
        return reason_for(offer, self.named)

    def named(self, items: Iterable[Item]) -> str:
        """Write items for a sentence or a cell. A very long name keeps what tells it apart."""
        return " + ".join(self.labels.forms.get(name, name) for name in map(item_text, items))

    def graph_label(self, item: Item) -> str:
        return self._graph_labels[item_text(item)]

    def packed(self, room: PageBudget) -> tuple[Parcel | None, Box | None]:
        """Pack the rules of the table and the model of the box. Each may take half of the room,
        and what the other leaves. A recommender's pairs are among the links of its box."""
        if not self.overview:
            return None, self._box(room.packed_bytes)
        model = self.overview.rules.model
        listing = listing_of(model, room.packed_bytes)
        if self.is_table:
            return listing, None
        box = self._box(room.packed_bytes - min(listing.size, room.packed_bytes // 2))
        if listing.size > (left := room.packed_bytes - box.parcel.size):
            listing = listing_of(model, left)
        return listing, box

    def _box(self, room: int) -> Box:
        if self.recommender:
            return box_of_recommender(self.recommender, self.opening, room)
        assert self.overview
        return box_of_rules(self.overview.rules.model, self.opening, room)

    @cached_property
    def labels(self) -> ShortLabels:
        return ShortLabels(map(item_text, self.source.model.vocabulary.names), _NAME_LETTERS)

    @cached_property
    def _graph_labels(self) -> dict[str, str]:
        return short_labels(item_text(item) for one in self.graph.families for item in one.items)
