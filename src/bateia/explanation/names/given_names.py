"""Names that a user gave to groups, or that they kept from an earlier model."""

from collections.abc import Mapping

from bateia.errors import InputError
from bateia.text import Message

# A judgement: a name heads a card and fills a cell in every row.
_LONGEST = 200


def checked_names(asked: object, names: list[Message]) -> dict[int, Message]:
    """Check the argument of `rename`, against the `names` that the groups have now."""
    if not isinstance(asked, Mapping):
        raise InputError(Message("rename.not_a_mapping"))
    given = {}
    for key, name in asked.items():
        group = int(key) if isinstance(key, str) and key.strip().isdecimal() else key
        if isinstance(group, bool) or group not in range(len(names)):
            raise InputError(Message("rename.no_such_group", group=repr(key), last=len(names) - 1))
        if not isinstance(name, str) or not 0 < len(name.strip()) <= _LONGEST:
            raise InputError(Message("rename.bad_name", group=int(group), most=_LONGEST))
        given[int(group)] = Message("rename.given", text=name.strip())
    words = [str(given.get(group, name)) for group, name in enumerate(names)]
    if twice := [word for word in words if words.count(word) > 1]:
        raise InputError(Message("rename.twice", name=twice[0]))
    return given


def with_names(found: list[Message], given: Mapping[int, Message]) -> list[Message]:
    """Put the `given` names in place of those `found`, and keep all of them different."""
    taken = set(map(str, given.values()))
    return [
        given.get(group)
        or (Message("rename.numbered", name=name, group=group) if str(name) in taken else name)
        for group, name in enumerate(found)
    ]
