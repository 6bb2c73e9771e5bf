"""The names of a table's columns, from a header that may stand on several lines."""

from bateia.tables.grid import Grid, Row
from bateia.tables.reading.table_bounds import Body, is_caption

# A judgement: statistical offices stack a variable, a period and two or three breakdowns.
_MOST_LEVELS = 6


def column_names(grid: Grid, header: int, body: Body) -> tuple[Row, list[int]]:
    """The name at each position, and the lines above the header that were joined to it.

    The header's own line is enough unless it has a name twice. Then each line above it is put in
    front if it tells more columns apart, as `2021` and `2022` do for `Soja`.
    """
    first = max(0, header - _MOST_LEVELS)
    *above, own = grid[first : header + 1].rows()
    names = own
    if above and body.is_wide(above[-1]):
        names = [name or over for name, over in zip(own, above[-1], strict=True)]
    if not _repeats(names):
        return names, []
    joined, lines = own, list[int]()
    for at in reversed(range(len(above))):
        line = int(grid.lines[first + at])
        if is_caption(above[at]) or line + 1 < grid.lines[first + at + 1]:
            break
        longer = _under(above[at], joined)
        if _repeats(longer) < _repeats(joined):
            joined, lines = longer, [line, *lines]
        joined = [name or over for name, over in zip(joined, above[at], strict=True)]
    return (names, []) if _repeats(joined) else (joined, lines)


def _under(upper: Row, names: Row) -> Row:
    """Each name after the heading over it, which spans the blank cells to its right."""
    joined, heading = [], ""
    for over, name in zip(upper, names, strict=True):
        if over:
            heading = over if name and over != name else ""
        joined.append(f"{heading} {name}".strip() if name else over)
    return joined


def _repeats(names: Row) -> int:
    filled = [name for name in names if name]
    return len(filled) - len(set(filled))
