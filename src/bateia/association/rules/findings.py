"""Rules together with the outcome of their test."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from bateia.association.rules.generation import RuleSet
from bateia.association.rules.measures import FURTHER, TESTED, USUAL
from bateia.association.rules.significance import RuleTests


@dataclass(frozen=True)
class Findings:
    """Rules, with their tests if the test chose them."""

    rules: RuleSet
    tests: RuleTests | None = None

    def __len__(self) -> int:
        return len(self.rules)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Findings":
        return Findings(self.rules[chosen], self.tests and self.tests[chosen])

    @property
    def usual_measures(self) -> list[str]:
        return [*USUAL, *(TESTED if self.tests else ())]

    def measured(self, names: list[str]) -> dict[str, np.ndarray]:
        """Work out a column for each of these measures."""
        counts, formulas = self.rules.counts, USUAL | FURTHER
        return {
            name: getattr(self.tests, name) if name in TESTED else formulas[name](counts)
            for name in names
        }

    def followed_by(self, more: "Findings") -> "Findings":
        """Join these tested rules and more from the same search."""
        names = ["antecedents", "consequents", "wholes"]
        names += [] if self.rules.known is None else ["known"]
        rules = replace(self.rules, **_joined(self.rules, more.rules, names))
        names = [field.name for field in fields(RuleTests)]
        return Findings(rules, RuleTests(**_joined(self.tests, more.tests, names)))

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
