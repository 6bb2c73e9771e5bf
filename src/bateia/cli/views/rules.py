"""Rules in the terminal."""

from bateia.cli.terminal import Terminal
from bateia.cli.views.figures import listed, percent
from bateia.results.rules import Rules
from bateia.text import say

_SHOWN = 15


def show(found: Rules, terminal: Terminal) -> None:
    terminal.headline(found)
    if not len(found):
        return
    top = found._frame(found._rules.surest(_SHOWN))
    rows = [
        (
            listed(rule["antecedent"]),
            listed(rule["consequent"]),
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
    terminal.left_out(len(found) - len(top))
