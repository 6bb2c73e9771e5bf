"""Every sentence that a user reads: a key with arguments, put into words when shown."""

import string
import tomllib
from collections import ChainMap
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import Any

_LISTED_AT_MOST = 8


class Message:
    """A note, error or label. `key` is "section.name" in the catalog beside this file."""

    def __init__(self, key: str, /, **arguments: Any) -> None:
        self.key = key
        self.arguments = arguments

    def __str__(self) -> str:
        return say(self.key, **self.arguments)

    def __repr__(self) -> str:
        return repr(str(self))


def say(key: str, /, **arguments: Any) -> str:
    section, name = key.split(".")
    return _Wording().format(catalog()[section][name], **arguments)


@cache
def catalog() -> dict[str, dict[str, str]]:
    """Templates in `str.format` syntax, by section and name."""
    parts = sorted(Path(__file__).with_name("en").glob("*.toml"))
    return dict(ChainMap(*(tomllib.loads(part.read_text(encoding="utf-8")) for part in parts)))


class _Wording(string.Formatter):
    """Adds plurals, `{n:row|rows}`, grouped digits, and lists that stay short."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            one, many = format_spec.split("|")
            return one if (len(value) if isinstance(value, list) else value) == 1 else many
        if isinstance(value, list):
            shown = ", ".join(map(str, value[:_LISTED_AT_MOST]))
            rest = len(value) - _LISTED_AT_MOST
            return say("common.and_more", shown=shown, rest=rest) if rest > 0 else shown
        if isinstance(value, Integral) and not isinstance(value, bool) and not format_spec:
            return f"{value:,}"
        return format(value, format_spec)
