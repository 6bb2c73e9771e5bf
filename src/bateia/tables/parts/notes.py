"""The notes of a table's parts, told once for the whole."""

from collections.abc import Iterable
from pathlib import Path

from bateia.text import Message

_COUNTS = ("rows", "lines", "cells")
_PLACES = ("place", "cell")


def located(notes: Iterable[Message], path: Path | None) -> list[Message]:
    """With the file named beside any line or row."""
    if path is None:
        return list(notes)
    return [
        note.but(
            **{
                name: Message("parts.place", place=note.arguments[name], file=path.name)
                for name in _PLACES
                if name in note.arguments
            }
        )
        for note in notes
    ]


def merged(notes: Iterable[Message]) -> list[Message]:
    """Notes on one subject add up their counts, unite their lists, and keep the first example."""
    found: dict[tuple[str, str | None], Message] = {}
    for note in notes:
        if note.key == "reading.total" and subject(note) in found:
            first = _as_one_of_many(found.pop(subject(note)))
            found[subject(first)] = first
        if note.key == "reading.total" and ("reading.totals", None) in found:
            note = _as_one_of_many(note)
        earlier = found.get(subject(note))
        found[subject(note)] = _together(earlier, note) if earlier else note
    return list(found.values())


def subject(note: Message) -> tuple[str, str | None]:
    return note.key, note.arguments.get("column")


def _as_one_of_many(total: Message) -> Message:
    return Message("reading.totals", rows=1, place=total.arguments["place"])


def _together(first: Message, second: Message) -> Message:
    changes = {}
    for name, value in first.arguments.items():
        if name in _COUNTS:
            changes[name] = value + second.arguments[name]
        elif isinstance(value, list):
            changes[name] = list(dict.fromkeys(value + second.arguments[name]))
    return first.but(**changes)
