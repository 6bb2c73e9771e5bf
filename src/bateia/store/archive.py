"""The model file: writing it whole or not at all, and refusing what is not one."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

import bateia
from bateia.errors import BateiaError, InputError
from bateia.runtime.limits import Limits, limit_error
from bateia.store.codec import Decoder, Encoder
from bateia.tables.reading.files import FilePath, is_path
from bateia.tables.reading.folders import url_scheme
from bateia.tables.writing.destinations import replacing
from bateia.text import Message

VERSION = 2

_INDEX = "model.json"


def write_model(path: FilePath, kind: str, state: dict[str, Any]) -> None:
    """Write a model file, whole or not at all."""
    encoder = Encoder()
    encoded = encoder.encode(state)
    index = {"format": "bateia", "version": VERSION, "written_by": bateia.__version__, "kind": kind}
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:

        def add(name: str, content: bytes) -> None:
            # Without a date, the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

        add(_INDEX, json.dumps(index | {"state": encoded}, allow_nan=False).encode())
        for number, array in enumerate(encoder.arrays):
            np.save(content := io.BytesIO(), array, allow_pickle=False)
            add(f"arrays/{number}.npy", content.getvalue())


@contextmanager
def opened_model(path: FilePath, limits: Limits) -> Iterator[tuple[str, dict[str, Any]]]:
    """Give a model file's kind and state. A failure in the block, too, means that it is damaged."""
    if not is_path(path):
        raise InputError(Message("store.not_path", kind=type(path).__name__))
    try:
        with zipfile.ZipFile(Path(path).expanduser()) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.model_bytes:
                raise limit_error(limits, "model_bytes")
            index = json.loads(_member(archive, _INDEX))
            if index["format"] != "bateia" or index["version"] < 1:
                raise ValueError(index["format"])
            if index["version"] > VERSION:
                raise InputError(Message("store.newer", path=str(path), version=index["version"]))

            def array(number: int) -> Any:
                return np.load(io.BytesIO(_member(archive, f"arrays/{number:d}.npy")))

            state = Decoder(array).decode(index["state"])
        yield index["kind"], state
    except BateiaError:
        raise
    except FileNotFoundError:
        if scheme := url_scheme(path):
            raise InputError(Message("store.url", scheme=scheme)) from None
        raise InputError(Message("reading.no_file", path=str(path))) from None
    except Exception as error:  # a damaged file can fail in any way
        raise InputError(Message("store.damaged", path=str(path))) from error


def is_model(path: Path) -> bool:
    """Whether the file is named or built as a model is."""
    if path.suffix.lower() == ".bateia":
        return True
    # A pipe would be used up by the look.
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    with zipfile.ZipFile(path) as archive:
        return _INDEX in archive.namelist()


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Read a member of the archive, inflating no more than the size that it declares."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size + 1)
