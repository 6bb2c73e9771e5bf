"""What the page of a shop's plan shows. No customer's id may reach it."""

from dataclasses import dataclass

from bateia.facts.sales.plan import PlanFacts, money, trend_mark


@dataclass
class PlanView:
    """The page, and the display in a notebook."""

    subject = "sales"
    shown = 10
    """How many bundles, and how many cross-sells."""
    money = staticmethod(money)
    mark = staticmethod(trend_mark)

    facts: PlanFacts

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(map(str, self.facts.notes)))

    @property
    def headline(self) -> str:
        return self.facts.headline
