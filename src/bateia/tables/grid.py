"""A file's cells as text, and the table cut out of them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import polars as pl

from bateia.runtime.arrays import Ints
from bateia.runtime.limits import Limits, limit_error
from bateia.text import Location, Message

Row = list[str]
Origin = Literal["text", "workbook", "parquet", "labelled", "frame", "records", "array"]
# A judgement: a header and enough rows under it to tell the layout.
BEGINNING_ROWS = 8

# What pandas and Dask call an index that has no name.
_INDEX_NAME = re.compile(r"__index_level_\d+__|__null_dask_index__")


@dataclass(frozen=True)
class Grid:
    """Holds a file's cells as text. `lines[i]` is the line, from 1, on which row i starts."""

    cells: pl.DataFrame
    lines: Ints
    widths: dict[int, int] = field(default_factory=dict)
    """How many fields each of a text's first lines has. A sheet's rows are all of one width."""

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, span: slice) -> "Grid":
        return replace(self, cells=self.cells[span], lines=self.lines[span])

    def without(self, rows: Ints) -> "Grid":
        """Drop the rows at these positions."""
        if not len(rows):
            return self
        keep = np.ones(len(self), np.bool_)
        keep[rows] = False
        return replace(self, cells=self.cells.filter(keep), lines=self.lines[keep])

    def rows(self) -> list[Row]:
        """List the rows, with each cell stripped and a blank as empty text."""
        return [[(cell or "").strip() for cell in row] for row in self.cells.iter_rows()]

    def rows_equal_to(self, row: Row) -> Ints:
        """Find the rows that have exactly these cells.

        Each column narrows the search, so a clean table costs one column's work.
        """
        found = np.arange(len(self))
        for column, wanted in zip(self.cells, row, strict=True):
            if len(found):
                cells = column if len(found) == len(self) else column.gather(found)
                found = found[(cells.str.strip_chars().fill_null("") == wanted).to_numpy()]
        return found


def excerpt(row: Row) -> str:
    """The start of a row's text, to quote in a note."""
    text = " ".join(" ".join(row).split())
    return text if len(text) <= 50 else text[:49] + "…"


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
    origin: Origin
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
    numbers: dict[str, pl.Series] = field(default_factory=dict)
    """For each column of text in which some cells came as numbers: those, and null elsewhere."""
    index: tuple[str, ...] = ()
    """The columns that the file declares to be the index of the pandas table it was saved from."""
    header_line: int | None = None
    """The line of the file that holds the columns' names, if one does."""
    encoding: str | None = None
    """The codec that writes text as the file has it."""
    has_bom: bool = False
    is_without_totals: bool = False
    """Whether totals were already looked for, among the rows that these were taken from."""

    @property
    def is_file(self) -> bool:
        """Whether the table came from a file, and not from memory."""
        return self.origin in ("text", "workbook", "parquet", "labelled")

    @property
    def index_columns(self) -> list[str]:
        """The columns that hold a saved table's index, and so are not its data."""
        return [
            name for name in self.cells.columns if name in self.index or _INDEX_NAME.fullmatch(name)
        ]

    @property
    def row_numbers(self) -> Ints:
        """Each row's position in the source, from 0."""
        return np.arange(len(self.cells)) if self.positions is None else self.positions

    def place(self, row: int) -> Location:
        """Where a row stands in the source: its line, or else its number."""
        if self.lines is None:
            return Location("common.row", row=int(self.row_numbers[row]) + 1)
        return Location("common.line", line=int(self.lines[row]))

    def take(self, rows: Ints) -> "Table":
        """Keep the rows at these positions, each still knowing where it came from."""
        return replace(
            self,
            cells=self.cells[rows],
            lines=None if self.lines is None else self.lines[rows],
            positions=self.row_numbers[rows],
            numbers={name: column[rows] for name, column in self.numbers.items()},
        )

    def select(self, names: Iterable[str]) -> "Table":
        """Keep the columns with these names."""
        return replace(self, cells=pl.DataFrame({name: self.cells[name] for name in names}))

    def without_index(self) -> "Table":
        """The table without its index columns, and with a note on them."""
        index = self.index_columns
        if len(index) in (0, self.cells.width):
            return self
        note = Message("columns.ignored", columns=index, reason=Message("role.index"))
        return self.select(name for name in self.cells.columns if name not in index).with_notes(
            [note]
        )

    def with_notes(self, notes: list[Message]) -> "Table":
        """Add notes after the table's own."""
        return replace(self, notes=self.notes + notes)


def stacked(tables: Sequence[Table]) -> Table:
    """The rows of all the tables. Where one has text and another numbers, the numbers are kept."""
    cells = pl.concat([table.cells for table in tables], how="diagonal_relaxed", rechunk=True)
    numbers = {
        column.name: pl.concat([_numbers_in(table, column.name) for table in tables])
        for column in cells
        if is_text(column.dtype)
    }
    numbers = {name: column for name, column in numbers.items() if column.count()}
    return replace(tables[0], cells=cells, lines=None, positions=None, numbers=numbers)


def _numbers_in(table: Table, name: str) -> pl.Series:
    if table.cells[name].dtype.is_numeric():
        return table.cells[name].cast(pl.Float64).fill_nan(None)
    blank = pl.Series(dtype=pl.Float64).extend_constant(None, len(table.cells))
    return table.numbers.get(name, blank)


def require_cells(rows: int, columns: int, limits: Limits) -> None:
    """Refuse a table or matrix of more cells than the limit, before it is made."""
    if rows * columns > limits.cells:
        raise limit_error(limits, "cells", rows=rows, columns=columns)


def is_text(dtype: pl.DataType) -> bool:
    """Whether a type holds text, as strings or as categories."""
    return dtype in (pl.String, pl.Categorical, pl.Enum)


def has_text_form(dtype: Any) -> bool:
    """Whether each cell is one plain value. Lists, bytes and other libraries' types are not."""
    plain = pl.Boolean, pl.Null, pl.Date, pl.Datetime, pl.Time
    return is_text(dtype) or dtype.is_numeric() or dtype in plain
