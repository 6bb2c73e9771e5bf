"""Itemsets in the terminal."""

from bateia.cli.terminal import Terminal
from bateia.cli.views.figures import listed
from bateia.results.itemsets import Itemsets
from bateia.text import say
from bateia.text.figures import figure, percent

_SHOWN = 15


def show(found: Itemsets, terminal: Terminal) -> None:
    terminal.headline(found)
    if not len(found):
        return
    sizes = found._by_size
    counted = (say("itemsets.of_size", count=len(part.counts), size=part.size) for part in sizes)
    terminal.line(say("itemsets.by_size", sizes=", ".join(counted)))
    top = found._frame(per_size=None if len(found) <= _SHOWN else max(1, _SHOWN // len(sizes)))
    rows = [
        (listed(items), figure(count), percent(support))
        for items, count, support in top.iter_rows()
    ]
    headers = say("heading.items"), say("heading.baskets"), say("heading.support")
    terminal.table(say("itemsets.commonest"), headers, rows, "lrr")
    terminal.left_out(len(found) - len(top))
