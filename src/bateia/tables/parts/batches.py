"""Files of any size as a series of tables, in memory that does not grow with them."""

import codecs
import gzip
import io
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bateia.runtime.limits import Limits
from bateia.tables.grid import Table
from bateia.tables.options import Reading
from bateia.tables.parts import chunks
from bateia.tables.parts.chunks import Opening, placed_chunks
from bateia.tables.parts.file_parts import parts_of
from bateia.tables.reading import files
from bateia.tables.reading.delimited import Delimited
from bateia.tables.reading.other_formats import refuse_other_format
from bateia.tables.reading.sources import open_table

_WIDE_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}


def batches(path: Path, reading: Reading, limits: Limits) -> Iterator[Table]:
    """Read a file as a series of tables.

    A workbook, which cannot be long, comes whole. So does a pipe, which cannot be read twice.
    """
    path = path.expanduser()
    if not path.is_file():
        yield open_table(path, reading, limits)
        return
    with files.reporting_unreadable(path), path.open("rb") as file:
        is_gzip = file.peek(2).startswith(files.GZIP_START)
        stream = gzip.GzipFile(fileobj=file) if is_gzip else file
        start = stream.read(chunks.CHUNK_BYTES)
        stream.seek(0)
        if files.format_of(start) != "text" or len(start) < chunks.CHUNK_BYTES:
            yield from (part.table() for part in parts_of(path, reading, limits))
        else:
            refuse_other_format(str(path), start)
            encoding = reading.encoding or _WIDE_ENCODINGS.get(start[:2])
            # Latin-1 passes bytes through, so that each chunk's own encoding can be told.
            with io.TextIOWrapper(stream, encoding or "latin-1", newline="") as text:
                for table in _text(text, encoding, reading, limits):
                    yield replace(table, has_bom=files.has_bom(start))


def _text(
    text: io.TextIOBase, encoding: str | None, reading: Reading, limits: Limits
) -> Iterator[Table]:
    """Read text that was decoded from this encoding or, with None, is still bytes."""
    opening = None
    for chunk, place in placed_chunks(text):
        content = chunk.encode() if encoding else chunk.encode("latin-1")
        content, found = files.as_utf8(content, "utf-8" if encoding else None)
        opening = opening or Opening.of(Delimited(content, reading.separator), reading, limits)
        table = opening.table(content, place, reading, limits)
        notes = files.encoding_notes(encoding or found, reading.encoding)
        yield replace(table, encoding=encoding or found, notes=notes + table.notes)
