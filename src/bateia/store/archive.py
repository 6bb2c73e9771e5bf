"""The model file: writing it whole or not at all, and refusing what is not one."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

import bateia
from bateia.errors import BateiaError, InputError
from bateia.runtime.arguments import whole_number
from bateia.runtime.limits import Limits, limit_error
from bateia.store import baskets, groups
from bateia.store.codec import Decoder, Encoder
from bateia.tables.reading.files import FilePath
from bateia.tables.writing.destinations import check_extension, replacing
from bateia.text import Message

VERSION = 2

_INDEX = "model.json"
_KINDS: dict[str, tuple[Any, Any]] = {
    "segmentation": (groups.state_of, groups.restore),
    "rules": (baskets.state_of_rules, baskets.restore_rules),
    "recommender": (baskets.state_of_recommender, baskets.restore_recommender),
}


def save(result: Any, path: FilePath) -> None:
    check_extension(path, "model")
    kind, encoder = type(result).__name__.lower(), Encoder()
    state = encoder.encode(_KINDS[kind][0](result))
    index = {"format": "bateia", "version": VERSION, "written_by": bateia.__version__, "kind": kind}
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:

        def add(name: str, content: bytes) -> None:
            # Without a date, the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

        add(_INDEX, json.dumps(index | {"state": state}, allow_nan=False).encode())
        for number, array in enumerate(encoder.arrays):
            np.save(content := io.BytesIO(), array, allow_pickle=False)
            add(f"arrays/{number}.npy", content.getvalue())


def load(path: FilePath, *, threads: int | None = None, limits: Limits | None = None) -> Any:
    """The `Segmentation`, `Rules` or `Recommender` that `save` wrote. No code in it is run."""
    limits = limits or Limits()
    threads = None if threads is None else whole_number("threads", threads)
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
        return _KINDS[index["kind"]][1](state, threads, limits)
    except BateiaError:
        raise
    except FileNotFoundError:
        raise InputError(Message("reading.no_file", path=str(path))) from None
    except Exception as error:  # a damaged file can fail in any way
        raise InputError(Message("store.damaged", path=str(path))) from error


def is_model(path: Path) -> bool:
    if path.suffix.lower() == ".bateia":
        return True
    # A pipe would be used up by the look.
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    with zipfile.ZipFile(path) as archive:
        return _INDEX in archive.namelist()


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Inflated no further than the size that it declares."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size + 1)
