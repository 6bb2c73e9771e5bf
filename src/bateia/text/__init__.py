"""Every sentence that a user reads: a key with arguments, put into words when shown."""

import math
import os
import re
import string
import tomllib
from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from datetime import date
from fractions import Fraction
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any, Self, cast

from bateia.errors import BateiaError, InputError

LANGUAGES = ("en", "pt")

_LISTED_AT_MOST = 8  # a display limit
_BRAZILIAN_MARKS = str.maketrans(",.", ".,")

_VARIABLE = "BATEIA_LANG"

_language: ContextVar[str | None] = ContextVar("language", default=None)


class Count(int):
    """A message's argument that adds up when the notes of a table's parts are merged."""


class Message:
    """A note, error or label. `key` is "section.name" in the catalog beside this file.

    The key and arguments are for wording and saving only. Code that must tell one note from
    another uses a subclass, or a typed field beside the message.
    """

    lang: str | None = None
    """The language of the call that raised it, for an error that is printed after that call."""

    def __init__(self, key: str, /, **arguments: Any) -> None:
        self.key = key
        self.arguments = arguments

    @property
    def subject(self) -> object:
        """What the note is about. It is equal in notes that say the same of the same column."""
        return self.key, self.arguments.get("column")

    def in_file(self, name: str) -> "Message":
        """The note with the file named beside each `Location` in it."""
        places = {at: one for at, one in self.arguments.items() if isinstance(one, Location)}
        return self.but(**{at: place.in_file(name) for at, place in places.items()})

    def merged_with(self, later: Self) -> "Message":
        """One note for two of a subject: counts add up, lists unite, the first example stays."""
        changes: dict[str, Any] = {}
        for name, value in self.arguments.items():
            if isinstance(value, Count):
                changes[name] = Count(value + later.arguments[name])
            elif isinstance(value, list):
                changes[name] = list(dict.fromkeys(value + later.arguments[name]))
        return self.but(**changes)

    def but(self, **changes: Any) -> Self:
        """A copy with some arguments changed."""
        changed = copy(self)
        changed.arguments = self.arguments | changes
        return changed

    def reworded(self, new_key: Callable[[str], str]) -> Self:
        """A copy that says the same in the words of another key."""
        changed = copy(self)
        changed.key = new_key(self.key)
        return changed

    def __str__(self) -> str:
        if self.lang is None or is_language_set():
            return say(self.key, **self.arguments)
        with in_language(self.lang):
            return say(self.key, **self.arguments)

    def __repr__(self) -> str:
        return repr(str(self))


class Location(Message):
    """A line, row or cell of the input, as an argument of another message."""

    def in_file(self, name: str) -> Message:
        return Message("parts.place", place=self, file=name)


def say(key: str, /, **arguments: Any) -> str:
    """Word a message now, in the current language."""
    section, name = key.split(".")
    return _Wording().format(catalog(language())[section][name], **arguments)


def language() -> str:
    """The code of the current language: the one in force, else BATEIA_LANG's, else English."""
    return _language.get() or _code(os.environ.get(_VARIABLE)) or "en"


def is_language_set() -> bool:
    """Whether this runs inside `in_language`."""
    return _language.get() is not None


@contextmanager
def in_language(lang: str | None) -> Iterator[None]:
    """Inside, messages are put into this language. None keeps the current one.

    An error that is raised inside stays in this language, wherever it is printed.
    """
    asked = lang or _language.get() or os.environ.get(_VARIABLE) or "en"
    if not (code := _code(asked)):
        name = "lang" if lang else _VARIABLE
        raise InputError(Message("argument.choice", name=name, choices=[*LANGUAGES], value=asked))
    token = _language.set(code)
    try:
        yield
    except BateiaError as error:
        error.args = tuple(_kept_in(code, argument) for argument in error.args)
        raise
    finally:
        _language.reset(token)


def _kept_in(code: str, argument: object) -> object:
    """Give an error's message this language, unless an inner call has given it one."""
    if not isinstance(argument, Message) or argument.lang:
        return argument
    kept = copy(argument)
    kept.lang = code
    return kept


def _code(name: object) -> str | None:
    """Turn a name such as "pt-BR" into the code of one of our languages, if it is one."""
    code = str(name).lower().replace("_", "-").partition("-")[0]
    return code if code in LANGUAGES else None


def number(value: object, format_spec: str) -> str:
    """Format a number with the marks of the current language."""
    text = format(value, format_spec)
    if re.fullmatch(r"-[0.]+%?", text):
        text = format(0, format_spec)  # what rounds to zero has no minus sign
    if (whole := re.fullmatch(r"100(?:\.(0+))?%", text)) and value != 1:
        decimals = len(whole[1] or "0")  # nearly all is not all
        steps = 10 ** (2 + decimals)
        text = f"{math.floor(steps * cast(float, value)) / steps:.{decimals}%}"
    return text.translate(_BRAZILIAN_MARKS) if language() == "pt" else text


def day(value: date) -> str:
    """Write a date as the current language does: 2020-01-25, or 25/01/2020."""
    if language() == "pt":
        return f"{value.day:02d}/{value.month:02d}/{value.year:04d}"
    return str(value)


@cache
def catalog(lang: str) -> dict[str, dict[str, str]]:
    """Templates in `str.format` syntax, by section and name."""
    parts = sorted(Path(__file__).with_name(lang).rglob("*.toml"))
    return dict(ChainMap(*(tomllib.loads(part.read_text(encoding="utf-8")) for part in parts)))


class _Wording(string.Formatter):
    """Adds plurals, `{n:row|rows}`, local numbers and dates, and lists that stay short."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            one, many = format_spec.split("|")
            return one if (len(value) if isinstance(value, list) else value) == 1 else many
        if isinstance(value, list):
            shown = ", ".join(map(self._listed, value[:_LISTED_AT_MOST]))
            rest = len(value) - _LISTED_AT_MOST
            return say("common.and_more", shown=shown, rest=rest) if rest > 0 else shown
        if isinstance(value, Real) and not isinstance(value, bool | Fraction):
            return number(value, format_spec or ",")
        return day(value) if isinstance(value, date) else format(value, format_spec)

    def _listed(self, value: Any) -> str:
        """Whole numbers in a list are labels, such as groups or ids, and get no thousands mark."""
        return self.format_field(value, "") if isinstance(value, float | date) else str(value)
