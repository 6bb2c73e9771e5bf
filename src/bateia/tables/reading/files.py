"""A path to its bytes, and bytes to text."""

import codecs
import gzip
import io
import logging
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal, TypeGuard

import polars as pl

from bateia.errors import InputError
from bateia.runtime.limits import Limits, limit_error
from bateia.tables.reading.failures import NoRowsError, PathError
from bateia.tables.reading.folders import is_many, missing, refuse_versioned
from bateia.text import Message

FilePath = str | os.PathLike[str]
File = FilePath | IO[Any]

GZIP_START = b"\x1f\x8b"
SPSS_START = b"$FL2", b"$FL3"
_STATA_START = re.compile(rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\x00")
_ENCODINGS = ["utf-8", "cp1252"]
_BOMS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE
_CHUNK_BYTES = 1 << 24

# Its warning on bytes that are no text would be printed before our own error.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def is_path(data: Any) -> TypeGuard[FilePath]:
    """Whether the data is a path, as text or as an object."""
    return isinstance(data, str | os.PathLike)


def is_file(data: Any) -> TypeGuard[File]:
    """Whether the data is a path or an open file. Readers of tables have `read`, but no lines."""
    return is_path(data) or all(
        callable(getattr(data, name, None)) for name in ("read", "readline")
    )


def name_of(file: File) -> str:
    """What to call the file in a message."""
    return str(file if is_path(file) else getattr(file, "name", type(file).__name__))


def read_bytes(file: File, limits: Limits) -> bytes:
    """The file's content, decompressed if it is gzip."""
    try:
        content = _read_path(file, limits) if is_path(file) else _read_stream(file, limits)
        return _gunzip(content, limits) if content.startswith(GZIP_START) else content
    except InputError:
        raise
    except FileNotFoundError:
        raise missing(name_of(file)) from None
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise unreadable(name_of(file), error) from None


def _read_path(path: FilePath, limits: Limits) -> bytes:
    file = Path(path).expanduser()
    if is_many(file):
        refuse_versioned(file)
        raise PathError(Message("parts.needs_scheduler", path=str(path)))
    if file.stat().st_size > limits.file_bytes:
        raise limit_error(limits, "file_bytes")
    with file.open("rb") as stream:
        return stream.read() if file.is_file() else _read_stream(stream, limits)


def _read_stream(stream: Any, limits: Limits) -> bytes:
    """What is left of a pipe or an open file, whose size cannot be known beforehand."""
    content = io.BytesIO()
    while chunk := stream.read(_CHUNK_BYTES):
        content.write(chunk.encode() if isinstance(chunk, str) else chunk)
        if content.tell() > limits.file_bytes:
            raise limit_error(limits, "file_bytes")
    return content.getvalue()


def _gunzip(content: bytes, limits: Limits) -> bytes:
    # Deflate expands at most 1,032 times. What could pass the limit is measured before it is kept.
    if len(content) * 1032 > limits.file_bytes:
        with gzip.GzipFile(fileobj=io.BytesIO(content)) as stream:
            while stream.read(_CHUNK_BYTES):
                if stream.tell() > limits.file_bytes:
                    raise limit_error(limits, "file_bytes")
    return gzip.decompress(content)


def format_of(content: bytes) -> Literal["parquet", "labelled", "workbook", "text"]:
    """Tell a file's format from its first bytes."""
    if content.startswith(b"PAR1") and b"\0" in content[:4096]:
        return "parquet"
    if content.startswith(SPSS_START) or _STATA_START.match(content):
        return "labelled"
    return "workbook" if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) else "text"


def as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text in UTF-8, and the name of the encoding that it was in."""
    if not content:
        raise NoRowsError(Message("reading.empty"))
    if encoding is None:
        if content.isascii() and b"\0" not in content:
            return content, "ASCII"  # which spares three copies of a large file
        from bs4 import UnicodeDammit

        # It takes a byte order mark's word, or else the first of these that fits all the bytes.
        encoding = UnicodeDammit(content, user_encodings=_ENCODINGS).original_encoding or "utf-8"
    try:
        text = content.decode(encoding).removeprefix("\ufeff").encode()
    except (UnicodeError, LookupError):
        raise InputError(Message("reading.not_text", encoding=encoding)) from None
    if b"\0" in text:
        raise InputError(Message("reading.not_text", encoding=encoding))
    if text == content:
        return content, "ASCII" if content.isascii() else encoding
    return text, encoding


def encoding_notes(encoding: str, given: str | None) -> list[Message]:
    """Name an encoding other than UTF-8 that was worked out, since it may be the wrong one."""
    is_usual = codecs.lookup(encoding).name in ("ascii", "utf-8")
    return [] if given or is_usual else [Message("reading.encoding", encoding=encoding)]


def has_bom(content: bytes) -> bool:
    """Whether a text file opens with a byte order mark."""
    return content.startswith(_BOMS)


@contextmanager
def reporting_unreadable(path: FilePath) -> Iterator[None]:
    """Turn a failure of the disk, of gzip or of Polars into an error that names the file."""
    of_polars = pl.exceptions.PolarsError, pl.exceptions.PanicException
    try:
        yield
    except (OSError, EOFError, UnicodeError, zlib.error, *of_polars) as error:
        raise unreadable(path, error) from None


def unreadable(path: FilePath, error: BaseException) -> InputError:
    """Make the error for a file that could not be read, with the first line of the cause."""
    cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
    return PathError(Message("reading.unreadable", path=str(path), cause=cause))
