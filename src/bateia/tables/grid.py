"""A file's cells as text, and the table cut out of them."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from bateia.runtime.arrays import Flags, Ints
from bateia.text import Message

Row = list[str]
BEGINNING_ROWS = 8


@dataclass(frozen=True)
class Grid:
    """`lines[i]` is the line of the file, from 1, on which row i starts."""

    cells: pl.DataFrame
    lines: Ints

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, span: slice) -> "Grid":
        return Grid(self.cells[span], self.lines[span])

    def without(self, rows: Ints) -> "Grid":
        if not len(rows):
            return self
        keep = np.ones(len(self), np.bool_)
        keep[rows] = False
        return Grid(self.cells.filter(keep), self.lines[keep])

    def rows(self) -> list[Row]:
        return [[(cell or "").strip() for cell in row] for row in self.cells.iter_rows()]

    def rows_equal_to(self, row: Row) -> Ints:
        """Each column narrows the search, so a clean table costs one column's work."""
        found = np.arange(len(self))
        for column, wanted in zip(self.cells, row, strict=True):
            if len(found):
                cells = column if len(found) == len(self) else column.gather(found)
                found = found[(cells.str.strip_chars().fill_null("") == wanted).to_numpy()]
        return found


def first_filled(column: pl.Series) -> int | None:
    """The first row of a text column that holds more than spaces."""
    for part in (column.head(100), column):
        if len(rows := (part.str.strip_chars() != "").arg_true()):
            return int(rows[0])
    return None


@dataclass(frozen=True)
class Table:
    """Named columns as the user gave them: from a text file, every cell is still text."""

    cells: pl.DataFrame
    origin: str
    """"file", "pandas", "array" or "frame"."""
    lines: Ints | None = None
    separator: str | None = None
    facts: list[Message] = field(default_factory=list)
    """How the file was read."""
    notes: list[Message] = field(default_factory=list)
    """What was assumed or left out."""
    positions: Ints | None = None
    """Each row's position in the source, if they are not simply 0, 1, 2."""
    drawn_from: int | None = None
    """The number of rows that these are a random sample of."""

    @property
    def row_numbers(self) -> Ints:
        return np.arange(len(self.cells)) if self.positions is None else self.positions

    def place(self, row: int) -> Message:
        if self.lines is None:
            return Message("common.row", row=int(self.row_numbers[row]) + 1)
        return Message("common.line", line=int(self.lines[row]))

    def keeping(self, rows: Flags, note: Message) -> "Table":
        lines = None if self.lines is None else self.lines[rows]
        cells, kept, notes = self.cells.filter(rows), self.row_numbers[rows], [*self.notes, note]
        return replace(self, cells=cells, lines=lines, notes=notes, positions=kept)
