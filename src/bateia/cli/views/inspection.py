"""An inspection in the terminal."""

from bateia.cli.terminal import Terminal
from bateia.cli.views.figures import bar, histogram, shortened
from bateia.facts.inspection import BasketSummary, InspectionFacts
from bateia.tables.inference.summary import ColumnSummary
from bateia.text import say
from bateia.text.figures import figure, figures, percent

# Judgements of what fits a screen.
_SIZES_DRAWN = 40
_VALUES_WIDTH = 24


def show(found: InspectionFacts, next_command: str, terminal: Terminal) -> None:
    """Print how the file was read, its columns or baskets, and the command to run next."""
    terminal.headline(found.headline)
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
