"""What a file holds: the one decision that `inspect` and the commands share."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from bateia.errors import InputError
from bateia.runtime.limits import Limits
from bateia.tables.baskets import layouts, packed
from bateia.tables.baskets.lines import is_numbered_header
from bateia.tables.grid import Row, Table
from bateia.tables.options import Reading
from bateia.tables.orders.exports import Export, read_export
from bateia.tables.reading.sources import Source, TextFile, table_of
from bateia.tables.spelling import is_gap, is_number, is_value

# Judgements, as are the shares below. A scale has at most eleven answers, from 0 to 10.
_SHEET_ROWS = 300
_HEADER_ROWS = 10
_MOST_ANSWERS = 11


@dataclass(frozen=True)
class Contents:
    """Holds a source's layout, and what had to be read to tell it."""

    layout: str
    table: Table | None = None
    export: Export = field(default_factory=lambda: Export([]))
    basket_column: str | None = None
    """In the layout "rows", the one column of the table that holds the baskets."""


def contents_of(
    source: Source, reading: Reading, limits: Limits, item_separator: str | None = None
) -> Contents:
    """Tell what a source holds. A table that cannot be read raises its own error."""
    rows = _first_rows(source)
    is_table = _show_a_table(rows, source)
    if isinstance(source, TextFile) and not is_table:
        is_spaced = source.content.table_separator() == " "
        if is_spaced or not layouts.has_equal_lines(rows) or packed.are_bare_lists(source.content):
            return Contents("rows")
    try:
        table = table_of(source, reading, limits)
    except InputError:
        # Baskets of nearly equal length make a broken table. A sound head shows a real one.
        if not isinstance(source, Table) and not is_table:
            with suppress(InputError):
                is_table = layouts.guess_layout(source.beginning(reading)) != "rows"
        if is_table:
            raise
        return Contents("rows")
    return _of_table(table, is_table, item_separator)


def _of_table(table: Table, is_table: bool, item_separator: str | None) -> Contents:
    layout = layouts.guess_layout(table)
    if layout == "onehot" or table.origin == "array":
        return Contents(layout, table)
    export = read_export(table) if layouts.may_be_order_lines(table) else Export([])
    if not export.has_order_ids and (column := packed.basket_column(table, item_separator)):
        return Contents("rows", table, basket_column=column)
    if export.is_evident:
        return Contents("long", table, export)
    return Contents("table" if is_table and layout == "rows" else layout, table, export)


def _first_rows(source: Source) -> list[Row]:
    if isinstance(source, TextFile):
        sample = source.content.sample(source.content.table_separator())
        return [[cell.strip() for cell in row] for row in sample]
    if isinstance(source, Table):
        return []
    return [row for row in source.grid[:_SHEET_ROWS].rows() if any(row)]


def _show_a_table(rows: list[Row], source: Source) -> bool:
    """Whether a file's first rows are a table's, whatever is wrong with its header."""
    if not rows or is_numbered_header(rows[0]):
        return False
    if _hold_measurements(rows):
        return True
    if isinstance(source, TextFile) and (source.is_fimi or source.content.table_separator() == " "):
        return False
    widths = [len(row) for row in rows]
    usual = max(set(widths), key=lambda width: (widths.count(width), width))
    full = [row for row in rows if len(row) == usual]
    # Titles may stand above the first full row.
    if usual < 2 or len(full) < max(2, 0.75 * (len(rows) - widths.index(usual)), len(rows) / 3):
        return False
    body = full[len(full) // 2 :]
    if sum(map(bool, (cell for row in body for cell in row))) < 0.8 * usual * len(body):
        return False
    return _have_typed_columns(full, body) or _hold_answers(full)


def _hold_measurements(rows: list[Row]) -> bool:
    """Item codes are whole numbers, so decimals under a header or in equal lines settle it."""
    cells = [cell for row in rows[:50] for cell in row if cell]
    numbers = [cell for cell in cells if is_number(cell)]
    is_regular = layouts.has_equal_lines(rows) or not any(map(is_number, rows[0]))
    # In a lone column with no header, "8,12" may as well be two items.
    is_regular = is_regular or all(len(row) == 1 and "," not in row[0] for row in rows)
    return is_regular and len(numbers) > len(cells) / 3 and not all(map(str.isdecimal, numbers))


def _have_typed_columns(rows: list[Row], body: list[Row]) -> bool:
    """Whether some columns hold only values, with names above them or words beside them."""
    columns = [[cell for cell in column if not is_gap(cell)] for column in zip(*body, strict=True)]
    valued = [at for at, cells in enumerate(columns) if cells and all(map(is_value, cells))]
    if valued in ([], [0]):  # numbers that only lead the lines may be receipts
        return False
    above = ([row[at] for at in valued if row[at]] for row in rows[:_HEADER_ROWS])
    rows_with = Counter(cell for row in rows for cell in set(row))
    has_names = any(
        len(cells) > len(valued) / 2
        and not any(is_value(cell) or rows_with[cell] > 1 for cell in cells)
        for cells in above
    )
    has_words = any(cells and not any(map(is_value, cells)) for cells in columns)
    return has_names or (has_words and len(body) > 2)


def _hold_answers(rows: list[Row]) -> bool:
    """Whether lines often give one of a few values twice, as answers do and baskets do not."""
    if len(rows) < 4 or len(rows[0]) < 3:
        return False
    filled = [[cell for cell in row if not is_gap(cell)] for row in rows]
    repeating = sum(len(set(row)) < len(row) for row in filled)
    short = sum(len(set(column) - {""}) <= _MOST_ANSWERS for column in zip(*rows, strict=True))
    return repeating > len(rows) / 4 and short > len(rows[0]) / 2
