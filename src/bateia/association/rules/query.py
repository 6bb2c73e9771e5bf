"""`antecedent=` and `consequent=`: from the names that a user gives to item codes."""

from collections.abc import Iterable

from bateia.association.rules.criteria import Side
from bateia.errors import InputError
from bateia.tables.baskets.coding import Item, Vocabulary
from bateia.tables.spelling import folded
from bateia.text import Message

Wanted = Item | Iterable[Item] | None


def read_side(argument: str, wanted: Wanted, longest: int, vocabulary: Vocabulary) -> Side:
    """A side holds every item named. Given prefixes such as "viewed:*", it holds besides those
    only items that start with one."""
    required: set[int] = set()
    allowed: set[int] = set()
    for name in _names(wanted, vocabulary):
        if (code := vocabulary.find(name)) is not None:
            required.add(code)
        elif matches := _starting_with(str(name), vocabulary):
            allowed |= matches
        else:
            raise InputError(Message("rules.unknown_item", name=argument, item=name))
    only = tuple(sorted(allowed | required)) if allowed else None
    return Side(longest, tuple(sorted(required)), only)


def _names(wanted: Wanted, vocabulary: Vocabulary) -> Iterable[Item]:
    if isinstance(wanted, str):
        is_item = vocabulary.find(wanted) is not None
        return [wanted] if is_item else [name.strip() for name in wanted.split(",")]
    if isinstance(wanted, Iterable):
        return wanted
    return [] if wanted is None else [wanted]


def _starting_with(pattern: str, vocabulary: Vocabulary) -> set[int]:
    if not pattern.endswith("*"):
        return set()
    spelled = folded if vocabulary.loose else str
    prefix = spelled(pattern[:-1])
    names = enumerate(vocabulary.names)
    return {code for code, name in names if spelled(str(name)).startswith(prefix)}
