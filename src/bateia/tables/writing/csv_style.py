"""How a CSV file is written: in the plain way, or as the input was."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.tables.grid import Table
from bateia.tables.inference.numbers import WrittenNumbers
from bateia.text import Message

# A judgement: enough cells of a column for one to show its decimal mark.
_LOOK_FIRST = 200


@dataclass
class CsvStyle:
    """Holds the marks and the encoding. With `like_input`, they follow the tables that it sees."""

    like_input: bool = False
    given_decimal: str | None = None
    separator: str = ","
    decimal: str = "."
    encoding: str = "utf-8"
    has_bom: bool = False
    _source: Table | None = None

    def see(self, table: Table) -> None:
        """Take on the style of the input's first part, and of the first that is not ASCII."""
        if not self.like_input:
            return
        if self._source is None and table.separator:
            self.separator, self.has_bom = table.separator, table.has_bom
            self.decimal = self.given_decimal or _decimal_mark(table)
        if self._source is None or self._source.encoding == "ASCII":
            self._source = table.take(np.arange(0))
            self.encoding = "utf-8" if table.encoding in (None, "ASCII") else str(table.encoding)

    @property
    def opening(self) -> bytes:
        """The byte order mark, if the input had one. Some codecs always write it."""
        return "".encode(self.encoding) or (self.encoded("\ufeff") if self.has_bom else b"")

    def marked(self, column: pl.Series) -> pl.Series:
        """The column with this decimal mark. Text is as it was typed, and has it already."""
        if self.decimal == "." or not column.dtype.is_float():
            return column
        return column.cast(pl.String).str.replace(".", self.decimal, literal=True)

    def encoded(self, text: str) -> bytes:
        """The text's bytes, with no byte order mark, or an error that quotes what has none."""
        try:
            return text.encode(self.encoding).removeprefix("".encode(self.encoding))
        except UnicodeEncodeError as error:
            character = text[error.start]
            raise InputError(
                Message("writing.not_in_encoding", character=character, encoding=self.encoding)
            ) from None

    def notes(self, out: Path | None) -> list[Message]:
        """A note, if the input's style was asked for and could not be followed."""
        if not self.like_input:
            return []
        if out is None or out.suffix.lower() != ".csv":
            return [Message("no_effect.csv_out")]
        return [] if self._source and self._source.separator else [Message("no_effect.csv_in")]


def _decimal_mark(table: Table) -> str:
    """The mark that the cells show, or else the one that spreadsheets use with the separator."""
    shown = {
        mark
        for cells in table.cells.head(_LOOK_FIRST)
        if cells.dtype == pl.String
        for mark in WrittenNumbers(cells).evidence.shows
    }
    return shown.pop() if len(shown) == 1 else "," if table.separator == ";" else "."
