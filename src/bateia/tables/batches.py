"""A file of any size as a series of tables, in memory that does not grow with it."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.limits import Limits
from bateia.tables import files
from bateia.tables.delimited import Delimited
from bateia.tables.finding import find_table
from bateia.tables.grid import Grid, Table
from bateia.tables.options import Reading
from bateia.tables.sources import open_table
from bateia.text import Message

_BATCH_BYTES = 1 << 23
_BATCH_CELLS = 1_000_000


def batches(path: Path, reading: Reading, limits: Limits) -> Iterator[Table]:
    """A workbook, which cannot be long, comes whole. So does a pipe, which cannot be read twice."""
    path = path.expanduser()
    if not path.is_file():
        yield open_table(path, reading, limits)
        return
    try:
        with path.open("rb") as file:
            is_gzip = file.peek(2).startswith(b"\x1f\x8b")
            stream = gzip.GzipFile(fileobj=file) if is_gzip else file
            start = stream.read(_BATCH_BYTES)
            stream.seek(0)
            if (kind := files.format_of(start)) == "parquet" and not is_gzip:
                yield from _parquet(path)
            elif kind != "text" or len(start) < _BATCH_BYTES:
                yield open_table(path, reading, limits)
            else:
                is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
                encoding = reading.encoding or ("utf-16" if is_wide else None)
                # Latin-1 passes bytes through, so that each chunk's own encoding can be told.
                with io.TextIOWrapper(stream, encoding or "latin-1", newline="") as text:
                    yield from _text(_chunks(text, bool(encoding)), reading, limits)
    except (OSError, EOFError, UnicodeError, zlib.error, pl.exceptions.PolarsError) as error:
        raise files.unreadable(path, error) from None


def _parquet(path: Path) -> Iterator[Table]:
    scan = pl.scan_parquet(path, glob=False)
    rows, size = scan.select(pl.len()).collect().item(), _BATCH_CELLS // len(scan.collect_schema())
    if not rows:
        raise InputError(Message("reading.no_rows"))
    for first in range(0, rows, size):
        cells = scan.slice(first, size).collect()
        yield Table(cells, "file", positions=first + np.arange(len(cells)))


def _chunks(text: io.TextIOBase, is_decoded: bool) -> Iterator[bytes]:
    """UTF-8 text in whole records: a line end inside quotes ends none."""
    while chunk := text.read(_BATCH_BYTES):
        lines = [chunk + text.readline(_BATCH_BYTES)]
        size, quotes = 0, lines[0].count('"')
        # A lone quote, as in 15", may never be matched. No quoted field is this long.
        while quotes % 2 and size < _BATCH_BYTES and (line := text.readline(_BATCH_BYTES)):
            lines.append(line)
            size, quotes = size + len(line), quotes + line.count('"')
        content = "".join(lines).encode("utf-8" if is_decoded else "latin-1")
        yield files.as_utf8(content, "utf-8" if is_decoded else None)[0]


def _text(chunks: Iterator[bytes], reading: Reading, limits: Limits) -> Iterator[Table]:
    """The first chunk shows the separator and the header; only the last can end in notes."""
    first = Delimited(next(chunks), reading.separator)
    separator = first.table_separator()
    grid, header_row, header = first.grid(separator, limits), reading.header_row, None
    for chunk in chain(chunks, [None]):
        # A short last chunk may be all notes, and is judged with the rows before it.
        following = None if chunk is None else Delimited(chunk, separator).grid(separator, limits)
        if following is not None:
            following = replace(following, lines=following.lines + grid.lines[-1])
            if len(chunk or b"") < _BATCH_BYTES // 2:
                grid = _stacked(grid, following)
                continue
        table, _ = find_table(_stacked(header, grid), header_row, has_end=following is None)
        yield replace(table, separator=separator)
        if header is None and header_row != "none":
            header_row = table.facts[0].arguments.get("line", "none")
            header = grid.without((grid.lines != header_row).nonzero()[0])
        grid = following or grid


def _stacked(upper: Grid | None, lower: Grid) -> Grid:
    if upper is None:
        return lower
    lines = np.concatenate([upper.lines, lower.lines])
    return Grid(pl.concat([upper.cells, lower.cells], how="diagonal"), lines)
