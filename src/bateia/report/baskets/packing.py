"""Long columns as short text, for a page to carry. `unpack.js` reads them back."""

import json
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

# Five of these digits hold four bytes. Neither JSON nor HTML has to escape any of them.
DIGITS = "".join(sign for sign in map(chr, range(33, 127)) if sign not in "\"&'<>\\")[:85]
_LARGEST_INTEGER = 2**30
_SPARE = 0.97  # a judgement: how far under its room a part that was too large aims next

Column = np.ndarray | list[Any]


class Packed(NamedTuple):
    """A column, deflated to `length` bytes and written in `DIGITS`."""

    kind: str
    length: int
    text: str


class Parcel(NamedTuple):
    """Packed columns, and how many entries of a longer list they hold."""

    columns: dict[str, Packed]
    held: int

    @property
    def size(self) -> int:
        return sum(len(column.text) for column in self.columns.values())


def packed(**columns: Column) -> dict[str, Packed]:
    """Pack arrays of numbers, and lists of JSON values, without loss."""
    return {name: _packed(column) for name, column in columns.items()}


def most_that_fit(parcel: Parcel, pack: Callable[[int], Parcel], room: int) -> Parcel:
    """Pack fewer and fewer of the first entries, until they take at most `room` bytes."""
    while parcel.held and parcel.size > room:
        parcel = pack(int(_SPARE * parcel.held * max(room, 0) / parcel.size))
    return parcel


def _packed(column: Column) -> Packed:
    if isinstance(column, list):
        kind, deflated = "json", zlib.compress(json.dumps(column, ensure_ascii=False).encode())
    elif column.dtype.kind == "f" or np.abs(column).max(initial=0) >= _LARGEST_INTEGER:
        kind, deflated = "floats", _deflated(column.astype("<f8"))
    else:
        signed = column.astype("<i4")
        # The sign goes in the lowest bit, so that small negative numbers stay small.
        kind, deflated = "integers", _deflated(signed << 1 ^ signed >> 31)
    return Packed(kind, len(deflated), _in_digits(deflated))


def _deflated(numbers: np.ndarray) -> bytes:
    """Deflate the first byte of every number, then the second, since the high ones are alike."""
    deflater = zlib.compressobj(strategy=zlib.Z_RLE)
    planes = numbers.view(np.uint8).reshape(-1, numbers.itemsize).T
    return deflater.compress(planes.tobytes()) + deflater.flush()


def _in_digits(raw: bytes) -> str:
    words = np.frombuffer(raw + bytes(-len(raw) % 4), "<u4")
    digits = words[:, None] // len(DIGITS) ** np.arange(5) % len(DIGITS)
    return str(np.frombuffer(DIGITS.encode(), np.uint8)[digits].tobytes(), "ascii")
