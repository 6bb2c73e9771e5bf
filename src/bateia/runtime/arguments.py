"""Checks on the arguments of public functions."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from bateia.errors import InputError
from bateia.text import Message


class _Default(str):
    """A default that `is` can tell from the same word given on purpose, which overrides `like=`."""


AUTO: Any = _Default("auto")
EUCLIDEAN: Any = _Default("euclidean")


def whole_number(name: str, value: object, at_least: int = 1) -> int:
    """Return the argument as an `int`, or raise `InputError` under its name."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < at_least:
        raise InputError(Message("argument.whole", name=name, value=value, at_least=at_least))
    return int(value)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """Return the argument if it is among the choices, or raise `InputError` with them."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(
            Message("argument.choice", name=name, value=value, choices=", ".join(choices))
        )
    return value


def not_negative(name: str, value: object) -> float:
    """Return the argument as a `float` of zero or more, or raise `InputError`."""
    if not isinstance(value, Real) or not float(value) >= 0:
        raise InputError(Message("threshold.negative", name=name, value=value))
    return float(value)
