"""One basket a line, or a row."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.arrays import Ints
from bateia.tables.baskets import packed, receipts
from bateia.tables.baskets.coding import CodedBaskets, code_lists, renamed
from bateia.tables.baskets.in_python.lists import from_list_column
from bateia.tables.grid import Row, has_text_form
from bateia.tables.orders.headings import Topic, speaks_only_of
from bateia.tables.reading.delimited import SEPARATORS, Delimited
from bateia.tables.spelling import unify
from bateia.text import Count, Message

_NUMBERED = re.compile(
    r"(?i)(items?|itens|produ[ct]t?os?|products?|col|column|coluna|v|unnamed:)[\s_.#-]*\d+"
)
_CAPTION = re.compile(
    r"(?i)(items?|item\(s\)|itens|products?|produtos?|baskets?|cestas?|transactions?)"
)
_NOT_ITEMS = ("nan", "NaN", "None", "null", "NULL", "NA", "N/A", "#N/A", "<NA>")


def basket_separator(content: Delimited, is_fimi: bool) -> str:
    """The separator that splits the most lines. Spaces count only in .dat files or among digits."""
    if content.separator:
        return content.separator

    def lines_split(separator: str) -> int:
        return sum(len(fields) > 1 for fields in content.sample(separator))

    best = max(SEPARATORS, key=lines_split)
    spaced = is_fimi or all(re.fullmatch(r"[\d\s]*", line) for line in content.head)
    return " " if spaced and not lines_split(best) else best


def from_text(content: Delimited, separator: str) -> pl.Series:
    """The fields of each line, as a list column."""
    if packed.are_bare_lists(content):
        separator = "\n"
    elif b'"' in content.text and separator != " ":
        return pl.Series(list(content.records(separator)), dtype=pl.List(pl.String))
    lines = pl.Series([content.text.decode().removesuffix("\n")]).str.split("\n").explode()
    return lines.str.extract_all(r"\S+") if separator == " " else lines.str.split(separator)


def from_cells(cells: pl.DataFrame) -> pl.Series:
    """Gather the cells of each row into one list."""
    if cells.width == 1 and cells.dtypes[0].is_nested():
        return cells.to_series()
    if odd := [column.name for column in cells if not _can_be_items(column.dtype)]:
        raise InputError(Message("baskets.nested", column=odd[0]))
    return cells.select(pl.concat_list(pl.all())).to_series()


def _can_be_items(dtype: pl.DataType) -> bool:
    return has_text_form(dtype.inner if isinstance(dtype, pl.List) else dtype)


def is_numbered_header(row: Row) -> bool:
    """Whether a row reads `Item 1, Item 2`, perhaps after one other name, or just `Items`."""
    names = [cell.strip() for cell in row if cell and cell.strip()]
    if len(names) == 1:
        return _CAPTION.fullmatch(names[0]) is not None
    numbered = [_NUMBERED.fullmatch(name) for name in names]
    return len(names) > 1 and all(numbered[1:]) and (len(names) > 2 or all(numbered))


def from_file_lines(
    lines: pl.Series,
    header_row: int | str | None,
    keep_case: bool,
    item_separator: str | None = None,
    keep_receipts: bool = False,
) -> CodedBaskets:
    """Code a file's lines of fields as baskets, without header, receipt numbers or empty lines."""
    if lines.dtype != pl.List(pl.String):
        return from_list_column(lines)
    notes = []
    header_line = None
    start = header_row if isinstance(header_row, int) else 0
    head = ["".join(filter(None, row or [])).strip() for row in lines.head(50).to_list()]
    first = next((at for at, text in enumerate(head) if text), 0)
    if header_row is None and len(lines) and _is_header(lines[first:]):
        start = first + 1
        header_line = start
        notes.append(Message("baskets.header", line=start))
        if (
            len(header := lines[first].drop_nulls()) > 1
            and not _NUMBERED.fullmatch(header[0].strip())
            and header[0] != "0"
        ):
            lines = lines.list.slice(1)
            notes.append(Message("baskets.first_column", column=header[0]))
    lines = lines[start:]
    has_receipts = receipts.lead_the_lines(lines)
    if has_receipts:
        key = "baskets.receipts_kept" if keep_receipts else "baskets.receipts"
        notes.append(Message(key, first=lines.list.first().drop_nulls()[0]))
        lines = lines if keep_receipts else lines.list.slice(1)
    lines, separator = unpacked(lines, item_separator)
    notes += packed.split_notes(separator)
    coded = in_one_spelling(code_lists(lines), keep_case)
    filled = np.flatnonzero(np.diff(coded.bounds))
    if empty := len(coded) - len(filled):
        notes.append(Message("reading.empty_rows", rows=Count(empty)))
    bounds = np.concatenate([[0], coded.bounds[filled + 1]])
    return replace(
        coded,
        bounds=bounds,
        notes=notes + coded.notes,
        header_line=header_line,
        has_receipts=has_receipts and not keep_receipts,
        item_separator=separator,
    )


def unpacked(lines: pl.Series, item_separator: str | None) -> tuple[pl.Series, str | None]:
    """Split the fields that hold whole baskets, and give what they were split at.

    Unless a separator is named, only lines of a single field are suspected.
    """
    if (lines.list.len() > 1).any():
        if item_separator in (None, packed.NEVER):
            return lines, None
        assert item_separator is not None
        cells = lines.list.join(packed.spelled_out(item_separator))
    else:
        cells = lines.list.first()
    separator = packed.separator_of(cells, item_separator)
    return (packed.split(cells, separator) if separator else lines), separator


def _is_header(lines: pl.Series) -> bool:
    """Whether the first line names the columns.

    Products may be called item1 and item2, but then they are bought again.
    """
    row = lines[0].drop_nulls().str.strip_chars()
    rest = lines[1:5000].explode().str.strip_chars()
    is_index = len(row) > 1 and row.to_list() == [str(position) for position in range(len(row))]
    if is_index and not rest.str.contains(r"^\d+$").any():
        return True
    names = row.filter(row != "").to_list()
    is_captioned = len(names) == 2 and _CAPTION.fullmatch(names[1])
    if is_captioned and speaks_only_of(names[0], Topic.ORDER, Topic.CODE):
        return not rest.is_in(names).any()
    return (
        is_numbered_header(row.to_list()) and not rest.is_in(row.filter(row != "").implode()).any()
    )


def in_one_spelling(
    baskets: CodedBaskets, keep_case: bool, uses: Ints | None = None
) -> CodedBaskets:
    """Merge an item's spellings in a file, and drop blanks and words such as NaN.

    `uses` is how often each spelling occurs, if not as often as in these baskets.
    """
    typed = baskets.vocabulary.names
    if typed.dtype != pl.String:
        return baskets
    uses = np.bincount(baskets.items, minlength=len(typed)) if uses is None else uses
    names, merged = unify(typed, keep_case, uses)
    notes = [Message("baskets.merged", names=merged)] if merged else []
    if (placeholders := names.is_in(_NOT_ITEMS).fill_null(False)).any():
        dropped = names.filter(placeholders).unique().sort().to_list()
        notes.append(Message("baskets.placeholders", names=dropped))
        names = names.set(placeholders, None)
    baskets = renamed(baskets, names)
    return replace(
        baskets,
        vocabulary=replace(baskets.vocabulary, loose=not keep_case),
        notes=baskets.notes + notes,
    )
