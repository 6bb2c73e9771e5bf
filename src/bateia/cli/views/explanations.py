"""Importance, the rule tree and one row's reasons in the terminal."""

from bateia.cli.terminal import Terminal
from bateia.cli.views.figures import bar
from bateia.explanation.trees.tree import ThresholdRules
from bateia.facts.groups import GroupFacts
from bateia.facts.reasons import largest_contributions, largest_rules, what_would_move
from bateia.models.groups import Why
from bateia.tables.preparing.preparation import Preparation
from bateia.text import say

# Judgements of what fits a screen.
_RULES_SHOWN = 12
_SHARES_SHOWN = 8


def show_importance(facts: GroupFacts, most: int, terminal: Terminal) -> None:
    """Print the `most` columns that matter most, and those that matter together."""
    rows = []
    for row in facts.ranked[:most]:
        impact = say("format.signed", value=row.impact)
        if row.impact_margin is not None:
            impact += say("format.margin", value=row.impact_margin)
        importance = say("format.score", value=row.importance)
        shares = bar(row.importance or 0, 10), impact, say("drivers.share", share=row.explained)
        rows.append((row.feature, importance, *shares, str(facts.readings[row.feature])))
    names = [say(f"heading.{name}") for name in ("feature", "importance", "impact", "explained")]
    terminal.table(say("cluster.importance"), [*names[:2], "", *names[2:], ""], rows, "lrbrrl")
    first = facts.ranked[0]
    terminal.line(say("cluster.importance_key", noise=first.noise, floor=first.floor), "dim")
    shown = {row.feature for row in facts.ranked[:most]}
    for columns, together in facts.correlated:
        if shown.intersection(columns):
            terminal.line(say("cluster.together", columns=columns, importance=together), "dim")


def show_tree(tree: ThresholdRules, preparation: Preparation, terminal: Terminal) -> None:
    """Print the rules that cover the most rows."""
    headers, rows = largest_rules(tree, preparation, _RULES_SHOWN)
    terminal.table(str(tree.summary), headers, rows, "rlrr")
    terminal.line(say("cluster.tree_key"), "dim")


def show_why(row: int, why: Why, terminal: Terminal) -> None:
    """Print what holds a row in its group, and what would move it."""
    if why.runner_up is None:
        return
    shares = largest_contributions(why, _SHARES_SHOWN)
    rows = [
        (name, say("format.signed", value=share), bar(share / (abs(shares[0][1]) or 1)))
        for name, share in shares
    ]
    title = say("why.title", row=row, cluster=why.cluster, runner_up=why.runner_up)
    terminal.table(title, [say("heading.feature"), say("heading.margin"), ""], rows, "lrb")
    terminal.line(what_would_move(why))
