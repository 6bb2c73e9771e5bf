"""A whole basket in one cell: "rice, beans", or "['rice', 'beans']" as pandas saves a list."""

import re
from collections import Counter

import polars as pl

from bateia.tables.grid import Table, is_text
from bateia.tables.names import is_unnamed
from bateia.tables.options import SEPARATOR_NAMES
from bateia.tables.orders import roles
from bateia.tables.orders.behaviour import NEARLY_ALL, LineSample, as_text, repeats
from bateia.tables.orders.headings import Topic, speaks_only_of
from bateia.tables.reading.delimited import Delimited
from bateia.tables.spelling import is_date
from bateia.text import Message

NEVER = "none"
# The rarer in a name, the earlier: "salt, coarse; rice" is two items.
_SEPARATORS = ("\n", "|", ";", ",")
# A judgement: enough cells for the common items to recur.
_CELLS_LOOKED_AT = 2000
_BRACKETED = r"(?s)^\s*(\[.*\]|\{.*\}|\(.*\))\s*$"
_PLURAL = re.compile(r"(?i)(items|itens|products|produtos)\W*$")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""


def separator_of(cells: pl.Series, given: str | None) -> str | None:
    """Give what stands between the items of a cell, or None if each cell is one item."""
    if given == NEVER or not is_text(cells.dtype):
        return None
    if given:
        return spelled_out(given)
    text = as_text(cells.head(_CELLS_LOOKED_AT)).drop_nulls()
    if _are_bracketed(text):
        return "," if text.str.contains(",").any() else " "
    different = [cell for cell in text.unique() if not is_date(cell)]
    is_plural = _PLURAL.search(cells.name) is not None
    return next((mark for mark in _SEPARATORS if _are_lists(different, mark, is_plural)), None)


def spelled_out(separator: str) -> str:
    """Turn "tab" and "space" into those characters."""
    return SEPARATOR_NAMES.get(separator, separator)


def _are_bracketed(text: pl.Series) -> bool:
    return text.str.contains(_BRACKETED).all() and text.str.contains(r"[,']|\d \d").any()


def are_bare_lists(content: Delimited) -> bool:
    """Whether each line of a file is a list in brackets, with no quotes around it."""
    lines = pl.Series([line for line in content.head if line.strip()], dtype=pl.String)
    return content.separator is None and _are_bracketed(lines)


def _are_lists(cells: list[str], mark: str, is_plural: bool) -> bool:
    """Whether a fair share of the cells split, under a plural heading or into parts that recur."""
    lists = [[part.strip().lower() for part in cell.split(mark)] for cell in cells]
    several = [parts for parts in lists if len(parts) > 1]
    if len(several) < max(1, len(lists) / 4):
        return False
    if mark == "," and all(re.fullmatch(r"[^,]*\d,\d[^,]*", c) for c in cells if mark in c):
        return False  # decimal commas, as in "Refrigerante 1,5 L"
    if is_plural:
        return True
    uses = Counter(part for parts in lists for part in set(parts))
    places = {(part, at) for parts in lists for at, part in enumerate(parts)}
    # "Mug, blue" and "Mug, red" share a part too, but always have two, each in its own place.
    is_free = len(places) > len(uses) or len({len(parts) for parts in several}) > 1
    is_free = is_free or any(len(parts) == 1 and uses[parts[0]] > 1 for parts in lists)
    return (
        is_free
        and sum(any(uses[part] > 1 for part in parts) for parts in several) >= len(several) / 2
    )


def split(cells: pl.Series, separator: str) -> pl.Series:
    """Turn each cell into the list of its items."""
    text = as_text(cells)
    if _are_bracketed(text):
        text = text.str.slice(1).str.head(-1).str.strip_chars()
        if text.str.contains(r"""^(['"]|$)""").all():
            unquoted = (
                pl.element().str.slice(1).str.head(-1).str.replace_all(r"""\\(['"\\])""", "$1")
            )
            return text.str.extract_all(_QUOTED).list.eval(unquoted)
    parts = text.str.split(separator).list.eval(pl.element().str.strip_chars())
    return parts.list.eval(pl.element().filter(pl.element() != ""))


def split_notes(separator: str | None) -> list[Message]:
    """Say that cells were split, if they were, and how to keep them whole."""
    return [Message("baskets.split", separator=repr(separator))] if separator else []


def basket_column(table: Table, given: str | None) -> str | None:
    """Find the column that holds a whole basket on each row, in a table of one row an order."""
    if table.cells.is_empty():
        return None
    lines = LineSample.of(table.cells)
    orders = [name for name in lines.names if roles.names_order(name)]
    if any(repeats(lines.codes(name)) for name in orders):
        return None
    rest = [name for name in table.cells.columns if not _describes_order(name)]
    named = [name for name in rest if roles.names_product(name)]
    has_ids = orders or len(rest) == 1
    for name in (rest if len(rest) == 1 else named) if has_ids else []:
        cells = table.cells[name]
        if cells.dtype == pl.List or separator_of(cells, None if given == NEVER else given):
            return name
    return None


def _describes_order(name: str) -> bool:
    about = (
        Topic.ORDER,
        Topic.CODE,
        Topic.TIME,
        Topic.CUSTOMER,
        Topic.TILL,
        Topic.TOTAL,
        Topic.VALUE,
    )
    is_bare = speaks_only_of(name, Topic.ORDER) and name.lower().startswith(
        ("basket", "ces", "car")
    )
    return is_unnamed(name) or (speaks_only_of(name, *about) and not is_bare)


def separator_in_orders(ids: pl.DataFrame, cells: pl.Series, given: str | None) -> str | None:
    """Give what splits the items of order lines. Unasked, only if each order has one line.

    So names with commas in them stay whole in ordinary order lines.
    """
    separator = separator_of(cells, given)
    return separator if given or (separator and ids.n_unique() >= NEARLY_ALL * len(ids)) else None
