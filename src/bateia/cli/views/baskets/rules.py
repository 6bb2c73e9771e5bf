"""Rules in the terminal."""

from bateia.cli.terminal import Terminal
from bateia.cli.views.baskets.bundles import show_bundles
from bateia.cli.views.baskets.offers import show_evaluation
from bateia.facts.baskets.rule_evidence import evidence_cells, evidence_headings, evidence_phrase
from bateia.facts.baskets.rule_figures import figures_of
from bateia.facts.baskets.rules import RuleOverview
from bateia.models.offers import RuleRow
from bateia.text import number, say
from bateia.text.figures import items_text, percent


def show(overview: RuleOverview, terminal: Terminal) -> None:
    """Print the trace if there is one, and then the first screen."""
    rules, summary = overview.rules, overview.summary
    if overview.trace:
        terminal.trace(overview.trace.lines())
    terminal.headline(rules.headline)
    if overview.passing:
        terminal.line(overview.passing)
    terminal.line(overview.read)
    if summary["leads"]:
        _show_sentences(rules.say("rules.leads"), summary["leads"], rules.is_table, terminal)
    if not rules.count:
        return
    if summary["tested"]:
        _show_sentences(overview.title, summary["highlights"], rules.is_table, terminal)
    else:
        _show_table(overview, terminal)
    terminal.left_out(rules.count - len(summary["highlights"]))
    if overview.bundles:
        show_bundles(overview.bundles, terminal)
    if overview.recommender:
        terminal.line()
        show_evaluation(overview.recommender.evaluation, terminal)
    terminal.line()
    terminal.line(rules.say("rules.caveat"))


def _show_sentences(title: str, rules: list[RuleRow], is_table: bool, terminal: Terminal) -> None:
    """Print tested rules, a sentence each."""
    terminal.line()
    terminal.headline(title)
    for rule in rules:
        figures = figures_of(rule)
        expected = figures.expected
        sentence = say(
            "table_rules.sentence" if is_table else "rules.sentence",
            share=percent(rule["confidence"]),
            antecedent=items_text(rule["antecedent"]),
            consequent=items_text(rule["consequent"]),
            count=rule["count"],
            whole=figures.baskets,
            base=percent(figures.overall),
            expected=round(expected) if expected >= 3 else number(expected, ".2g"),
        )
        terminal.line(f"- {sentence}{evidence_phrase(rule)}")
    terminal.line()
    terminal.line(say("table_rules.expected_key" if is_table else "rules.expected_key"), "dim")


def _show_table(overview: RuleOverview, terminal: Terminal) -> None:
    """Print untested rules as a table, with a key to its measures."""
    facts, rules = overview.rules, overview.summary["highlights"]
    rows = [
        (
            items_text(rule["antecedent"]),
            items_text(rule["consequent"]),
            say("rules.of", part=rule["count"], whole=figures_of(rule).baskets),
            percent(rule["confidence"]),
            ("! " if rule["lift"] < 1 else "") + number(rule["lift"], ".2f"),
            *([percent(figures_of(rule).overall)] if facts.is_table else []),
            *evidence_cells(rule).values(),
        )
        for rule in rules
    ]
    headers = [
        facts.say(f"heading.{name}") for name in ("if", "then", "baskets", "confidence", "lift")
    ]
    more = [say("table_words.overall")] if facts.is_table else []
    more += evidence_headings(rules[0])
    terminal.table(overview.title, headers + more, rows, "llrrr" + "r" * len(more))
    terminal.line()
    terminal.line(facts.say("rules.confidence_key"), "dim")
    terminal.line(facts.say("rules.lift_key"), "dim")
    if any(rule["lift"] < 1 for rule in rules):
        terminal.line(say("rules.low_lift_key"), "yellow")
