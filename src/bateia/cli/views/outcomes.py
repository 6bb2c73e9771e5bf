"""Outcomes and a value in the terminal."""

from bateia.cli.terminal import Terminal
from bateia.facts.groups import FitFacts, GroupFacts
from bateia.facts.outcomes.lines import OutcomeLine
from bateia.text import say
from bateia.text.figures import figure, percent


def show_outcomes(facts: GroupFacts, most: int, terminal: Terminal) -> None:
    """Print a table for each outcome and for the value, with the `most` first groups."""
    if (outcomes := facts.outcomes) is None:
        return
    for line in outcomes.leading:
        _line(line, facts, most, terminal)
    if rest := len(outcomes.lines) - len(outcomes.leading):
        terminal.line(say("outcome.more", count=rest), "dim")


def show_separation(facts: GroupFacts, fit: FitFacts, terminal: Terminal) -> None:
    """Print how far the chosen method separates the outcome at each k that was tried."""
    if facts.outcomes is None or len(tried := fit.separations) < 2:
        return
    rows = [
        (
            row["k"],
            percent(row["separation"]),
            say("format.score", value=row["silhouette"]),
            percent(row["smallest"]),
            say("outcome.chosen") if row["k"] == facts.k else "",
        )
        for row in tried
    ]
    headers = [say("heading.k"), say("outcome.separation")]
    headers += [say("heading.silhouette"), say("heading.smallest"), ""]
    column = facts.outcomes.lines[0].first.column
    terminal.table(say("outcome.by_k", column=column, method=fit.method), headers, rows, "rrrrl")
    terminal.line(say("outcome.by_k_key", column=column), "dim")


def _line(line: OutcomeLine, facts: GroupFacts, most: int, terminal: Terminal) -> None:
    headers = [say("heading.group"), say("heading.who")]
    headers += [say("outcome.rate" if line.is_rate else "outcome.mean"), say("outcome.within")]
    if line.is_summed:
        headers += [say("outcome.total"), say("outcome.of_total"), say("outcome.of_rows")]
    rows = []
    for cell, name, share in zip(line.cells[:most], facts.names, facts.shares, strict=False):
        row = [cell.cluster, name, line.text(cell.value), line.interval(cell)]
        if line.is_summed:
            row += [figure(cell.total), "–" if cell.share is None else percent(cell.share)]
            row.append(percent(share))
        rows.append(row)
    title = say("outcome.line_title", name=line.name, overall=line.text(line.first.overall))
    terminal.table(title, headers, rows, "rl" + "r" * (len(headers) - 2))
