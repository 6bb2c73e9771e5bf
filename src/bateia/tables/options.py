"""Overrides for how a file is read."""

import codecs
from dataclasses import dataclass
from typing import Literal, TypedDict

from bateia.errors import InputError
from bateia.runtime.arguments import one_of, whole_number
from bateia.text import Message

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


class ReadOptions(TypedDict, total=False):
    """The keyword arguments that every function with a path accepts."""

    separator: str | None
    decimal: str | None
    encoding: str | None
    sheet: str | int | None
    header_row: int | Literal["none"] | None
    dash: str


@dataclass
class Reading:
    """`ReadOptions`, checked. None means: work it out from the file."""

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    header_row: int | Literal["none"] | None = None
    dash: str = "missing"

    def __post_init__(self) -> None:
        if self.separator is not None:
            self.separator = _SEPARATOR_NAMES.get(self.separator, self.separator)
            if len(str(self.separator).encode()) != 1 or self.separator in '"\r\n':
                raise InputError(Message("reading.bad_separator", value=self.separator))
        if self.decimal not in (None, ".", ","):
            raise InputError(Message("reading.bad_decimal", value=self.decimal))
        if self.header_row not in (None, "none"):
            whole_number("header_row", self.header_row)
        one_of("dash", self.dash, ("missing", "zero"))
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise InputError(Message("reading.bad_encoding", value=self.encoding)) from None
