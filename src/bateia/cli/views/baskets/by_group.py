"""What sets each group of baskets apart, in the terminal."""

from bateia.cli.terminal import Terminal
from bateia.facts.baskets.by_group import ByGroupFacts, GroupHighlights
from bateia.text import say
from bateia.text.figures import figure, item_text, percents


def show_by_group(facts: ByGroupFacts, terminal: Terminal) -> None:
    """Print the most telling products and rules of each group that has any."""
    groups = facts.highlights()
    terminal.line()
    terminal.headline(facts.headline)
    if facts.findings.is_empty():
        return
    for group in groups:
        if group.findings:
            _show_group(group, facts, terminal)
    terminal.line()
    if alike := [group.group for group in groups if group.judged and not group.findings]:
        terminal.line(say("by_group.nothing", groups=alike))
    terminal.line(say("by_group.how"), "dim")


def _show_group(group: GroupHighlights, facts: ByGroupFacts, terminal: Terminal) -> None:
    keys = ["by_group.finding", "by_group.here", "by_group.rest", "heading.baskets", "by_group.who"]
    width = len(keys) if facts.has_customers else len(keys) - 1
    rows = [
        [
            " → ".join(map(item_text, one.antecedent + one.consequent)),
            *percents([one.confidence, one.elsewhere]),
            say("rules.of", part=one.count, whole=one.baskets),
            figure(one.customers),
        ][:width]
        for one in group.products + group.rules
    ]
    title = f"{group.group} ({facts.size_of(group)})"
    terminal.table(title, [say(key) for key in keys[:width]], rows, "lrrrr"[:width])
    if more := group.findings - len(rows):
        terminal.line(say("by_group.more", count=more), "dim")
