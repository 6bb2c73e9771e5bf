"""Refusing a JSON body by its punctuation, before a parser makes an object of each value."""

import numpy as np

from bateia.errors import InputError
from bateia.runtime.limits import Limits, limit_error
from bateia.text import Message

# This many values parse in some 20 ms. Up to it, the parser is left to say exactly what is wrong,
# and a client may send fields of its own beside the rows.
SPARE_VALUES = 50_000

_NOT_PUNCTUATION = bytes(set(range(256)) - set(b'"[]{},:'))
_DEPTH_CHANGES = bytes((byte in b"[{") - (byte in b"]}") & 0xFF for byte in range(256))


def require_outline(body: bytes, limits: Limits, shape: str) -> None:
    """Raise if the body is far from an object with one list, of flat rows or items, in the limits.

    `shape` is an example of the right body, for the error.
    """
    marks = _punctuation(body)
    # A byte is enough, since the parser refuses a body that nests much deeper.
    depths = np.frombuffer(marks.translate(_DEPTH_CHANGES), np.int8).cumsum(dtype=np.int8)
    is_comma = np.frombuffer(marks, np.uint8) == ord(",")
    entries = int(np.count_nonzero(is_comma & (depths == 2))) + 1
    if entries > limits.request_rows + SPARE_VALUES:
        raise limit_error(limits, "request_rows", found=entries)

    fields = int(np.count_nonzero(is_comma & (depths <= 1)))
    containers = marks.count(b"[") + marks.count(b"{")
    unnamed_values = marks.count(b",") - marks.count(b":")
    if max(fields, containers, unnamed_values) > entries + SPARE_VALUES:
        raise InputError(Message("server.bad_shape", shape=shape))

    widest = max(row.count(b":") for row in marks.split(b"{"))
    if widest > limits.columns + SPARE_VALUES:
        raise limit_error(limits, "columns", found=widest)


def _punctuation(body: bytes) -> bytes:
    """Keep the brackets, braces, commas and colons that are outside strings."""
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(unescaped.translate(None, _NOT_PUNCTUATION), np.uint8)
    is_quote = marks == ord('"')
    in_string = np.logical_xor.accumulate(is_quote) | is_quote
    return bytes(marks[~in_string])
