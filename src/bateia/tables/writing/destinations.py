"""Where a result may be written, and the hidden draft that makes a write whole or nothing."""

import os
import shutil
import signal
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import polars as pl

from bateia.errors import InputError
from bateia.tables.reading.failures import PathError
from bateia.tables.reading.files import FilePath
from bateia.tables.reading.folders import url_scheme
from bateia.text import Message

# Extensions that promise a format. Any other, such as .model or .v2, misleads nobody.
_FORMATS = {
    "report": ".html .htm",
    "model": ".bateia .zip",
    "table": ".csv .tsv .txt .dat .parquet .parq .pq .feather .arrow .orc .avro .sav .dta",
    "workbook": ".xlsx .xlsm .xlsb .xls .ods",
    "document": ".pdf .doc .docx .odt .rtf .ppt .pptx .odp .md .tex .epub .ipynb",
    "image": ".png .jpg .jpeg .gif .svg .webp .bmp .tif .tiff .eps",
    "data": ".json .jsonl .ndjson .xml .yaml .yml .toml .db .sqlite .sql .h5 .hdf5 .npy .npz",
    "code": ".py .r .js .pkl .pickle .joblib .onnx .pmml .pt .rds .rdata",
    "archive": ".gz .tgz .bz2 .xz .zst .tar .7z .rar",
}
_FORMAT_OF = {suffix: name for name, suffixes in _FORMATS.items() for suffix in suffixes.split()}
_STOP_SIGNALS = [one for one in signal.Signals if one.name in ("SIGTERM", "SIGHUP")]


def check_destination(out: Path, *sources: Path) -> None:
    """Refuse a path that cannot be written, or that is one of `sources` under any name."""
    refuse_url(out)
    with reporting_failure(out):
        target = target_of(out)
        if target.is_dir() or not target.parent.is_dir():
            raise InputError(Message("writing.no_folder", path=str(out)))
        for source in sources:
            if target == target_of(source) or (
                out.exists() and os.path.exists(source) and out.samefile(source)
            ):
                raise InputError(Message("writing.is_input", path=str(out)))


def refuse_url(out: Path) -> None:
    """Refuse an address such as s3://bucket, which would be taken for a folder named s3:."""
    if scheme := url_scheme(out):
        raise InputError(Message("writing.url", scheme=scheme))


def check_extension(path: FilePath, kind: Literal["report", "model"]) -> None:
    """Refuse a name, or a link to a name, that promises a format other than this kind's."""
    out = Path(path).expanduser()
    for name in (out, target_of(out)):
        if _FORMAT_OF.get(name.suffix.lower(), kind) != kind:
            raise InputError(Message(f"extension.{kind}", path=str(name), suffix=name.suffix))


def target_of(path: Path) -> Path:
    """The absolute path with links followed. Unlike `Path.resolve`, it survives a loop of them."""
    return Path(os.path.realpath(path))


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Give a draft to write, which takes the place of `path` only once it is whole.

    A link stays, and its target is replaced. A pipe or a device stays, and is sent the draft.
    The draft has a folder to itself, so scratch files beside it are removed with it.
    """
    out = Path(path).expanduser()
    check_destination(out)
    target = target_of(out)
    is_stream = out.exists() and not out.is_file()
    with reporting_failure(out), scratch_folder(None if is_stream else target.parent) as folder:
        draft = folder / "draft"
        yield draft
        if is_stream:
            with draft.open("rb") as whole, out.open("wb") as stream:
                shutil.copyfileobj(whole, stream)
            return
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        os.replace(draft, target)


@contextmanager
def scratch_folder(
    parent: Path | None = None, rescue: Callable[[Path], None] = lambda _: None
) -> Iterator[Path]:
    """Give a hidden folder that is removed on the way out, also if the process is told to stop.

    It is made in `parent`, or else among the temporary files. `rescue` sees it before it goes.
    """
    folder = Path(parent or tempfile.gettempdir(), f".{uuid.uuid4().hex}.tmp")
    doomed = folder.with_suffix(".old")

    def remove() -> None:
        rescue(folder)
        # Once it is renamed, workers that are still writing can add nothing to it.
        with suppress(OSError):
            folder.rename(doomed)
        for name in (folder, doomed):
            shutil.rmtree(name, ignore_errors=True)

    with _before_stopping(remove):
        try:
            # Workers on other machines may write here as other users; a temporary file is private.
            folder.mkdir(0o777 if parent else 0o700)
            yield folder
        finally:
            remove()


@contextmanager
def reporting_failure(out: Path) -> Iterator[None]:
    """Turn a failure to write into an error that names the file."""
    try:
        yield
    except (OSError, pl.exceptions.PolarsError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise PathError(Message("writing.failed", path=str(out), cause=cause)) from None


@contextmanager
def _before_stopping(clean_up: Callable[[], None]) -> Iterator[None]:
    """Run `clean_up` if SIGTERM or SIGHUP is about to end the process, then let it end.

    A signal that the program ignores, as under nohup, or handles itself is left alone.
    """
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.getsignal(number) for number in _STOP_SIGNALS if is_main}
    ours = {
        number: handler
        for number, handler in before.items()
        if handler == signal.SIG_DFL or getattr(handler, "__module__", None) == __name__
    }

    def stop(number: int, _: object) -> None:
        clean_up()
        signal.signal(number, ours[signal.Signals(number)])
        signal.raise_signal(number)
        raise SystemExit(128 + number)  # the first process of a container outlives the signal

    for number in ours:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number, handler in ours.items():
            signal.signal(number, handler)
