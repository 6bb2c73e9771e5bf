"""Result tables to CSV, Parquet or xlsx: whole or not at all, and with text kept as text."""

import io
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from bateia.errors import InputError
from bateia.tables import spelling
from bateia.tables.writing.csv_style import CsvStyle
from bateia.tables.writing.destinations import replacing
from bateia.tables.writing.flat_cells import for_csv, for_excel
from bateia.text import Message

Batches = Iterable[pl.DataFrame]

EXCEL_ROWS = 1_048_575
_EXCEL_CHARACTERS = 32_767
_EXCEL_FORMATS: dict[Any, str] = {
    pl.Date: "yyyy-mm-dd",
    pl.Time: "hh:mm:ss",
    pl.Datetime: "yyyy-mm-dd hh:mm:ss",
}


def check_format(out: Path) -> None:
    """Refuse a name whose extension is of no format that Bateia writes."""
    if out.suffix.lower() not in _WRITERS:
        raise InputError(Message("writing.format", path=str(out)))


def write_batches(batches: Batches, out: Path, style: CsvStyle | None = None) -> list[Message]:
    """Write one table from its parts, of which there is at least one, and give the notes."""
    with replacing(out) as draft:
        if style and out.suffix.lower() == ".csv":
            return _write_csv(batches, draft, style)
        return _WRITERS[out.suffix.lower()](batches, draft)


def _write_parquet(batches: Batches, draft: Path) -> list[Message]:
    # A column can be numbers in one batch and text in the next, so the types are settled last.
    parts = []
    for number, batch in enumerate(batches):
        batch.write_parquet(part := draft.with_name(str(number)))
        parts.append(pl.scan_parquet(part, glob=False))
    pl.concat(parts, how="diagonal_relaxed", parallel=False).sink_parquet(draft)
    return []


def _write_csv(batches: Batches, draft: Path, style: CsvStyle | None = None) -> list[Message]:
    style, changed = style or CsvStyle(), 0
    with draft.open("wb") as file:
        for number, batch in enumerate(batches):
            if not number:
                file.write(style.opening)
                changed += _write_lines([pl.Series([name]) for name in batch.columns], file, style)
            changed += _write_lines([for_csv(column) for column in batch], file, style)
    return [Message("writing.formulas", cells=changed)] if changed else []


def _write_lines(columns: list[pl.Series], file: io.BufferedWriter, style: CsvStyle) -> int:
    """Append the rows, and give the number of cells that needed an apostrophe."""
    safe, counts = zip(*map(_defused, columns), strict=True)
    write = partial(
        _side_by_side(map(style.marked, safe)).write_csv,
        include_header=False,
        separator=style.separator,
        # Spaces in a row are read as one separator.
        null_value='""' if style.separator == " " else "",
    )
    if style.encoding == "utf-8":
        write(file)
    else:
        file.write(style.encoded(write()))
    return sum(counts)


def _side_by_side(columns: Iterable[pl.Series]) -> pl.DataFrame:
    return pl.DataFrame({str(position): column for position, column in enumerate(columns)})


def _defused(cells: pl.Series) -> tuple[pl.Series, int]:
    if cells.dtype != pl.String or not len(formulas := _formulas(cells)):
        return cells, 0
    return cells.clone().scatter(formulas, "'" + cells.gather(formulas)), len(formulas)


def _formulas(cells: pl.Series) -> pl.Series:
    """Rows that a spreadsheet would run. A number with a sign is not one, nor is a lone dash."""
    rows = cells.str.contains(r"^\s*[-+=@]").arg_true()
    text = cells.gather(rows).str.strip_chars()
    return rows.filter(~(text.str.contains(spelling.NUMBER) | (text == "-")))


class _AllDigits(float):
    """A number that XlsxWriter writes whole. It asks for 16 digits, and some floats need 17."""

    def __format__(self, _: str) -> str:
        return repr(self).removesuffix(".0").upper()


def _write_workbook(batches: Batches, draft: Path) -> list[Message]:
    parts: list[pl.DataFrame] = []
    for batch in batches:
        parts.append(batch)
        if sum(map(len, parts)) > EXCEL_ROWS:
            raise _too_large_for_excel()
    with workbook_at(draft) as book:
        _fill_sheet(book, parts)
    return []


@contextmanager
def workbook_at(draft: Path) -> Iterator[Any]:
    """Give an empty workbook, to be filled row by row, and write it on the way out."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    # Zipped in memory: after a failed write to a file, the archive would fail again when freed.
    content = io.BytesIO()
    book = Workbook(content, {"constant_memory": True, "tmpdir": draft.parent, "use_zip64": True})
    yield book
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0].with_traceback(None) from None
    draft.write_bytes(content.getvalue())


def _fill_sheet(book: Any, parts: list[pl.DataFrame]) -> None:
    """Write the parts one under another. Each keeps its own types, as a sheet allows."""
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    styles = {kind: book.add_format({"num_format": code}) for kind, code in _EXCEL_FORMATS.items()}
    names = list(dict.fromkeys(name for part in parts for name in part.columns))
    for position, name in enumerate(names):
        write_cell(sheet, 0, position, name, None)
    first_row = 1
    for part in parts:
        flat = _side_by_side(map(for_excel, part))
        positions = [names.index(name) for name in part.columns]
        column_styles = [styles.get(dtype.base_type()) for dtype in flat.dtypes]
        for row, cells in enumerate(flat.iter_rows(), first_row):
            for position, cell, style in zip(positions, cells, column_styles, strict=True):
                if cell is not None:
                    write_cell(sheet, row, position, cell, style)
        first_row += len(part)


def write_cell(sheet: Any, row: int, position: int, cell: Any, style: Any) -> None:
    """Write one cell. Text is never taken for a formula, a link or a number."""
    if isinstance(cell, float) and math.isfinite(cell):
        failure = sheet.write_number(row, position, _AllDigits(cell), style)
    elif isinstance(cell, str | float):
        failure = sheet.write_string(row, position, str(cell), style)
    else:
        failure = sheet.write(row, position, cell, style)
    if failure:
        raise _too_large_for_excel()


def _too_large_for_excel() -> InputError:
    return InputError(
        Message("writing.too_large_for_excel", rows=EXCEL_ROWS, characters=_EXCEL_CHARACTERS)
    )


_WRITERS: dict[str, Callable[[Batches, Path], list[Message]]] = {
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}
