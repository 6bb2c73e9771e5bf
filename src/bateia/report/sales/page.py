"""What the page of a shop's plan shows. No customer's id may reach it."""

from dataclasses import dataclass
from functools import cached_property

from bateia.facts.sales.plan import PlanFacts, money, trend_mark
from bateia.text.figures import item_text, items_text
from bateia.text.labels import ShortLabels

_LETTERS = 80


@dataclass
class PlanView:
    """The page, and the display in a notebook."""

    subject = "sales"
    shown = 10
    """How many bundles, and how many cross-sells."""
    money = staticmethod(money)
    mark = staticmethod(trend_mark)
    joined = staticmethod(items_text)

    facts: PlanFacts

    @cached_property
    def labels(self) -> ShortLabels:
        """Short forms of the products that the page names."""
        facts = self.facts
        families = [one.family for one in facts.bundles]
        families += [side for one in facts.cross_sells for side in (one.antecedent, one.consequent)]
        items: list[object] = [item for family in families for item in family.items]
        for _, found in facts.highlights:
            for finding in (*found.products, *found.rules):
                items += [*finding.antecedent, *finding.consequent]
        if offers := facts.offers:
            items += [item for item, _ in offers.example()]
            items += [
                item for one in facts.segments for item, _ in offers.most_offered(one.cluster)
            ]
        return ShortLabels(map(item_text, items), _LETTERS)

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(map(str, self.facts.notes)))

    @property
    def headline(self) -> str:
        return self.facts.headline
