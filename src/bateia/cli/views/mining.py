"""Itemsets and rules in the terminal."""

from collections.abc import Iterable

from bateia.cli.terminal import Terminal
from bateia.cli.views.figures import figure, percent
from bateia.results.itemsets import Itemsets
from bateia.results.rules import Rules
from bateia.text import say

_SHOWN = 15


def show_itemsets(found: Itemsets, terminal: Terminal) -> None:
    terminal.headline(found)
    if not len(found):
        return
    sizes = [len(level) for level in found._lattice.levels]
    counted = (say("itemsets.of_size", count=n, size=size) for size, n in enumerate(sizes, 1))
    terminal.line(say("itemsets.by_size", sizes=", ".join(counted)))
    top = found._frame(per_size=None if len(found) <= _SHOWN else max(1, _SHOWN // len(sizes)))
    rows = [
        (_listed(items), figure(count), percent(support))
        for items, count, support in top.iter_rows()
    ]
    headers = say("heading.items"), say("heading.baskets"), say("heading.support")
    terminal.table(say("itemsets.commonest"), headers, rows, "lrr")
    _rest(len(found) - len(top), terminal)


def show_rules(found: Rules, terminal: Terminal) -> None:
    terminal.headline(found)
    if not len(found):
        return
    top = found._frame(found._rules.surest(_SHOWN))
    rows = [
        (
            _listed(rule["antecedent"]),
            _listed(rule["consequent"]),
            say("rules.of", part=rule["count"], whole=round(rule["count"] / rule["confidence"])),
            percent(rule["confidence"]),
            ("! " if rule["lift"] < 1 else "") + f"{rule['lift']:.2f}",
        )
        for rule in top.iter_rows(named=True)
    ]
    headers = [say(f"heading.{name}") for name in ("if", "then", "baskets", "confidence", "lift")]
    terminal.table(say("rules.surest"), headers, rows, "llrrr")
    terminal.line()
    terminal.line(say("rules.confidence_key"), "dim")
    terminal.line(say("rules.lift_key"), "dim")
    if (top["lift"] < 1).any():
        terminal.line(say("rules.low_lift_key"), "yellow")
    _rest(len(found) - len(top), terminal)


def _listed(items: Iterable[object]) -> str:
    return " + ".join(map(str, items))


def _rest(count: int, terminal: Terminal) -> None:
    if count:
        terminal.line(say("terminal.more", count=count), "dim")
