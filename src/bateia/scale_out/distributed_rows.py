"""All the rows, typed by the workers, and prepared as the whole table calls for."""

from dataclasses import dataclass, replace
from operator import add
from typing import NamedTuple

import numpy as np
import polars as pl

from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.blocks import spans
from bateia.runtime.distributed.dask_blocks import DaskBlocks
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.scale_out.dataset import AnyPart, in_part
from bateia.scale_out.distributed_table import DistributedTable, rows_of
from bateia.scale_out.statistics import Statistic, measured, refined
from bateia.tables.options import Reading
from bateia.tables.part_notes import MismatchNote, located, merged
from bateia.tables.preparing.preparation import (
    Preparation,
    Prepared,
    missing_notes,
    reshaping_notes,
)
from bateia.tables.preparing.transform_new import typed_values
from bateia.text import Message

# One-hot columns can make a part's matrix many times larger than the part.
_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True)
class DistributedRows:
    values: DaskBlocks[pl.DataFrame]
    bounds: Ints
    """Block b holds the rows from `bounds[b]` up to `bounds[b + 1]`."""
    sampled: Ints
    """The positions of the sample's rows."""
    preparation: Preparation
    limits: Limits

    @property
    def matrices(self) -> DaskBlocks[Floats]:
        return self.values.derive(matrix_of, self.preparation, self.limits)

    def row(self, position: int) -> pl.DataFrame:
        block = int(np.searchsorted(self.bounds, position, side="right")) - 1
        return self.values.only([block]).map(_row, int(position - self.bounds[block]))[0]


class _Typed(NamedTuple):
    values: pl.DataFrame
    notes: list[Message]


class _PartStatistics(NamedTuple):
    statistics: list[Statistic]
    blanks: pl.DataFrame
    notes: list[Message]


def distribute_rows(
    table: DistributedTable,
    sample: Prepared,
    sampled: Ints,
    scale: str,
    limits: Limits,
    workers: Workers,
) -> tuple[DistributedRows, Prepared]:
    """Also gives the sample again, prepared the way that all the rows are."""
    preparation = sample.preparation
    typed = table.dataset.parts.derive(in_part, _typed, preparation, table.reading)
    if table.dataset.is_worth_keeping(8 * len(table) * len(preparation.features)):
        typed = typed.kept()
    whole = typed.reduce(_summary, _added, preparation)
    pairs = zip(preparation.features, whole.statistics, strict=True)
    features = [refined(feature, statistic, scale, limits) for feature, statistic in pairs]
    preparation = preparation.with_features(features, whole.blanks, scale)

    at_most = max(1, _BLOCK_CELLS // preparation.width)
    pieces = [
        (part, span)
        for part, rows in enumerate(np.diff(table.bounds).tolist())
        for span in spans(rows, at_most)
    ]
    values = typed.only(part for part, _ in pieces).derive_each(_rows, (span for _, span in pieces))
    bounds = np.cumsum([0, *(span.stop - span.start for _, span in pieces)])

    matrix = preparation.matrix(sample.values, limits, workers)
    exact = whole.notes + missing_notes(whole.blanks, preparation)
    replaced = {note.subject for note in exact + reshaping_notes(sample.preparation, sample.rows)}
    notes = [note for note in sample.notes if note.subject not in replaced] + exact
    return (
        DistributedRows(values, bounds, sampled, preparation, limits),
        replace(sample, preparation=preparation, rows=matrix, notes=notes),
    )


def matrix_of(values: pl.DataFrame, preparation: Preparation, limits: Limits) -> Floats:
    return preparation.matrix(values, limits, Workers.inline())


def _typed(part: AnyPart, preparation: Preparation, reading: Reading) -> _Typed:
    _, values, notes = typed_values(preparation, replace(rows_of(part, reading), notes=[]), reading)
    # A category that the sample missed is not unseen: it is about to be counted in.
    own = (note for note in notes if not isinstance(note, MismatchNote))
    return _Typed(values, located(own, part.path))


def _summary(typed: _Typed | None, preparation: Preparation) -> _PartStatistics:
    assert typed
    statistics = [measured(feature, typed.values[feature.name]) for feature in preparation.features]
    return _PartStatistics(statistics, typed.values.null_count().cast(pl.Int64), typed.notes)


def _added(first: _PartStatistics, second: _PartStatistics) -> _PartStatistics:
    return _PartStatistics(
        list(map(add, first.statistics, second.statistics)),
        first.blanks + second.blanks,
        merged(first.notes + second.notes),
    )


def _row(values: pl.DataFrame, position: int) -> pl.DataFrame:
    return values[[position]]


def _rows(typed: _Typed, span: slice) -> pl.DataFrame:
    return typed.values[span]
