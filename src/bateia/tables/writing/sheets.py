"""Several tables as one workbook that is ready to read: widths, number formats, fixed headers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, cast

import polars as pl

from bateia.tables.writing import formats
from bateia.tables.writing.destinations import replacing
from bateia.tables.writing.flat_cells import for_excel

# Display limits, in characters. Text that is longer than the widest column wraps.
_NARROWEST, _WIDEST = 11, 80
_HEADER = {"bold": True, "bg_color": "#F3F4F6", "bottom": 1, "text_wrap": True, "valign": "top"}


@dataclass(frozen=True)
class TableSheet:
    """A table under its sheet's name, with Excel's number format for some of its columns."""

    name: str
    table: pl.DataFrame
    number_formats: Mapping[str, str] = field(default_factory=dict)


def write_sheets(sheets: Sequence[TableSheet], out: Path) -> None:
    """Write the workbook. A table with more rows than a sheet holds goes on in further ones."""
    with replacing(out) as draft, formats.workbook_at(draft) as book:
        for sheet in sheets:
            for part in _within_limit(sheet):
                _fill(book, part)


def _within_limit(sheet: TableSheet) -> Iterator[TableSheet]:
    most = formats.EXCEL_ROWS
    yield replace(sheet, table=sheet.table.head(most))
    for number, start in enumerate(range(most, len(sheet.table), most), 2):
        yield replace(sheet, name=f"{sheet.name} {number}", table=sheet.table.slice(start, most))


def _fill(book: Any, sheet: TableSheet) -> None:
    page, names = book.add_worksheet(sheet.name), sheet.table.columns
    cells = pl.DataFrame({column.name: for_excel(column) for column in sheet.table})
    styles = []
    for at, column in enumerate(cells):
        longest = _longest(column)
        page.set_column(
            at, at, min(max(longest + 3, _NARROWEST, len(column.name) / 2 + 5), _WIDEST)
        )
        look = {"num_format": sheet.number_formats.get(column.name, "General"), "valign": "top"}
        styles.append(book.add_format(look | {"text_wrap": longest > _WIDEST}))
        formats.write_cell(page, 0, at, column.name, book.add_format(_HEADER))
    page.freeze_panes(1, 0)
    page.autofilter(0, 0, len(cells), len(names) - 1)
    for row, values in enumerate(cells.iter_rows(), 1):
        for at, value in enumerate(values):
            if value is not None:
                formats.write_cell(page, row, at, value, styles[at])


def _longest(column: pl.Series) -> int:
    """The characters of the widest cell, with room for a number's marks and decimals."""
    if column.dtype.is_numeric():
        return len(f"{cast(float, column.abs().max() or 0):,.2f}")
    return cast(int, column.cast(pl.String).str.len_chars().max() or 0)
