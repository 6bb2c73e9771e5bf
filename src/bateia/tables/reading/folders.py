"""The files that a folder or a glob stands for."""

import glob
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bateia.errors import BateiaError, InputError
from bateia.tables.reading.failures import NoRowsError, PathError
from bateia.text import Message

_SUFFIXES = {".parquet", ".parq", ".pq", ".csv", ".tsv", ".txt", ".dat"}
# As a Path, s3://bucket has one slash. A Windows drive has one letter.
_URL = re.compile(r"(?i)([a-z][a-z0-9+.-]+):[/\\]")
_VERSIONED = {
    "_delta_log": "Delta Lake",
    ".hoodie": "Apache Hudi",
    "metadata/*.metadata.json": "Apache Iceberg",
}


def is_many(path: Path) -> bool:
    """Whether the path is a folder or a glob."""
    is_glob = glob.has_magic(str(path)) and not url_scheme(path)
    return path.is_dir() or (not path.exists() and is_glob)


def url_scheme(path: object) -> str | None:
    """Give the s3 of s3://bucket, or None if the path is no URL."""
    return url[1] if (url := _URL.match(str(path))) else None


def missing(path: str) -> InputError:
    """Make the error for a path at which there is no data."""
    if scheme := url_scheme(path):
        return InputError(Message("reading.url", scheme=scheme))
    return PathError(Message("reading.no_file", path=path))


def refuse_versioned(path: Path, files: Iterable[Path] = ()) -> None:
    """Refuse a folder, or files, of a table that keeps its superseded rows beside the current."""
    for folder in {path.absolute(), *(above for file in files for above in file.parents)}:
        for marker, name in _VERSIONED.items():
            if any(folder.glob(marker)):
                raise PathError(Message("parts.versioned", path=str(folder), format=name))


def files_in(path: Path) -> tuple[list[Path], list[Message]]:
    """List the data files of a file, a folder or a glob, and give notes on the rest.

    They are in order of name, with part-2 before part-10. Hidden files and folders, and those
    such as _SUCCESS and _temporary, are not data.
    """
    path = path.expanduser()
    if not (path.is_file() or is_many(path)):
        raise missing(str(path))
    path, notes = path.absolute(), []
    if path.is_file():
        return [path], []
    found, others = list[Path](), list[Path]()
    for match in [path] if path.is_dir() else map(Path, glob.glob(str(path), recursive=True)):
        for file in [match, *match.rglob("*")]:
            # A folder that the user named in full is wanted, whatever it is called.
            unnamed = set(file.parts) - set(path.parts)
            if file.is_file() and not any(name.startswith((".", "_")) for name in unnamed):
                is_data = file == match or _SUFFIXES.intersection(map(str.lower, file.suffixes))
                (found if is_data else others).append(file)
    refuse_versioned(path, found)
    if not found:
        raise PathError(Message("parts.no_files", path=str(path)))
    if others:
        notes.append(Message("parts.other_files", names=sorted({file.name for file in others})))
    keys = {key for file in found for key in re.findall(r"([^/\\=]+)=", str(file.parent))}
    if keys:
        notes.append(Message("parts.folder_keys", names=sorted(keys)))
    return sorted(set(found), key=_natural_order), notes


@contextmanager
def one_of_many(path: Path) -> Iterator[None]:
    """Name the file in any error raised inside, and pass over a file without rows."""
    try:
        yield
    except NoRowsError:
        pass
    except PathError:
        raise
    except BateiaError as error:
        raise type(error)(Message("parts.in_file", path=str(path), cause=error.args[0])) from None


def _natural_order(path: Path) -> tuple[list[str | int], Path]:
    pieces = re.split(r"([0-9]+)", str(path))
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)], path
