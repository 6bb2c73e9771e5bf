"""A file as parts that are small enough to hold, and can be read in any order, anywhere."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from bateia.runtime.blocks import spans
from bateia.runtime.limits import Limits
from bateia.tables.grid import Table
from bateia.tables.options import Reading
from bateia.tables.parts import chunks
from bateia.tables.parts.chunks import Opening, Place, placed_chunks, whole_records
from bateia.tables.reading import files
from bateia.tables.reading.failures import NoRowsError
from bateia.tables.reading.other_formats import refuse_other_format
from bateia.tables.reading.parquet import stored_index
from bateia.tables.reading.sources import Source, TextFile, open_file, table_of
from bateia.text import Message

# Judgements: a part is about 12 MB of numbers, and text and lists count as several cells each.
_PART_CELLS = 1_500_000
_CELLS_IN_TEXT, _CELLS_IN_A_LIST = 4, 16
_BEGINNING_BYTES = 1 << 18


@dataclass(frozen=True)
class Part:
    """Stands for a whole file, which is read only when asked."""

    path: Path
    reading: Reading
    limits: Limits

    def source(self) -> Source:
        """Read the part's content, before any table is looked for in it."""
        return open_file(self.path, self.reading, self.limits)

    def table(self) -> Table:
        """Read the part as a table."""
        return table_of(self.source(), self.reading, self.limits)


@dataclass(frozen=True)
class ParquetRows(Part):
    """Stands for `count` rows of a Parquet file, from row `first`."""

    first: int
    count: int

    def source(self) -> Source:
        with files.reporting_unreadable(self.path):
            cells = pl.scan_parquet(self.path, glob=False).slice(self.first, self.count).collect()
            index = stored_index(self.path)
        return Table(cells, "parquet", positions=self.first + np.arange(len(cells)), index=index)


@dataclass(frozen=True)
class TextRange(Part):
    """Stands for `count` bytes of whole records in a text file, from byte `first`."""

    first: int
    count: int
    place: Place

    def source(self) -> TextFile:
        with files.reporting_unreadable(self.path), self.path.open("rb") as file:
            file.seek(self.first)
            return self._text(file.read(self.count))

    def beginning(self) -> TextFile:
        """Read the start of the file, which has the header."""
        with files.reporting_unreadable(self.path), _as_bytes(self.path) as text:
            return self._text(whole_records(text, _BEGINNING_BYTES).encode("latin-1"))

    def table(self) -> Table:
        opening = Opening.of(self.beginning().content, self.reading, self.limits)
        source = self.source()
        table = opening.table(source.content.text, self.place, self.reading, self.limits)
        return table_of(source.as_source_of(table), self.reading, self.limits)

    def _text(self, content: bytes) -> TextFile:
        return TextFile.of(str(self.path), content, self.reading, self.limits)


def parts_of(path: Path, reading: Reading, limits: Limits) -> list[Part]:
    """Cut a file into parts.

    Gzip, UTF-16 and workbooks cannot be entered in the middle, so each is one part.
    """
    with files.reporting_unreadable(path):
        with path.open("rb") as file:
            start = file.read(4096)
        if (kind := files.format_of(start)) == "parquet":
            return [
                ParquetRows(path, reading, limits, span.start, span.stop - span.start)
                for span in _parquet_spans(path)
            ]
        is_plain = kind == "text" and b"\0" not in start and not start.startswith(files.GZIP_START)
        if not is_plain or path.stat().st_size < 2 * chunks.CHUNK_BYTES:
            return [Part(path, reading, limits)]
        refuse_other_format(str(path), start)
        parts, first = list[Part](), 0
        with _as_bytes(path) as text:
            for chunk, place in placed_chunks(text):
                parts.append(TextRange(path, reading, limits, first, len(chunk), place))
                first += len(chunk)
        return parts


def _parquet_spans(path: Path) -> list[slice]:
    scan = pl.scan_parquet(path, glob=False)
    if not (rows := scan.select(pl.len()).collect().item()):
        raise NoRowsError(Message("reading.no_rows"))
    width = sum(
        _CELLS_IN_A_LIST if dtype.is_nested() else _CELLS_IN_TEXT if dtype == pl.String else 1
        for dtype in scan.collect_schema().dtypes()
    )
    return spans(rows, max(1, _PART_CELLS // width))


def _as_bytes(path: Path) -> io.TextIOWrapper:
    """Open a file as Latin-1, in which each byte is one character."""
    return path.open(encoding="latin-1", newline="")
