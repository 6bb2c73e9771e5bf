"""Where a table starts and ends among titles, second headers, totals and footnotes.

Rows are judged against the body of the table: which columns hold numbers or dates, and how many
cells a row usually fills.
"""

import re
from itertools import pairwise
from statistics import median_low

from bateia.tables.grid import Row
from bateia.tables.spelling import is_date, is_gap, is_number

TOTAL = r"(?i)^\s*((grand |sub-?)?tota(l|ls|is)( geral| general)?|soma|sum)\s*:?\s*$"
_REMARK = re.compile(
    r"(?i)^(\(?\*|\([0-9a-z]{1,2}\)|#\s|(fontes?|sources?|notas?|notes?|obs|legenda?|gerado|generated"
    r"|exportado|exported|elabora\w+|confiden\w+|p[aá]g(e|ina))\b)"
)
# A judgement: after more rows of values than this, no header is still to come.
_TITLES_WITH_NUMBERS = 5


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


class Body:
    """What the rows of a table look like, learned from a sample of non-empty ones."""

    def __init__(self, sample: list[Row]) -> None:
        counts = [_filled(row) for row in sample]
        # Titles and notes can outnumber a short table's rows, but seldom fill a second cell.
        several = [count for count in counts if count > 1]
        self.usual = median_low(several) if len(several) > max(1, len(counts) / 10) else 1
        rows = [row for row in sample if self.is_wide(row)][1:] or sample
        self.columns = [
            [cell for cell in column if not is_gap(cell)] for column in zip(*rows, strict=True)
        ]
        self.valued = {
            position
            for position, cells in enumerate(self.columns)
            if cells and sum(map(_is_value, cells[-40:])) >= len(cells[-40:]) / 2
        }

    def is_wide(self, row: Row) -> bool:
        """Whether the row fills over half as many cells as the body's rows do."""
        return _filled(row) > self.usual / 2

    def values(self, row: Row) -> int:
        """Count the row's numbers and dates where the body has values."""
        return sum(_is_value(row[position]) for position in self.valued)

    def words(self, row: Row) -> int:
        """Count the row's words where the body has values."""
        cells = (row[position] for position in self.valued)
        return sum(not _is_value(cell) and not is_gap(cell) for cell in cells)

    def repeats_a_label(self, row: Row) -> bool:
        """Whether the row has a text that recurs in its column, as no header's does."""
        return any(
            cells.count(row[position]) > 1
            for position, cells in enumerate(self.columns)
            if position not in self.valued
        )

    def is_remark(self, row: Row) -> bool:
        """Whether the row opens with text unlike that of its column."""
        position, cell = next((position, cell) for position, cell in enumerate(row) if cell)
        if is_gap(cell) or _is_value(cell):
            return False
        others = [other for other in self.columns[position] if other != cell]
        if self.columns[position].count(cell) > 1 or any(
            map(_REMARK.match, others[: len(others) // 2])
        ):
            return False
        if _REMARK.match(cell) or (":" in cell and not any(":" in other for other in others)):
            return not self.is_wide(row) or ":" in cell or not self.values(row)
        if self.values(row) or (self.is_wide(row) and not self.words(row)):
            return False
        longest = max((len(other.split()) for other in others), default=1)
        return len(cell.split()) > longest + 1 or (
            position in self.valued and not self.is_wide(row)
        )


def find_header(head: list[Row], body: Body) -> tuple[int | None, int]:
    """The header's position, or None if there is none, and that of the first row of data."""
    wide = [position for position, row in enumerate(head) if body.is_wide(row)]
    if not wide:
        return 0, 1
    if not body.valued:
        header = next((at for at in wide[:10] if _filled(head[at]) >= body.usual), wide[0])
        return header, header + 1
    return _header_above_values(head, wide, body)


def _header_above_values(head: list[Row], wide: list[int], body: Body) -> tuple[int | None, int]:
    header, rows_with_values = None, 0
    for position, row in enumerate(head):
        names_every_value = all(
            row[column] and not _is_value(row[column]) for column in body.valued
        )
        if position not in wide and not (names_every_value and not row[0]):
            continue
        below = head[position + 1 : position + 2]
        is_first = header is None and not rows_with_values
        is_named = is_first and (body.words(row) or _is_named_x(row, body))
        may_follow = header is None or not body.repeats_a_label(row)
        if (is_named or _is_header(row, below, body)) and may_follow:
            header = position
            continue
        rows_with_values += 1
        if rows_with_values > _TITLES_WITH_NUMBERS or (
            header is not None and not body.is_remark(row)
        ):
            break
    if header is not None:
        return header, header + 1
    return None, next((at for at, row in enumerate(head) if at in wide or body.values(row)), 0)


def _is_named_x(row: Row, body: Body) -> bool:
    """Whether a first row without values has names such as X or NA, elsewhere taken for gaps."""
    return not body.values(row) and any(row[position].isalpha() for position in body.valued)


def _is_header(row: Row, below: list[Row], body: Body) -> bool:
    if not body.values(row):
        named_x = sum(row[position].lower() == "x" for position in body.valued)
        return body.words(row) > 0 and body.words(row) + named_x > len(body.valued) / 2
    return _names_periods(row, body) and not any(_names_periods(other, body) for other in below)


def _names_periods(row: Row, body: Body) -> bool:
    """Whether the row has years, dates or 0, 1, 2 as the names of columns."""
    cells = [row[position] for position in sorted(body.valued) if _is_value(row[position])]
    if len(cells) > 1 and all(map(is_date, cells)):
        return not any(is_date(body.columns[position][-1]) for position in body.valued)
    if not all(cell.isdecimal() for cell in cells):
        return False
    numbers = [int(cell) for cell in cells]
    steps = {after - before for before, after in pairwise(numbers)}
    last = [body.columns[position][-1] for position in body.valued if _is_value(row[position])]
    if (
        len(steps) == 1
        and steps <= {-1, 1, 2, 5, 10}
        and all(1900 <= year <= 2100 for year in numbers)
    ):
        return True
    return steps == {1} and numbers[0] == 0 and not any(cell.isdecimal() for cell in last)


def find_end(tail: list[Row], after_gap: list[bool], body: Body) -> int:
    """How many of these last rows belong to the table. `after_gap`: an empty row came before."""
    legend = (at for at, row in enumerate(tail) if re.match(r"(?i)legenda?\b", "".join(row)))
    limit = next((at for at in legend if _filled(tail[at]) == 1 < body.usual), len(tail))
    solid = (
        at
        for at in reversed(range(limit))
        if body.is_wide(tail[at])
        and (body.values(tail[at]) > 2 * body.words(tail[at]) or not body.valued)
        and not body.is_remark(tail[at])
        and not is_total(tail[at], body)
    )
    end = next(solid, -1) + 1
    # Rows with gaps or slips still count while they follow on without a break.
    while end < limit and not (body.is_remark(tail[end]) or is_total(tail[end], body)):
        row = tail[end]
        if (
            end
            and after_gap[end]
            and (body.words(row) or not (body.values(row) or body.is_wide(row)))
        ):
            break
        end += 1
    return end


def is_total(row: Row, body: Body) -> bool:
    """Whether the row is labelled as a total, and no other row has its label."""
    position, label = next(
        ((at, cell) for at, cell in enumerate(row) if cell and not _is_value(cell)), (0, "")
    )
    return bool(body.valued and re.match(TOTAL, label)) and body.columns[position].count(label) < 2


def _filled(row: Row) -> int:
    return len(row) - row.count("")
