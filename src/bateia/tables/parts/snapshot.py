"""Noticing that files changed while they were being read in parts, or more than once."""

from collections.abc import Iterable
from pathlib import Path

from bateia.errors import InputError
from bateia.tables.reading.folders import files_in, is_many
from bateia.text import Message


class Snapshot:
    """The state of a file, or of a folder's or a glob's files. A pipe has none."""

    def __init__(self, source: Path) -> None:
        source = source.expanduser()
        paths = files_in(source)[0] if source.is_file() or is_many(source) else []
        self._stamps = {path: _stamp(path) for path in paths}

    def require_unchanged(self, read: Iterable[Path | None] = ()) -> None:
        """Refuse if a file has changed or gone, or if one that was `read` is new."""
        for path in [*self._stamps, *filter(None, read)]:
            if _stamp(path) != self._stamps.get(path):
                raise InputError(Message("writing.input_changed", path=str(path)))


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
