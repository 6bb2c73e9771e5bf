"""Tables in xlsx, xls and ods workbooks."""

import io
import zipfile
import zlib
from dataclasses import replace
from typing import Literal
from xml.etree.ElementTree import ParseError

import numpy as np
import polars as pl

from bateia.errors import BateiaError, InputError
from bateia.runtime.arrays import Ints
from bateia.runtime.limits import Limits, limit_error
from bateia.tables.grid import BEGINNING_ROWS, Grid, Table, require_cells
from bateia.tables.inference.numbers import whole_if_exact
from bateia.tables.options import Reading
from bateia.tables.reading.files import FilePath, unreadable
from bateia.tables.reading.locate_table import find_table
from bateia.tables.reading.other_formats import refuse_other_zip
from bateia.tables.reading.sheet_outlines import (
    SheetOutline,
    ods_outlines,
    sheet_parts,
    xlsx_outline,
)
from bateia.tables.spelling import spelled
from bateia.text import Message

# Loading takes about 50 bytes for each cell of a sheet's rectangle, filled or not. Past this many
# cells (600 MB), with under 1 in 50 of them filled, the cause is taken to be a stray cell. Both
# figures are judgements.
_AFFORDABLE_CELLS = 12_000_000
_CELLS_FOR_EACH_FILLED = 50
_FLAGS = ("true", "false")
_DAMAGED = zipfile.BadZipFile, zlib.error, ParseError, KeyError, ValueError


class Sheet:
    """The sheet that was asked for, or else the visible one with the most filled cells."""

    def __init__(
        self, path: FilePath, content: bytes, wanted: str | int | None, limits: Limits
    ) -> None:
        import fastexcel

        self._limits = limits
        try:
            self._archive = _opened_archive(path, content, limits)
            self._parts = sheet_parts(self._archive) if self._archive else {}
            self._book = fastexcel.read_excel(content)
            names = self._book.sheet_names
            tried = names if wanted is None else [_sheet_name(wanted, names)]
            hidden = [name for name in tried if self._is_hidden(name)]
            sheets = (
                (name, self._text(name)) for name in tried if name not in hidden or hidden == tried
            )
            self.name, cells = max(
                sheets, key=lambda sheet: sum(column.count() for column in sheet[1])
            )
        except BateiaError:
            raise
        except (fastexcel.FastExcelError, *_DAMAGED) as error:
            raise unreadable(path, error) from None
        self.grid = Grid(cells, np.arange(1, len(cells) + 1))
        self.notes = []
        if others := [name for name in tried if name != self.name and name not in hidden]:
            self.notes.append(Message("reading.sheets", sheet=self.name, others=others))
        if hidden := [name for name in hidden if name != self.name]:
            self.notes.append(Message("reading.hidden_sheets", sheets=hidden))

    def table(self, reading: Reading) -> Table:
        """The table, in which a cell that holds a number keeps all its digits."""
        table, positions = find_table(self.grid, reading)
        assert table.lines is not None
        typed = self._cells(table.lines, None)
        columns = [
            _better_of(text, typed[:, position])
            for text, position in zip(table.cells, positions, strict=True)
        ]
        mixed = [at for at, column in enumerate(columns) if column.dtype == pl.String]
        stored = self._numbers(table.lines) if mixed else pl.DataFrame()
        numbers = {}
        for at in mixed:
            text, found = columns[at], stored[:, positions[at]]
            if (found := found.set(text.is_in(_FLAGS).fill_null(False), None)).count():
                numbers[text.name] = found
                columns[at] = spelled(found).fill_null(text).alias(text.name)
        return replace(
            table,
            cells=pl.DataFrame(columns),
            origin="workbook",
            facts=[self.fact(), *table.facts],
            notes=self.notes + table.notes,
            numbers=numbers,
        )

    def beginning(self, reading: Reading) -> Table:
        """The table in the first few rows."""
        return find_table(self.grid[:BEGINNING_ROWS], reading)[0]

    def fact(self) -> Message:
        """Say which sheet was read."""
        return Message("fact.sheet", sheet=self.name)

    def _is_hidden(self, name: str) -> bool:
        if name in self._parts:
            return self._parts[name].is_hidden
        return self._book.load_sheet(name, n_rows=0).visible != "visible"

    def _text(self, name: str) -> pl.DataFrame:
        """Every cell of a sheet as text, in which numbers are rounded."""
        if self._archive and name in self._parts:
            with self._archive.open(self._parts[name].path) as part:
                _require_room(name, xlsx_outline(part), self._limits)
        sheet = self._book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        require_cells(sheet.height, sheet.width, self._limits)
        return sheet.to_polars()

    def _cells(self, lines: Ints, dtype: Literal["float", "boolean"] | None) -> pl.DataFrame:
        """The rows on these lines as one type or, with None, as the type of each column."""
        first, last = int(lines[0]), int(lines[-1])
        sheet = self._book.load_sheet(
            self.name,
            header_row=None,
            skip_rows=first - 1,
            n_rows=last - first + 1,
            schema_sample_rows=None,
            dtypes=dtype,
        )
        return sheet.to_polars()[lines - first]

    def _numbers(self, lines: Ints) -> pl.DataFrame:
        """The cells on these lines that hold a number or a flag, and null elsewhere."""
        # Asked for floats, the reader also parses text. Asked for flags, it does not.
        pairs = zip(self._cells(lines, "float"), self._cells(lines, "boolean"), strict=True)
        return pl.DataFrame([floats.set(flags.is_null(), None) for floats, flags in pairs])


def _opened_archive(path: FilePath, content: bytes, limits: Limits) -> zipfile.ZipFile | None:
    """Open and check the zip that an xlsx or ods workbook is. An xls one gives None."""
    if not content.startswith(b"PK"):
        return None
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(part.file_size for part in archive.infolist()) > limits.file_bytes:
        raise limit_error(limits, "file_bytes")
    refuse_other_zip(str(path), archive)
    if "content.xml" in archive.namelist():
        # The reader loads every sheet of an ods workbook as it opens it.
        for name, outline in ods_outlines(archive.open("content.xml")):
            _require_room(name, outline, limits)
    return archive


def _require_room(name: str, outline: SheetOutline, limits: Limits) -> None:
    cells = outline.height * outline.width
    if cells > max(_AFFORDABLE_CELLS, _CELLS_FOR_EACH_FILLED * outline.filled):
        from xlsxwriter.utility import xl_col_to_name

        column = xl_col_to_name(outline.width - 1)
        raise InputError(
            Message("reading.stray_cell", sheet=name, row=outline.height, column=column)
        )
    require_cells(outline.height, outline.width, limits)


def _sheet_name(wanted: str | int, names: list[str]) -> str:
    """By name in any letter case, or by position from 1."""
    known = {str(position): name for position, name in enumerate(names, start=1)}
    known |= {name.lower(): name for name in names}
    if str(wanted).lower() not in known:
        raise InputError(Message("reading.no_sheet", sheet=str(wanted), sheets=names))
    return known[str(wanted).lower()]


def _better_of(text: pl.Series, typed: pl.Series) -> pl.Series:
    """The column with its own type, unless that loses cells."""
    if typed.dtype in (pl.String, pl.Null) or typed.null_count() > text.null_count():
        return text
    return (whole_if_exact(typed) if typed.dtype.is_float() else typed).rename(text.name)
