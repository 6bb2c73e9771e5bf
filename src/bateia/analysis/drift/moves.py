"""Following rows from one table to another by their ids.

An id is held as a 64-bit hash, so that a long one takes no more memory than a short one.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bateia.errors import InputError
from bateia.facts.drift.comparison import Moves
from bateia.runtime.arrays import Codes
from bateia.runtime.blocks import spans
from bateia.tables.blanks import nan_as_blank
from bateia.tables.grid import has_text_form
from bateia.tables.names import resolve
from bateia.tables.spelling import spelled
from bateia.text import Message

Hashes = NDArray[np.uint64]

# A judgement, which bounds the memory that matching takes.
_IDS_AT_ONCE = 250_000


class Roster(NamedTuple):
    """A table's ids in ascending order of their hashes, and the group of each."""

    hashes: Hashes
    labels: Codes


class RosterBuilder:
    """Gathers ids and their groups, a batch at a time."""

    def __init__(self, column: str) -> None:
        self._column = column
        self._hashes: list[Hashes] = []
        self._labels: list[Codes] = []
        self._blanks = 0

    def see(self, cells: pl.DataFrame, labels: Codes) -> None:
        ids = self._ids(cells)
        self._blanks += ids.null_count()
        self._hashes.append(ids.hash().to_numpy())
        self._labels.append(labels)

    def roster(self, replay: Callable[[Callable[[pl.DataFrame], None]], object]) -> Roster:
        """Check the ids and sort them. `replay` shows the cells again, to name a repeated id."""
        if self._blanks:
            raise InputError(Message("compare.blank_ids", column=self._column, rows=self._blanks))
        hashes, labels = np.concatenate(self._hashes), np.concatenate(self._labels)
        self._hashes, self._labels = [], []
        labels = labels[hashes.argsort()]
        hashes.sort()
        if len(repeated := hashes[1:][hashes[1:] == hashes[:-1]]):
            replay(lambda cells: self._refuse_repeats(cells, repeated))
        return Roster(hashes, labels)

    def _refuse_repeats(self, cells: pl.DataFrame, repeated: Hashes) -> None:
        ids = self._ids(cells)
        if len(found := ids.filter(np.isin(ids.hash().to_numpy(), repeated))):
            raise InputError(
                Message("compare.repeated_ids", column=ids.name, rows=len(repeated), id=found[0])
            )

    def _ids(self, cells: pl.DataFrame) -> pl.Series:
        """The ids as text, so that 17 in a frame is the "17" of a file."""
        ids = cells[resolve(self._column, cells.columns)]
        if not has_text_form(ids.dtype):
            raise InputError(Message("compare.not_ids", column=ids.name))
        ids = spelled(nan_as_blank(ids)).str.strip_chars()
        return ids.replace("", None)


def moves_between(before: Roster, after: Roster, k: int) -> Moves:
    """Count the ids that went from each group to each, and those in only one of the tables."""
    counts = np.zeros((k + 1, k + 1), np.int64)
    for span in spans(len(after.hashes), _IDS_AT_ONCE):
        hashes = after.hashes[span]
        at = np.searchsorted(before.hashes, hashes).clip(max=len(before.hashes) - 1)
        found = before.hashes[at] == hashes
        np.add.at(counts, (before.labels[at[found]] + 1, after.labels[span][found] + 1), 1)
    both = int(counts.sum())
    return Moves(counts, new=len(after.hashes) - both, left=len(before.hashes) - both)
