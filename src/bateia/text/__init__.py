"""Every sentence that a user reads: a key with arguments, put into words when shown."""

import math
import re
import string
import tomllib
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any, cast

from bateia.errors import InputError

LANGUAGES = ("en", "pt")

_LISTED_AT_MOST = 8
_BRAZILIAN_MARKS = str.maketrans(",.", ".,")

_language = ContextVar("language", default="en")


class Message:
    """A note, error or label. `key` is "section.name" in the catalog beside this file."""

    def __init__(self, key: str, /, **arguments: Any) -> None:
        self.key = key
        self.arguments = arguments

    def but(self, **changes: Any) -> "Message":
        return Message(self.key, **self.arguments | changes)

    def __str__(self) -> str:
        return say(self.key, **self.arguments)

    def __repr__(self) -> str:
        return repr(str(self))


def say(key: str, /, **arguments: Any) -> str:
    section, name = key.split(".")
    return _Wording().format(catalog(language())[section][name], **arguments)


def language() -> str:
    return _language.get()


@contextmanager
def in_language(lang: str | None) -> Iterator[None]:
    """Inside, messages are put into this language. None keeps the current one."""
    code = re.sub(r"[-_].*", "", str(lang or language()).lower())
    if code not in LANGUAGES:
        raise InputError(Message("argument.choice", name="lang", choices=[*LANGUAGES], value=lang))
    token = _language.set(code)
    try:
        yield
    finally:
        _language.reset(token)


def number(value: object, format_spec: str) -> str:
    text = format(value, format_spec)
    if text == "100%" and value != 1:
        text = f"{math.floor(1000 * cast(float, value)) / 10}%"  # nearly all is not all
    return text.translate(_BRAZILIAN_MARKS) if language() == "pt" else text


@cache
def catalog(lang: str) -> dict[str, dict[str, str]]:
    """Templates in `str.format` syntax, by section and name."""
    parts = sorted(Path(__file__).with_name(lang).glob("*.toml"))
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
        if isinstance(value, Real) and not isinstance(value, bool | Fraction):
            return number(value, format_spec or ",")
        return format(value, format_spec)
