"""Overrides for how a file is read."""

import codecs
from dataclasses import dataclass, fields
from typing import Literal, TypedDict

from bateia.errors import InputError
from bateia.runtime.arguments import one_of, whole_number
from bateia.tables.grid import Origin, Table, is_text
from bateia.text import Message

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
# The options that only some kinds of input have a use for.
_APPLIES_TO = {
    "separator": ("text",),
    "encoding": ("text",),
    "sheet": ("workbook",),
    "header_row": ("text", "workbook"),
}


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
    """Holds `ReadOptions`, checked. None means that it is worked out from the file."""

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    header_row: int | Literal["none"] | None = None
    dash: str = "missing"
    known_columns: tuple[str, ...] = ()
    """A fitted model's columns, by which the header of its new rows is found."""

    def __post_init__(self) -> None:
        if self.separator is not None:
            self.separator = sign = SEPARATOR_NAMES.get(str(self.separator), self.separator)
            if not isinstance(sign, str) or len(sign.encode()) != 1 or sign in '"\r\n':
                raise InputError(Message("reading.bad_separator", value=self.separator))
        if self.decimal not in (None, ".", ","):
            raise InputError(Message("reading.bad_decimal", value=self.decimal))
        if self.header_row not in (None, "none"):
            whole_number("header_row", self.header_row)
        one_of("dash", self.dash, ("missing", "zero"))
        try:
            codecs.lookup(self.encoding or "utf-8")
        except (LookupError, TypeError):
            raise InputError(Message("reading.bad_encoding", value=self.encoding)) from None

    def given(self, *names: str) -> list[str]:
        """Those of the named options that were set, as flags."""
        defaults = {field.name: field.default for field in fields(self)}

        def is_set(name: str) -> bool:
            value, default = getattr(self, name), defaults[name]
            # Names may come as an array, which `!=` would compare cell by cell.
            return value is not None if default is None else bool(value != default)

        return ["--" + name.replace("_", "-") for name in names if is_set(name)]

    def unused_by(self, origin: Origin) -> list[str]:
        """The options that were set and mean nothing for this kind of input, as flags."""
        return self.given(*(name for name, kinds in _APPLIES_TO.items() if origin not in kinds))


def unused_notes(reading: Reading, table: Table) -> list[Message]:
    """A note on the options that had no effect on the table, if there are any."""
    flags = reading.unused_by(table.origin)
    if not any(map(is_text, table.cells.dtypes)):
        flags += reading.given("decimal", "dash")
    return no_effect(flags, Message(f"origin.{table.origin}"))


def no_effect(flags: list[str], subject: Message) -> list[Message]:
    """Give a note that these flags have no effect on the subject, if there are any."""
    return [Message("reading.no_effect", flags=flags, subject=subject)] if flags else []
