"""The notes of a result's latest call, kept apart for each thread."""

import threading
from weakref import WeakKeyDictionary

from bateia.text import Message


class _LatestNotes(threading.local):
    """Held outside the results, so that they pickle, and a copy shares none with its original."""

    def __init__(self) -> None:
        self._by_result: WeakKeyDictionary[object, list[Message]] = WeakKeyDictionary()

    def __getitem__(self, result: object) -> list[Message]:
        return self._by_result.get(result, [])

    def __setitem__(self, result: object, notes: list[Message]) -> None:
        self._by_result[result] = notes


latest_notes = _LatestNotes()
