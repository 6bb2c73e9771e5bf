"""The files that a folder or a glob stands for."""

import glob
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bateia.errors import BateiaError, InputError
from bateia.text import Message

_SUFFIXES = {".parquet", ".parq", ".pq", ".csv", ".tsv", ".txt", ".dat"}
_NOTHING_IN_IT = ("reading.empty", "reading.no_rows")


def is_many(path: Path) -> bool:
    return path.is_dir() or (not path.exists() and glob.has_magic(str(path)))


def files_in(path: Path) -> tuple[list[Path], list[Message]]:
    """By name, with part-2 before part-10. Hidden files, and markers such as _SUCCESS, are not
    data."""
    path, notes = path.expanduser().absolute(), []
    if path.is_file():
        return [path], []
    if not is_many(path):
        raise InputError(Message("reading.no_file", path=str(path)))
    found, others = list[Path](), list[Path]()
    for match in [path] if path.is_dir() else map(Path, glob.glob(str(path), recursive=True)):
        if match.is_file() and not match.name.startswith("_"):
            found.append(match)
        for file in match.rglob("*"):
            inside = file.relative_to(match).parts
            if file.is_file() and not any(name.startswith((".", "_")) for name in inside):
                is_data = _SUFFIXES.intersection(map(str.lower, file.suffixes))
                (found if is_data else others).append(file)
    if not found:
        raise InputError(Message("parts.no_files", path=str(path)))
    if others:
        notes.append(Message("parts.other_files", names=sorted({file.name for file in others})))
    keys = {key for file in found for key in re.findall(r"([^/\\=]+)=", str(file.parent))}
    if keys:
        notes.append(Message("parts.folder_keys", names=sorted(keys)))
    return sorted(set(found), key=_natural_order), notes


@contextmanager
def one_of_many(path: Path) -> Iterator[None]:
    """An error inside names the file, and a file without rows is passed over."""
    try:
        yield
    except BateiaError as error:
        cause = error.args[0]
        if "path" in cause.arguments:
            raise
        if cause.key not in _NOTHING_IN_IT:
            raise type(error)(Message("parts.in_file", path=str(path), cause=cause)) from None


def _natural_order(path: Path) -> tuple[list[str | int], Path]:
    pieces = re.split(r"([0-9]+)", str(path))
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)], path
