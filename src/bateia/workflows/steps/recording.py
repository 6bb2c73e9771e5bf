"""Remembering the call that made a result, for the foot of its report."""

import os
import reprlib
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from bateia.results.base import Reportable, set_command
from bateia.runtime.forks import require_polars_threads
from bateia.runtime.keywords import checked_keywords

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result", bound=Reportable)

# A judgement: the characters of one argument that the foot of a report has room for.
_LONGEST = 400


def recorded(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a workflow check its keywords, and give its result the call as text."""
    checked = checked_keywords(function)

    @wraps(function)
    def call(*positional: Arguments.args, **named: Arguments.kwargs) -> Result:
        require_polars_threads()
        result = checked(*positional, **named)
        words = [_data(value) if at == 0 else _option(value) for at, value in enumerate(positional)]
        words += [
            f"{name}={_data(value) if name in ('data', 'baskets', 'orders') else _option(value)}"
            for name, value in named.items()
        ]
        set_command(result, f"bateia.{function.__name__}({', '.join(words)})")
        return result

    return call


def _data(value: Any) -> str:
    """Name the data by its path, if it has one. Its rows never go into a report or a model."""
    return repr(os.fspath(value)) if isinstance(value, str | os.PathLike) else "data"


def _option(value: Any) -> str:
    """Write an argument as Python would, shortened if it is long."""
    shortener = reprlib.Repr()
    shortener.maxlist = shortener.maxdict = shortener.maxtuple = 50
    shortener.maxstring = shortener.maxother = _LONGEST
    return shortener.repr(os.fspath(value) if isinstance(value, os.PathLike) else value)
