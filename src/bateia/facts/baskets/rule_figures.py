"""The figures that sentences about a rule quote, beside the measures in its row."""

from typing import NamedTuple

from bateia.models.offers import RuleRow


class RuleFigures(NamedTuple):
    """What a rule is compared with, worked out once for every view."""

    baskets: int
    """How many baskets hold the "if" side."""
    overall: float
    """The share of all baskets that hold the "then" side."""
    expected: float
    """The count that chance would give: the test's, or else that under independence."""
    by_chance: float
    """The confidence that chance would give."""


def figures_of(rule: RuleRow) -> RuleFigures:
    """Derive the figures from a row, which may have come from a model file."""
    count, confidence = rule["count"], rule["confidence"]
    expected = count / rule["lift"] if rule.get("expected") is None else rule["expected"]
    return RuleFigures(
        baskets=round(count / confidence),
        overall=confidence / rule["lift"],
        expected=expected,
        by_chance=confidence * expected / count,
    )
