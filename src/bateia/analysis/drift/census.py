"""Counting a table's rows by group and by bin, a batch at a time."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from bateia.clustering.partition import label_counts
from bateia.errors import InputError
from bateia.facts.drift.changes import Census
from bateia.models.drift.reference import ROWS_FOR_CUTS, Reference, added, recounted, reference_of
from bateia.models.groups import GroupModel, placing_notes
from bateia.runtime.arrays import Codes
from bateia.tables.grid import Table
from bateia.tables.options import ReadOptions
from bateia.tables.part_notes import located, merged
from bateia.tables.parts.batches import batches
from bateia.tables.parts.snapshot import Snapshot
from bateia.tables.preparing.preparation import missing_notes
from bateia.tables.preparing.transform_new import typed_values
from bateia.tables.reading.files import is_path
from bateia.tables.reading.folders import files_in, is_many, one_of_many, url_scheme
from bateia.tables.reading.sources import open_table
from bateia.text import Message

# Takes a batch's cells, and its used columns as the model reads them.
Visitor = Callable[[pl.DataFrame, pl.DataFrame], None]

# A judgement. One-hot columns can make a batch's matrix many times larger than the batch.
_CELLS_AT_ONCE = 1_000_000


class RowSource:
    """Rows that can be gone through more than once: files in batches, anything else whole."""

    def __init__(self, data: Any, model: GroupModel, reading: ReadOptions) -> None:
        self._model, self._reading = model, model.reading(reading)
        path = Path(data).expanduser() if is_path(data) and not url_scheme(data) else None
        self._rows: Path | Table = (
            path
            if path and (is_many(path) or path.is_file())
            else open_table(data, self._reading, model.limits)
        )

    def visit(self, visitor: Visitor) -> list[Message]:
        """Show each batch to the visitor, and give the notes on how they were read."""
        if isinstance(self._rows, Table):
            return self._show(self._rows, visitor)
        snapshot, many = Snapshot(self._rows), is_many(self._rows)
        paths, notes = files_in(self._rows) if many else ([self._rows], [])
        for file in paths:
            with one_of_many(file) if many else nullcontext():
                for table in batches(file, self._reading, self._model.limits):
                    own = located(self._show(table, visitor), file if many else None)
                    notes = merged(notes + own)
        snapshot.require_unchanged()
        return notes

    def _show(self, table: Table, visitor: Visitor) -> list[Message]:
        cells, values, notes = typed_values(self._model.preparation, table, self._reading)
        if len(values):
            visitor(cells, values)
        return notes


def take_census(
    source: RowSource,
    model: GroupModel,
    bins: Reference,
    see: Callable[[pl.DataFrame, Codes], None] | None = None,
) -> tuple[Census, list[Message]]:
    """Count the rows, by group and in these `bins`, and give the notes.

    `see` is shown each batch's cells with their groups.
    """
    features, k = model.preparation.features, len(model.radii.radii)
    groups, far = np.zeros(k + 1, np.int64), 0
    columns: Reference = []

    def count(cells: pl.DataFrame, values: pl.DataFrame) -> None:
        nonlocal columns, far
        labels, far_here = _placed(model, values)
        if see:
            see(cells, labels)
        groups[:] += label_counts(labels, k)
        far += far_here
        columns = added(columns, recounted(bins, features, values))

    notes = source.visit(count)
    if not columns:
        raise InputError(Message("reading.no_rows"))
    pairs = zip(features, columns, strict=True)
    blanks = pl.DataFrame({feature.name: [column.counts[0][-1]] for feature, column in pairs})
    notes += missing_notes(blanks, model.preparation) + placing_notes(far, int(groups[0]))
    return Census(groups, columns), notes


def _placed(model: GroupModel, values: pl.DataFrame) -> tuple[Codes, int]:
    """Give the rows' groups, and count those that are far from theirs."""
    width = model.preparation.width
    labels, far = [], 0
    for some in values.iter_slices(max(1, _CELLS_AT_ONCE // width)):
        rows, own = model.place(some)
        labels.append(own)
        far += model.count_far(some, rows, own)
    return np.concatenate(labels), far


def bins_of(source: RowSource, model: GroupModel) -> Reference:
    """Choose bins from rows spread evenly over the whole source, however it is sorted."""
    kept: list[pl.DataFrame] = []
    step = 1

    def keep(_: pl.DataFrame, values: pl.DataFrame) -> None:
        nonlocal kept, step
        kept.append(values[np.arange(0, len(values), step)])
        while sum(map(len, kept)) > ROWS_FOR_CUTS:
            kept, step = [pl.concat(kept).gather_every(2)], 2 * step

    source.visit(keep)
    return reference_of(model.preparation.features, pl.concat(kept)) if kept else []
