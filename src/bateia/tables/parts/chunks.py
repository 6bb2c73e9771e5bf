"""Long delimited text in chunks of whole records, each of which can be read by itself."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from bateia.runtime.limits import Limits
from bateia.tables.grid import Grid, Table
from bateia.tables.options import Reading
from bateia.tables.reading.delimited import Delimited
from bateia.tables.reading.locate_table import find_table

# 8 MB, a judgement: long enough for Polars' threads, and small beside any machine's memory.
CHUNK_BYTES = 1 << 23


class Place(NamedTuple):
    """Says where a chunk stands in its file."""

    first_line: int = 1
    is_last: bool = True


def placed_chunks(text: io.TextIOBase) -> Iterator[tuple[str, Place]]:
    """Cut text into chunks of whole records, each with its place."""
    chunk, line = whole_records(text, CHUNK_BYTES), 1
    while following := whole_records(text, CHUNK_BYTES):
        # A short last chunk may be all notes, and is judged with the rows before it.
        if len(following) < CHUNK_BYTES // 2:
            chunk += following
            break
        yield chunk, Place(line, is_last=False)
        chunk, line = following, line + (chunk.count("\n") or chunk.count("\r"))
    yield chunk, Place(line)


def whole_records(text: io.TextIOBase, size: int) -> str:
    """The next `size` characters and the rest of their record. A line end in quotes ends none."""
    lines = [text.read(size) + text.readline(CHUNK_BYTES)]
    beyond, quotes = 0, lines[0].count('"')
    # A lone quote, as in 15", may never be matched. No quoted field is this long.
    while quotes % 2 and beyond < size and (line := text.readline(CHUNK_BYTES)):
        lines.append(line)
        beyond, quotes = beyond + len(line), quotes + line.count('"')
    return "".join(lines)


@dataclass(frozen=True)
class Opening:
    """What the beginning of a file settles for all its chunks."""

    separator: str
    header: Grid
    """Empty if the file has none."""

    @classmethod
    def of(cls, beginning: Delimited, reading: Reading, limits: Limits) -> "Opening":
        """Find the separator and the header in a file's beginning."""
        separator = beginning.table_separator()
        grid = beginning.grid(separator, limits)
        table, kept = find_table(grid, reading, has_end=False)
        header = grid.without(np.flatnonzero(grid.lines != (table.header_line or 0)))
        # The names may have come from several lines.
        names = (
            pl.lit(name).alias(header.cells.columns[position])
            for name, position in zip(table.cells.columns, kept, strict=True)
        )
        return cls(separator, replace(header, cells=header.cells.with_columns(names)))

    def table(self, chunk: bytes, place: Place, reading: Reading, limits: Limits) -> Table:
        """Read one chunk as a table under the file's header."""
        text = Delimited(chunk, self.separator)
        grid = text.grid(self.separator, limits)
        if place.first_line > 1:
            line = int(self.header.lines[0]) if len(self.header) else None
            reading = replace(reading, header_row=line or "none")
            lines = np.concatenate([self.header.lines, grid.lines + place.first_line - 1])
            cells = pl.concat([self.header.cells, grid.cells], how="diagonal")
            grid = Grid(cells, lines, self.header.widths)
        table, _ = find_table(grid, reading, has_end=place.is_last)
        return replace(table, separator=self.separator, notes=text.notes + table.notes)
