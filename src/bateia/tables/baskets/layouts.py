"""Tell the layout of baskets when no flag names it, and refuse to guess where it matters."""

import re
import shlex

import polars as pl

from bateia.errors import InputError
from bateia.tables import names
from bateia.tables.baskets.lines import is_numbered_header
from bateia.tables.baskets.one_hot import amounts, item_columns
from bateia.tables.grid import Table, has_text_form
from bateia.tables.inference import dates
from bateia.tables.orders.columns import OrderColumns, ReadingsQuestion
from bateia.tables.spelling import is_gap, is_number, is_value
from bateia.text import Message

LAYOUTS = ("rows", "long", "onehot", "table")
# A judgement: enough rows for the common items to recur. So are the shares in this module.
_SAMPLE_ROWS = 2000


def has_equal_lines(sample: list[list[str]]) -> bool:
    """Whether the lines are those of a table, give or take a title and notes."""
    widths = [len(fields) for fields in sample if len(fields) > 1]
    usual = max(set(widths), key=widths.count, default=0)
    return widths.count(usual) >= max(2, 0.75 * len(widths), len(sample) / 3)


def guess_layout(table: Table) -> str:
    """Guess how a table holds its baskets. The user has to confirm "table"."""
    if table.index and set(table.index) & set(basket_columns(table)):
        return "long"
    table = table.without_index()
    cells = table.cells.head(_SAMPLE_ROWS)
    if cells.width == 1 and cells.dtypes[0].is_nested():
        return "rows"
    if table.origin == "array":
        return "onehot" if _is_one_hot(table) else "rows"
    if not _has_header(table):
        return "rows"
    if _is_one_hot(table):
        return "onehot"
    if basket_columns(table):
        return "long"
    has_values = any(_holds_values(column) for column in cells)
    has_repeats = any(column.n_unique() <= len(cells) / 2 for column in cells)
    full = sum(column.count() for column in cells) >= 0.9 * len(cells) * cells.width
    wordy = not any(re.search(r"\d", name) for name in cells.columns)
    return (
        "table" if has_values or (has_repeats and full and wordy and len(cells) >= 20) else "rows"
    )


def _has_header(table: Table) -> bool:
    """Whether the table's names are a header, and not its first basket.

    The first basket of a file is made of items that are bought again; names are not.
    """
    header = table.cells.columns
    unnamed = [name for name in header if re.fullmatch(r"column_\d+", name)]
    if len(unnamed) > 1 or is_numbered_header(header):
        return False
    cells = table.cells.head(_SAMPLE_ROWS)
    text = [
        column.str.strip_chars().str.to_lowercase() for column in cells if column.dtype == pl.String
    ]
    if all(map(is_number, header)):
        return _is_one_hot(table)
    lowered = [name.lower() for name in header]
    recurring = {name for column in text for name in column.filter(column.is_in(lowered))}
    return not table.is_file or len(recurring) <= len(header) // 5


def _is_one_hot(table: Table) -> bool:
    """Whether the item columns hold whole counts, most of which could be flags."""
    columns = [amounts(table.cells[name].head(_SAMPLE_ROWS)) for name in item_columns(table)]
    if not columns or any(
        column.null_count() or (column < 0).any() or (column % 1 != 0).any() for column in columns
    ):
        return False
    if any(
        names.sounds_like_basket(column.name) and (column > 0).all() and (column > 1).any()
        for column in columns
    ):
        return False
    with_zeros = sum((column == 0).any() or (column == 1).all() for column in columns)
    # Ratings have a few blanks, or a scale from 0. Counts of what was bought are often zero.
    cells = pl.concat(columns)
    are_ratings = (
        len(columns[0]) >= 20 and (cells == 0).sum() < 0.3 * len(cells) < (cells > 1).sum()
    )
    return with_zeros >= 0.6 * len(columns) and not are_ratings


def may_be_order_lines(table: Table) -> bool:
    """Whether the table has a header, or without one has words beside its opening numbers."""
    if _has_header(table):
        return True
    cells = table.cells
    return (
        table.header_line is None
        and cells.width == 2
        and _holds_values(cells[:, 0])
        and not _holds_values(cells[:, 1])
    )


def _holds_values(column: pl.Series) -> bool:
    if column.dtype != pl.String:
        return column.dtype.is_numeric() or column.dtype.is_temporal()
    cells = [cell for cell in column.drop_nulls().head(50).str.strip_chars() if not is_gap(cell)]
    return not is_number(column.name) and sum(map(is_value, cells)) > len(cells) * 0.8


def basket_columns(table: Table) -> list[str]:
    """List the id and date columns whose values repeat, the likeliest first."""
    repeating = [
        column
        for column in table.cells
        if has_text_form(column.dtype)
        and _could_name_baskets(column, table)
        and 1 < column.drop_nulls().n_unique() < 0.9 * column.count()
    ]
    ranked = sorted(
        repeating,
        key=lambda column: (
            not names.sounds_like_basket(column.name),
            names.sounds_like_item(column.name),
        ),
    )
    return [column.name for column in ranked]


def _could_name_baskets(column: pl.Series, table: Table) -> bool:
    if (
        names.sounds_like_basket(column.name)
        or names.sounds_like_id(column.name)
        or column.dtype.is_temporal()
    ):
        return True
    if column.dtype == pl.String and dates.holds_dates(column):
        return True
    # Under any name, numbers that open a narrow table and run in blocks.
    is_first = (
        table.cells.width <= 3
        and column.name == table.cells.columns[0]
        and not re.search(r"\d", column.name)
    )
    return is_first and bool(
        column.head(50).cast(pl.String).str.contains(r"^\s*[A-Za-z]{0,3}-?\d+\s*$").all()
    )


def _guessed_flags(table: Table) -> list[str]:
    """Guess the flags from the headings alone, for a table that does not behave as order lines."""
    columns = table.cells.columns
    basket = (basket_columns(table) or columns)[0]
    others = [name for name in columns if name != basket and name not in table.index_columns]
    items = [name for name in others if names.sounds_like_item(name)]
    words = [name for name in others if not _holds_values(table.cells[name])]
    flags = ["--basket", basket, "--item", (items or words or others or columns)[0]]
    if quantities := [name for name in others if names.sounds_like_quantity(name)]:
        flags += ["--quantity", quantities[0]]
    return flags


def needs_flags(table: Table, readings: list[OrderColumns]) -> InputError:
    """Make the error that asks for the columns of order lines, with the likely flags."""
    if len(readings) > 1:
        return InputError(ReadingsQuestion(readings))
    flags = readings[0].flags if readings else _guessed_flags(table)
    return InputError(Message("baskets.is_long", flags=shlex.join(flags)))
