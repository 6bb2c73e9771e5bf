"""Importance, the rule tree and one row's reasons in the terminal."""

from typing import Any

from bateia.cli.terminal import Terminal
from bateia.cli.views.figures import bar
from bateia.results.model import Why, changes_in_words
from bateia.text import say
from bateia.text.figures import percent

_RULES_SHOWN = 12
_SHARES_SHOWN = 8


def show_importance(ranked: list[dict[str, Any]], terminal: Terminal) -> None:
    rows = []
    for row in ranked:
        impact = say("format.signed", value=row["impact"])
        if "impact_low" in row:
            impact += say("format.margin", value=row["impact_high"] - row["impact"])
        importance = say("format.score", value=row["importance"])
        shares = bar(row["importance"], 10), impact, percent(round(row["explained"], 2))
        rows.append((row["feature"], importance, *shares, row["reading"]))
    names = [say(f"heading.{name}") for name in ("feature", "importance", "impact", "explained")]
    terminal.table(say("cluster.importance"), [*names[:2], "", *names[2:], ""], rows, "lrbrrl")
    terminal.line(say("cluster.importance_key", noise=ranked[0]["noise"]), "dim")
    for group in dict.fromkeys(row["group"] for row in ranked):
        first, *others = (row for row in ranked if row["group"] == group)
        if others and (together := first["group_importance"]) is not None:
            columns = [row["feature"] for row in (first, *others)]
            terminal.line(say("cluster.together", columns=columns, importance=together), "dim")


def show_tree(tree: dict[str, Any], terminal: Terminal) -> None:
    largest = sorted(tree["rules"], key=lambda rule: -rule["rows"])[:_RULES_SHOWN]
    rows = [
        (rule["cluster"], rule["rule"], percent(rule["coverage"]), percent(rule["precision"]))
        for rule in tree["rules"]
        if rule in largest
    ]
    headers = [say(f"heading.{name}") for name in ("group", "if", "coverage", "precision")]
    title = say("explain.tree", rules=len(tree["rules"]), agreement=tree["agreement"])
    terminal.table(title, headers, rows, "rlrr")
    terminal.line(say("cluster.tree_key"), "dim")


def show_why(row: int, why: Why, terminal: Terminal) -> None:
    if why.runner_up is None:
        return
    shares = sorted(why.contributions.items(), key=lambda share: -abs(share[1]))[:_SHARES_SHOWN]
    rows = [
        (name, say("format.signed", value=share), bar(share / (abs(shares[0][1]) or 1)))
        for name, share in shares
    ]
    title = say("why.title", row=row, cluster=why.cluster, runner_up=why.runner_up)
    terminal.table(title, [say("heading.feature"), say("heading.margin"), ""], rows, "lrb")
    if why.counterfactual is None:
        terminal.line(say("why.no_change", runner_up=why.runner_up))
    else:
        terminal.line(say("why.change", runner_up=why.runner_up, changes=changes_in_words(why)))
