"""Itemsets in the terminal."""

from bateia.cli.terminal import Terminal
from bateia.facts.baskets.itemsets import ItemsetFacts
from bateia.text import say
from bateia.text.figures import figure, items_text, percent

_SHOWN = 15  # a display limit


def show(facts: ItemsetFacts, terminal: Terminal) -> None:
    """Print how many itemsets there are of each size, and the commonest."""
    terminal.headline(facts.headline)
    if not (sizes := facts.by_size):
        return
    counted = (say("itemsets.of_size", count=len(part.counts), size=part.size) for part in sizes)
    terminal.line(say("itemsets.by_size", sizes=", ".join(counted)))
    top = facts.commonest(_SHOWN)
    rows = [
        (items_text(items), figure(count), percent(support))
        for items, count, support in top.iter_rows()
    ]
    headers = say("heading.items"), say("heading.baskets"), say("heading.support")
    terminal.table(say("itemsets.commonest"), headers, rows, "lrr")
    terminal.left_out(len(facts.found) - len(top))
