"""One table in many parts: counted, and sampled across all of them."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.arrays import Ints
from bateia.scale_out.dataset import AnyPart, Dataset, in_part
from bateia.tables.grid import Table, stacked
from bateia.tables.inference.loading import with_types
from bateia.tables.inference.totals import may_hold_totals
from bateia.tables.options import Reading
from bateia.tables.part_notes import located, merged
from bateia.text import Message

SAMPLE_ROWS = 200_000

_SAMPLE_CELLS = 2_000_000
_FEWEST_ROWS = 20_000


class _PartShape(NamedTuple):
    rows: int
    empty: Table
    """The part without its rows."""


@dataclass(frozen=True)
class DistributedTable:
    dataset: Dataset
    reading: Reading
    bounds: Ints
    """Part p holds the rows from `bounds[p]` up to `bounds[p + 1]`."""
    empty: Table

    @classmethod
    def of(cls, dataset: Dataset, reading: Reading) -> "DistributedTable":
        found = dataset.parts.map(in_part, _outline, reading)
        dataset = dataset.only([at for at, outline in enumerate(found) if outline])
        sizes, tables = zip(*filter(None, found), strict=True)
        notes = list(dataset.notes)
        for table, path in zip(tables, dataset.paths, strict=True):
            if odd := sorted(set(table.cells.columns) ^ set(tables[0].cells.columns)):
                files = {"first": str(dataset.paths[0]), "second": str(path)}
                raise InputError(Message("parts.other_columns", columns=odd, **files))
            notes += located(table.notes, path)
        empty = replace(tables[0], notes=merged(notes))
        return cls(dataset, reading, np.cumsum([0, *sizes]), empty)

    def __len__(self) -> int:
        return int(self.bounds[-1])

    def sample(self, seed: int) -> Table:
        """Every row has the same chance, however files are sorted. A small table comes whole."""
        size = min(max(_SAMPLE_CELLS // self.empty.cells.width, _FEWEST_ROWS), SAMPLE_ROWS)
        is_whole = len(self) <= size
        drawn = np.random.default_rng(seed).choice(len(self), min(size, len(self)), replace=False)
        drawn.sort()
        by_part = np.split(drawn, np.searchsorted(drawn, self.bounds[1:-1]))
        own = (rows - first for rows, first in zip(by_part, self.bounds, strict=False))
        parts = (
            self.dataset.parts.derive(rows_of, self.reading).derive_each(Table.take, own).gather()
        )
        try:
            rows = stacked(parts)
        except pl.exceptions.PolarsError as error:
            raise InputError(Message("parts.other_types", cause=str(error))) from None
        drawn_from = None if is_whole else len(self)
        return replace(rows, notes=self.empty.notes, positions=drawn, drawn_from=drawn_from)


def rows_of(part: AnyPart, reading: Reading) -> Table:
    """Without Total rows, which only their own part can tell."""
    table = part.table()
    if may_hold_totals(table):
        # What one part leaves in doubt, such as a decimal mark, the whole sample may settle.
        with suppress(InputError):
            table = with_types(table, reading).table
    return replace(table, is_without_totals=True)


def _outline(part: AnyPart, reading: Reading) -> _PartShape:
    table = rows_of(part, reading)
    empty = table.take(np.arange(0))
    return _PartShape(len(table.cells), empty)
