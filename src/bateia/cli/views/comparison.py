"""A comparison in the terminal."""

from bateia.cli.terminal import Terminal
from bateia.facts.drift.comparison import ComparisonFacts
from bateia.results.comparison import Comparison, facts_of_comparison
from bateia.text import say
from bateia.text.figures import figure, percent

# Display limits. Every column that drifted is shown.
_COLUMNS_SHOWN = 10
_MOVES_SHOWN = 10


def show(result: Comparison, terminal: Terminal) -> None:
    """Print whether to refit, then the groups' shares, the columns and the largest moves."""
    facts = facts_of_comparison(result)
    terminal.headline(facts.headline)
    terminal.line(" ".join(facts.lede))
    headers = [
        say("heading.group"),
        say("heading.who"),
        say("compare.before"),
        say("compare.after"),
    ]
    rows = [
        (one.cluster, one.name, percent(one.before), percent(one.after)) for one in facts.groups
    ]
    terminal.table(say("compare.sizes"), headers, rows, "rlrr")
    terminal.line(facts.sizes_verdict, "dim")
    _show_columns(facts, terminal)
    _show_moves(facts, terminal)


def _show_columns(facts: ComparisonFacts, terminal: Terminal) -> None:
    changes = facts.drift.columns
    rows = [
        (
            one.column,
            say("format.score", value=one.psi),
            one.reading,
            one.rows,
            percent(one.before),
            percent(one.after),
        )
        for at, one in enumerate(changes)
        if one.drifted or at < _COLUMNS_SHOWN
    ]
    names = "psi", "reading", "largest", "before", "after"
    headers = [say("heading.column"), *(say(f"compare.{name}") for name in names)]
    if rows:
        terminal.table(say("compare.columns"), headers, rows, "lrllrr")
        _show_rest(len(changes) - len(rows), terminal)


def _show_moves(facts: ComparisonFacts, terminal: Terminal) -> None:
    moves = facts.moves.largest if facts.moves else []
    rows = [
        (start, facts.name(start), end, facts.name(end), figure(count), percent(share))
        for start, end, count, share in moves[:_MOVES_SHOWN]
    ]
    headers = ["", say("compare.from"), "", say("compare.to"), say("heading.rows")]
    if rows:
        terminal.table(say("compare.moves"), [*headers, say("compare.of_group")], rows, "rlrlrr")
        _show_rest(len(moves) - len(rows), terminal)


def _show_rest(count: int, terminal: Terminal) -> None:
    if count:
        terminal.line(say("compare.more", count=count), "dim")
