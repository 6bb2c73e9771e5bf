"""How a call sets its language, and how its result keeps to it.

A workflow runs in the language that it was given. A result remembers the language that it was made
in, and each of its public members runs in it, so the results that those make inherit it. A language
that is already in force, as inside `report(lang=)`, comes first. The language lives in a context
variable, so threads never see each other's. The same wrappers show a notebook's progress bar.
"""

import inspect
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, ParamSpec, Self, TypeVar, cast

from bateia.results.notebook.progress import notebook_progress
from bateia.text import in_language, is_language_set, language

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_DISPLAYS = ("__repr__", "__str__", "_repr_html_")


def takes_lang(workflow: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Run a workflow in the language of its `lang` argument."""

    @wraps(workflow)
    def call(*positional: Arguments.args, **named: Arguments.kwargs) -> Result:
        with (
            in_language(cast(str | None, named.get("lang"))),
            notebook_progress(from_the_start=True),
        ):
            return workflow(*positional, **named)

    return call


class Speaking:
    """A result whose public methods, properties and displays speak the language it was made in."""

    _lang: str

    def __new__(cls, *positional: Any, **named: Any) -> Self:
        result = super().__new__(cls)
        object.__setattr__(result, "_lang", language())  # which a frozen dataclass allows too
        return result

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name in dir(cls):
            owner = next(base for base in cls.__mro__ if name in vars(base))
            is_done = owner is not cls and issubclass(owner, Speaking)
            if not is_done and (name in _DISPLAYS or not name.startswith("_")):
                _make_speak(cls, name, vars(owner)[name])


def _make_speak(kind: type, name: str, member: object) -> None:
    """Replace a method or property with one that runs in its result's language."""
    if inspect.isfunction(member):
        setattr(kind, name, _in_own_language(member))
    elif isinstance(member, property) and member.fget:
        setattr(kind, name, member.getter(_in_own_language(member.fget)))
    elif isinstance(member, cached_property):
        cached = cached_property(_in_own_language(member.func))
        cached.__set_name__(kind, name)
        setattr(kind, name, cached)


def _in_own_language(method: Callable[..., Result]) -> Callable[..., Result]:
    @wraps(method)
    def call(self: Speaking, /, *positional: Any, **named: Any) -> Result:
        lang = None if is_language_set() else self._lang
        with in_language(lang), notebook_progress(from_the_start=False):
            return method(self, *positional, **named)

    return call
