"""The error for a keyword argument that a public function does not take."""

import difflib
import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar, get_args

from bateia.text import say

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# What scikit-learn, pandas and mlxtend call our arguments.
_OTHER_NAMES = {
    "delimiter": "separator",
    "header": "header_row",
    "linkage": "method",
    "max_len": "max_size",
    "min_threshold": "min_confidence",
    "n_clusters": "k",
    "n_components": "k",
    "n_init": "restarts",
    "n_jobs": "threads",
    "random_state": "seed",
    "sep": "separator",
    "sheet_name": "sheet",
    "usecols": "columns",
}


def checked_keywords(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a function with `**options: Unpack[...]` refuse other keywords, under its own name."""
    known = _keywords(function)

    @wraps(function)
    def call(*positional: Arguments.args, **named: Arguments.kwargs) -> Result:
        for name in named:
            if name not in known:
                raise TypeError(_unknown_keyword(function.__name__, name, known))
        return function(*positional, **named)

    return call


def _keywords(function: Callable[..., Any]) -> set[str]:
    """List a function's arguments, with the keys of its `**options`."""
    names = set()
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            (options,) = get_args(parameter.annotation)
            names |= set(options.__annotations__)
        else:
            names.add(parameter.name)
    return names - {"self"}


def _unknown_keyword(function: str, name: str, known: set[str]) -> str:
    """Word the error for an unknown keyword, with the one that was probably meant."""
    near = [_OTHER_NAMES.get(name), *difflib.get_close_matches(name, sorted(known), n=1)]
    if meant := next((one for one in near if one in known), None):
        return say("argument.misspelt", function=function, name=name, meant=meant)
    return say("argument.unknown", function=function, name=name, known=", ".join(sorted(known)))
