"""Tables in xlsx, xls and ods workbooks."""

import io
import zipfile
from dataclasses import replace

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.limits import Limits, passed
from bateia.tables.files import FilePath, unreadable
from bateia.tables.finding import find_table
from bateia.tables.grid import BEGINNING_ROWS, Grid, Table
from bateia.tables.options import Reading
from bateia.text import Message

_LARGEST_EXACT = 2**53


class Sheet:
    """The sheet that was asked for, or else the one with the most filled cells."""

    def __init__(
        self, path: FilePath, content: bytes, wanted: str | int | None, limits: Limits
    ) -> None:
        import fastexcel

        try:
            if content.startswith(b"PK"):
                parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
                if sum(part.file_size for part in parts) > limits.file_bytes:
                    raise passed(limits, "file_bytes")
            self._book = fastexcel.read_excel(content)
            names = self._book.sheet_names
            tried = names if wanted is None else [_sheet_name(wanted, names)]
            sheets = ((name, self._text(name, limits)) for name in tried)
            self.name, cells = max(
                sheets, key=lambda sheet: sum(column.count() for column in sheet[1])
            )
        except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
            raise unreadable(path, error) from None
        self.grid = Grid(cells, np.arange(1, len(cells) + 1))
        others = [name for name in tried if name != self.name]
        self.notes = [Message("reading.sheets", sheet=self.name, others=others)] if others else []

    def table(self, reading: Reading) -> Table:
        """Columns that hold only numbers or dates keep their type, and so all their digits."""
        table, positions = find_table(self.grid, reading.header_row)
        assert table.lines is not None
        first, last = int(table.lines[0]), int(table.lines[-1])
        typed = self._book.load_sheet(
            self.name,
            header_row=None,
            skip_rows=first - 1,
            n_rows=last - first + 1,
            schema_sample_rows=None,
        ).to_polars()
        columns = [
            _better_of(text, typed[:, position].gather(table.lines - first))
            for text, position in zip(table.cells, positions, strict=True)
        ]
        facts = [self.fact(), *table.facts]
        return replace(
            table,
            cells=pl.DataFrame(columns),
            origin="workbook",
            facts=facts,
            notes=self.notes + table.notes,
        )

    def beginning(self, reading: Reading) -> Table:
        """The table in the first few rows."""
        return find_table(self.grid[:BEGINNING_ROWS], reading.header_row)[0]

    def fact(self) -> Message:
        return Message("fact.sheet", sheet=self.name)

    def _text(self, name: str, limits: Limits) -> pl.DataFrame:
        sheet = self._book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        if sheet.width * sheet.height > limits.cells:
            raise passed(limits, "cells", rows=sheet.height, columns=sheet.width)
        return sheet.to_polars()


def _sheet_name(wanted: str | int, names: list[str]) -> str:
    """By name in any letter case, or by position from 1."""
    known = {str(position): name for position, name in enumerate(names, start=1)}
    known |= {name.lower(): name for name in names}
    if str(wanted).lower() not in known:
        raise InputError(Message("reading.no_sheet", sheet=str(wanted), sheets=names))
    return known[str(wanted).lower()]


def _better_of(text: pl.Series, typed: pl.Series) -> pl.Series:
    if typed.dtype in (pl.String, pl.Null) or typed.null_count() > text.null_count():
        return text
    if typed.dtype.is_float() and ((typed % 1 == 0) & (typed.abs() <= _LARGEST_EXACT)).all():
        typed = typed.cast(pl.Int64)
    return typed.rename(text.name)
