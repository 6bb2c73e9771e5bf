"""Rules in the terminal."""

from dataclasses import dataclass
from typing import Any

from bateia.cli.terminal import Terminal
from bateia.cli.views.figures import listed
from bateia.cli.views.offers import show_evaluation
from bateia.results.recommender import Recommender
from bateia.results.rules import Rules, Summary
from bateia.results.trace import Trace
from bateia.text import number, say
from bateia.text.figures import figure, percent

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Screen:
    """All that the command prints, worked out while progress still shows."""

    result: Rules
    trace: Trace | None
    summary: Summary
    recommender: Recommender | None

    @property
    def notes(self) -> list[str]:
        return self.result.notes

    def to_dict(self) -> dict[str, Any]:
        facts = self.result.to_dict() | ({"trace": self.trace.to_dict()} if self.trace else {})
        return facts | ({"recommender": self.recommender.evaluation} if self.recommender else {})


def show(screen: Screen, terminal: Terminal) -> None:
    found, summary = screen.result, screen.summary
    is_table = found._search.is_table
    if screen.trace:
        _show_trace(screen.trace, terminal)
    terminal.headline(found)
    if len(found) and not summary["tested"]:
        key = "table_rules.passing" if is_table else "rules.passing"
        key = "rules.too_many_to_test" if summary["passing"] is None else key
        terminal.line(say(key, passing=summary["passing"], count=len(found)))
    size, baskets = figure(summary["median_size"]), found._mined.baskets
    terminal.line(say("rules.read", baskets=baskets, items=summary["items"], size=size))
    if summary["leads"]:
        _show_sentences(say("rules.leads"), summary["leads"], is_table, terminal)
    if not len(found):
        return
    if summary["tested"]:
        _show_sentences(say("rules.strongest"), summary["highlights"], is_table, terminal)
    else:
        _show_table(summary["highlights"], terminal)
    terminal.left_out(len(found) - len(summary["highlights"]))
    if screen.recommender:
        terminal.line()
        show_evaluation(screen.recommender, terminal)
    terminal.line()
    terminal.line(say("rules.caveat"))


def _show_sentences(title: str, rules: Rows, is_table: bool, terminal: Terminal) -> None:
    terminal.line()
    terminal.headline(title)
    for rule in rules:
        expected = rule["expected"]
        sentence = say(
            "table_rules.sentence" if is_table else "rules.sentence",
            share=percent(rule["confidence"]),
            antecedent=listed(rule["antecedent"]),
            consequent=listed(rule["consequent"]),
            count=rule["count"],
            whole=round(rule["count"] / rule["confidence"]),
            base=percent(rule["confidence"] / rule["lift"]),
            expected=round(expected) if expected >= 3 else number(expected, ".2g"),
        )
        terminal.line(f"- {sentence}")
    terminal.line()
    terminal.line(say("table_rules.expected_key" if is_table else "rules.expected_key"), "dim")


def _show_table(rules: Rows, terminal: Terminal) -> None:
    rows = [
        (
            listed(rule["antecedent"]),
            listed(rule["consequent"]),
            say("rules.of", part=rule["count"], whole=round(rule["count"] / rule["confidence"])),
            percent(rule["confidence"]),
            ("! " if rule["lift"] < 1 else "") + f"{rule['lift']:.2f}",
        )
        for rule in rules
    ]
    headers = [say(f"heading.{name}") for name in ("if", "then", "baskets", "confidence", "lift")]
    terminal.table(say("rules.surest"), headers, rows, "llrrr")
    terminal.line()
    terminal.line(say("rules.confidence_key"), "dim")
    terminal.line(say("rules.lift_key"), "dim")
    if any(rule["lift"] < 1 for rule in rules):
        terminal.line(say("rules.low_lift_key"), "yellow")


def _show_trace(trace: Trace, terminal: Terminal) -> None:
    for line, is_title in trace._lines():
        terminal.line(line, "bold" if is_title else "")
    terminal.line()
