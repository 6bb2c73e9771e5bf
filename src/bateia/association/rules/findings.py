"""Rules together with the outcome of their test."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import polars as pl

from bateia.association.rules.generation import RuleSet
from bateia.association.rules.measures import FURTHER, TESTED, TRENDS, USUAL
from bateia.association.rules.significance import RuleTests


@dataclass(frozen=True)
class Findings:
    """Rules, with their tests if the test chose them."""

    rules: RuleSet
    tests: RuleTests | None = None
    of_orders: dict[str, np.ndarray] = field(default_factory=dict)
    """Those columns of `OF_ORDERS` that the order lines allow."""

    def __len__(self) -> int:
        return len(self.rules)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Findings":
        of_orders = {name: column[chosen] for name, column in self.of_orders.items()}
        return Findings(self.rules[chosen], self.tests and self.tests[chosen], of_orders)

    @property
    def usual_measures(self) -> list[str]:
        return [*USUAL, *(TESTED if self.tests else ()), *self.of_orders]

    def measured(self, names: list[str]) -> dict[str, Any]:
        """Work out a column for each of these measures."""
        counts, formulas = self.rules.counts, USUAL | FURTHER

        def column(name: str) -> Any:
            if name == "trend":
                return pl.Series([*TRENDS, None]).gather(self.of_orders[name])
            if name in self.of_orders:
                return self.of_orders[name]
            return getattr(self.tests, name) if name in TESTED else formulas[name](counts)

        return {name: column(name) for name in names}

    def followed_by(self, more: "Findings") -> "Findings":
        """Join these tested rules and more from the same search."""
        names = ["antecedents", "consequents", "wholes"]
        names += [] if self.rules.known is None else ["known"]
        rules = replace(self.rules, **_joined(self.rules, more.rules, names))
        names = [part.name for part in fields(RuleTests)]
        of_orders = {
            name: np.hstack([column, more.of_orders[name]])
            for name, column in self.of_orders.items()
        }
        return Findings(rules, RuleTests(**_joined(self.tests, more.tests, names)), of_orders)

    def other_directions_of(self, shown: "Findings") -> "Findings":
        """Keep the rules that are on the items of a rule shown, and are not shown themselves."""
        if not len(self):
            return self
        related = np.isin(self.rules.families, shown.rules.families)
        return self[related & ~np.isin(_sides(self.rules), _sides(shown.rules))]


def _joined(first: object, second: object, names: list[str]) -> dict[str, Any]:
    return {name: np.hstack([getattr(first, name), getattr(second, name)]) for name in names}


def _sides(rules: RuleSet) -> np.ndarray:
    """Give each rule one number that stands for both of its sides."""
    return rules.antecedents.astype(np.int64) << 32 | rules.consequents
