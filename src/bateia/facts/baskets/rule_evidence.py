"""A rule's customers, value and trend, in the words that every view uses."""

from bateia.models.offers import RuleRow
from bateia.text import say
from bateia.text.figures import figure


def evidence_cells(rule: RuleRow) -> dict[str, str]:
    """Write those of the three that the rule has, by column. "!" marks a few customers."""
    cells = {}
    if "customers" in rule:
        cells["customers"] = "! " * rule["few_customers"] + figure(rule["customers"])
    if "value" in rule:
        cells["value"] = figure(rule["value"])
    if rule.get("trend"):
        cells["trend"] = say(f"trend.{rule['trend']}")
    return cells


def evidence_headings(rule: RuleRow) -> list[str]:
    """Name the columns of `evidence_cells`."""
    return [say(f"evidence_heading.{name}") for name in evidence_cells(rule)]


def evidence_phrase(rule: RuleRow) -> str:
    """Write them to follow a sentence on the rule. It is empty if the rule has none."""
    cells = evidence_cells(rule)
    if "customers" in cells:
        key = "evidence.few_phrase" if rule["few_customers"] else "evidence.customers_phrase"
        cells["customers"] = say(key, count=rule["customers"])
    if "value" in cells:
        cells["value"] = say("evidence.value_phrase", value=cells["value"])
    return "; " + ", ".join(cells.values()) if cells else ""
