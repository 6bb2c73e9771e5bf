"""The kinds of note that code tells apart, and the notes of many parts told once."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from bateia.text import Message


class MismatchNote(Message):
    """Says how new rows differ from the fitted table."""


class ReorderedNote(MismatchNote):
    """Says that the columns came in another order, which means nothing for JSON records."""


class SingleItemsNote(Message):
    """Says that every basket has one item, which may hold for a part and not for the whole."""


class FooterTotalNote(Message):
    """Says that the Total row under a table was left out, or those under several files."""

    def __init__(self, place: Message, rows: int = 1) -> None:
        if rows == 1:
            super().__init__("reading.total", place=place)
        else:
            super().__init__("reading.totals", rows=rows, place=place)
        self.place = place
        self.rows = rows

    @property
    def subject(self) -> object:
        return FooterTotalNote

    def in_file(self, name: str) -> Message:
        return FooterTotalNote(self.place.in_file(name), self.rows)

    def merged_with(self, later: Self) -> Message:
        return FooterTotalNote(self.place, self.rows + later.rows)


def located(notes: Iterable[Message], path: Path | None) -> list[Message]:
    """Name the file, if there is one, beside any line or row in the notes."""
    return [note.in_file(path.name) if path else note for note in notes]


def merged(notes: Iterable[Message]) -> list[Message]:
    """Merge the notes of each subject into one."""
    found: dict[object, Message] = {}
    for note in notes:
        earlier = found.get(note.subject)
        found[note.subject] = earlier.merged_with(note) if earlier else note
    return list(found.values())
