"""Where a table starts and ends among titles, second headers, totals and footnotes.

Rows are judged against the body of the table: which columns hold numbers or dates, and how many
cells a row usually fills.
"""

import re
from itertools import pairwise
from statistics import median_low

from bateia.tables.grid import Row
from bateia.tables.spelling import is_date, is_gap, is_value

TOTAL = r"(?i)^\s*((grand |sub-?)?tota(l|ls|is)( geral| general)?|soma|sum)\s*:?\s*$"
_REMARK = re.compile(
    r"(?i)^(\(?\*|\([0-9a-z]{1,2}\)|#\s|(fontes?|sources?|notas?|notes?|obs|legenda?|gerado|generated"
    r"|exportado|exported|elabora\w+|confiden\w+|p[aá]g(e|ina))\b)"
)
_UNIT = (
    r"[a-z]{0,2}\$|[€£¥%‰#]|brl|usd|eur|reais|d[oó]l+ar(e?s)?|euros?|percent(ual)?|[°º][cf]?"
    r"|[kcmµdn]?(m|g|l|s|w|wh|hz|pa|j|cal|mol)[23²³]?|t|ha|h|hrs?|min|ft|in|lbs?|oz|ppm|mmhg|bpm"
    r"|(year|yr|month|week|day|hour|minute|second|point|unit|time|ton(ne)?|met(er|re)|visit)s?"
    r"|(ano|semana|dia|hora|minuto|segundo|ponto|unidade|tonelada|hectare|metro|visita|pessoa)s?"
    r"|m[eê]s(es)?|vezes|hab(itantes)?|people|count|un|und|qtde?|pts|n[º°]?|mil|thousands?|millions?"
)
# In brackets anything passes, as do words around a unit: `(a year)`, `R$ mil`, `visits/month`.
_UNITS = re.compile(rf"(?i)^[(\[].*[)\]]$|(^|[\s/0-9])({_UNIT})\.?($|[\s/])")
_UNITS_LABEL = re.compile(r"(?i)\W*(units?|unidades?( de medida)?|un|texto?)?\W*")
_YEARS = range(1900, 2101)
# A judgement: after more rows of values than this, no header is still to come.
_TITLES_WITH_NUMBERS = 5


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
            if cells and sum(map(is_value, cells[-40:])) >= len(cells[-40:]) / 2
        }

    def is_wide(self, row: Row) -> bool:
        """Whether the row fills over half as many cells as the body's rows do."""
        return _filled(row) > self.usual / 2

    def values(self, row: Row) -> int:
        """Count the row's numbers and dates where the body has values."""
        return sum(is_value(row[position]) for position in self.valued)

    def words(self, row: Row) -> int:
        """Count the row's words where the body has values."""
        cells = (row[position] for position in self.valued)
        return sum(not is_value(cell) and not is_gap(cell) for cell in cells)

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
        if is_gap(cell) or is_value(cell):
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
        names_every_value = all(row[column] and not is_value(row[column]) for column in body.valued)
        if position not in wide and not (names_every_value and not row[0]):
            continue
        if header is not None and names_units(row, head[header], body):
            break
        below = head[position + 1 : position + 2]
        if header is None:
            opens = not rows_with_values and (
                body.words(row) or _is_named_x(row, body) or _names_years(row, body)
            )
            is_header = opens or _is_header(row, below, body)
        else:
            is_header = _continues(row, head[header], body) or (
                _is_header(row, below, body) and not body.repeats_a_label(row)
            )
        if is_header:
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


def _continues(row: Row, header: Row, body: Body) -> bool:
    """Whether the row is the next line of a header whose first cell spans them both."""
    if is_value(row[0]) or row[0] not in ("", header[0]):
        return False
    if not row[0]:
        return body.values(row) > 1 and _names_years(row, body)
    return any(not is_gap(row[at]) for at in body.valued) and all(
        not is_value(row[at]) or (_is_period(row[at]) and not _holds_periods(body.columns[at]))
        for at in body.valued
    )


def _is_period(cell: str) -> bool:
    return _is_year(cell) or is_date(cell)


def _holds_periods(cells: list[str]) -> bool:
    return 2 * sum(map(_is_period, cells)) > len(cells)


def _names_years(row: Row, body: Body) -> bool:
    """Whether the row has a label, and years in order over columns that hold something else."""
    years = {at: row[at] for at in sorted(body.valued) if is_value(row[at])}
    if not years or 0 in years or not all(map(_is_year, years.values())):
        return False
    under = [cell for at, year in years.items() for cell in body.columns[at] if cell != year]
    listed = list(years.values())
    # A lone number may be like a year by chance, and then others in its column are too.
    if len(listed) == 1 and any(map(_is_year, under)):
        return False
    is_ordered = listed in (sorted(listed), sorted(listed, reverse=True))
    return is_ordered and 4 * sum(map(_is_year, under)) < len(under)


def _is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.isdecimal() and int(cell) in _YEARS


def names_units(row: Row, header: Row, body: Body) -> bool:
    """Whether the row gives units, under a header that already tells those columns apart."""
    cells = {at: row[at] for at in body.valued if not is_gap(row[at])}
    names = [header[at] for at in cells]
    if not cells or body.values(row) or not all(names) or len(set(names)) < len(names):
        return False
    labels = (cell for at, cell in enumerate(row) if at not in body.valued)
    is_unlabelled = all(map(_UNITS_LABEL.fullmatch, labels))
    return is_unlabelled and 2 * sum(map(_is_unit, cells.values())) >= len(cells)


def _is_unit(cell: str) -> bool:
    return len(cell.split()) <= 3 and _UNITS.search(cell) is not None


def is_caption(row: Row) -> bool:
    """Whether the row is a remark on the table, such as `Exported on:` and a date."""
    return any(cell.endswith(":") or _REMARK.match(cell) for cell in row)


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
    cells = [row[position] for position in sorted(body.valued) if is_value(row[position])]
    if len(cells) > 1 and all(map(is_date, cells)):
        return not any(is_date(body.columns[position][-1]) for position in body.valued)
    if not all(cell.isdecimal() for cell in cells):
        return False
    numbers = [int(cell) for cell in cells]
    steps = {after - before for before, after in pairwise(numbers)}
    last = [body.columns[position][-1] for position in body.valued if is_value(row[position])]
    if len(steps) == 1 and steps <= {-1, 1, 2, 5, 10} and all(year in _YEARS for year in numbers):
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
        ((at, cell) for at, cell in enumerate(row) if cell and not is_value(cell)), (0, "")
    )
    return bool(body.valued and re.match(TOTAL, label)) and body.columns[position].count(label) < 2


def _filled(row: Row) -> int:
    return len(row) - row.count("")
