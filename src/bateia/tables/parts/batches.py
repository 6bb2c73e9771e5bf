"""Files of any size as a series of tables, in memory that does not grow with them."""

import codecs
import gzip
import io
from collections.abc import Iterator
from pathlib import Path

from bateia.runtime.limits import Limits
from bateia.tables.grid import Table
from bateia.tables.options import Reading
from bateia.tables.parts import chunks
from bateia.tables.parts.chunks import Opening, placed_chunks
from bateia.tables.parts.file_parts import parts_of
from bateia.tables.reading import files
from bateia.tables.reading.delimited import Delimited
from bateia.tables.reading.sources import open_table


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
            is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            encoding = reading.encoding or ("utf-16" if is_wide else None)
            # Latin-1 passes bytes through, so that each chunk's own encoding can be told.
            with io.TextIOWrapper(stream, encoding or "latin-1", newline="") as text:
                yield from _text(text, bool(encoding), reading, limits)


def _text(
    text: io.TextIOBase, is_decoded: bool, reading: Reading, limits: Limits
) -> Iterator[Table]:
    opening = None
    for chunk, place in placed_chunks(text):
        content = chunk.encode() if is_decoded else chunk.encode("latin-1")
        content, _ = files.as_utf8(content, "utf-8" if is_decoded else None)
        opening = opening or Opening.of(Delimited(content, reading.separator), reading, limits)
        yield opening.table(content, place, reading, limits)
