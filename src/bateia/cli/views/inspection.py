"""An inspection in the terminal."""

from collections import Counter

from bateia.cli.terminal import Terminal
from bateia.cli.views.figures import bar, histogram, shortened
from bateia.facts.inspection import BasketSummary, Inspection
from bateia.tables.inference.summary import ColumnSummary
from bateia.text import say
from bateia.text.figures import figure, figures, percent

# Judgements of what fits a screen.
_SIZES_DRAWN = 40
_VALUES_WIDTH = 24


def show(found: Inspection, next_command: str, terminal: Terminal) -> None:
    """Print how the file was read, its columns or baskets, and the command to run next."""
    if found.baskets:
        terminal.headline(
            say("inspect.baskets", baskets=found.baskets.baskets, items=found.baskets.items)
        )
    else:
        roles = Counter(column.role for column in found.columns)
        counts = {role: roles[role] for role in ("numeric", "category", "ignored")}
        of_survey = {role: roles[role] for role in ("ordered", "multiple")}
        counts |= of_survey | {"rows": found.rows, "columns": len(found.columns)}
        is_survey = any(of_survey.values())
        terminal.headline(say("inspect.survey" if is_survey else "inspect.table", **counts))
    terminal.line(say("inspect.read_as", facts=found.facts))
    if found.baskets:
        _baskets(found.baskets, terminal)
    else:
        names = "column", "role", "why", "missing", "range", "shape"
        headers = [say(f"heading.{name}") for name in names]
        terminal.table(say("inspect.columns"), headers, map(_column, found.columns), "lllrlb")
    terminal.notes(found.notes)
    terminal.line()
    terminal.line(say("inspect.next"))
    terminal.command(next_command)


def _column(column: ColumnSummary) -> tuple[str, ...]:
    """Word a column as one row of the table."""
    if column.low is not None:
        ends = [column.low, column.high]
        low, high = figures(ends) if isinstance(column.low, int | float) else map(figure, ends)
        values = say("inspect.range", low=low, high=high)
    else:
        values = shortened(column.commonest, _VALUES_WIDTH)
    role, missing = say(f"inspect.{column.role}"), figure(column.missing or None)
    return column.column, role, str(column.reason), missing, values, histogram(column.histogram)


def _baskets(baskets: BasketSummary, terminal: Terminal) -> None:
    """Print the sizes of the baskets, and the best sellers."""
    terminal.line(
        say(
            "inspect.sizes",
            smallest=baskets.smallest,
            largest=baskets.largest,
            median=figure(baskets.median),
        )
    )
    drawn = baskets.sizes[baskets.smallest :][:_SIZES_DRAWN]
    if len(drawn) > 1:
        last = baskets.smallest + len(drawn) - 1
        terminal.line(f"  {baskets.smallest} {histogram(drawn)} {last}", "cyan")
    top = baskets.best_sellers[0][1]
    rows = [
        (item, figure(count), percent(count / baskets.baskets), bar(count / top))
        for item, count in baskets.best_sellers
    ]
    headers = say("heading.item"), say("heading.baskets"), say("heading.share"), ""
    terminal.table(say("inspect.best_sellers"), headers, rows, "lrrb")
