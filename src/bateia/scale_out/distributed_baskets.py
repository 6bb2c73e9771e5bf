"""Baskets in many parts, brought under one vocabulary and into slices."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from bateia.association.data.baskets import NO_BASKETS, Baskets
from bateia.errors import InputError, LimitError
from bateia.runtime.arrays import Codes, Words
from bateia.runtime.distributed.dask_blocks import DaskBlocks
from bateia.runtime.limits import Limits
from bateia.scale_out.basket_parts import PartBaskets, baskets_in, layout_of
from bateia.scale_out.dataset import Dataset, in_part
from bateia.scale_out.slices import ShuffleBatch, Slices, shuffle, slice_counts, with_targets
from bateia.tables.baskets.coding import CodedBaskets, Vocabulary
from bateia.tables.baskets.lines import in_one_spelling
from bateia.tables.baskets.loading import BasketReading, finished, layout_notes
from bateia.tables.baskets.order_lines import emptied_notes, labelled
from bateia.tables.part_notes import SingleItemsNote, merged
from bateia.text import Message

_MOST_BASKETS = 2**31 - 1


class _ItemCounts(NamedTuple):
    """`uses` has a row for each `name` as typed, and `labels` one for each with a `label`."""

    uses: pl.DataFrame
    labels: pl.DataFrame | None
    baskets: int
    notes: list[Message]


def distribute_baskets(
    dataset: Dataset, reading: BasketReading, limits: Limits
) -> tuple[CodedBaskets, Slices]:
    """The catalogue, and the slices in its codes.

    The catalogue has a basket for each name as typed, holding the item that it stands for, if any.
    So whatever merges, renames or drops items on one machine does it here for all the slices.
    """
    layout = dataset.of_largest(layout_of, reading, limits)
    parts = dataset.parts.derive(in_part, baskets_in, layout).kept()
    if (counts := parts.reduce(_item_counts, _added)) is None:
        raise InputError(Message("reading.no_rows"))
    emptied = emptied_notes(_count_emptied(parts) if layout.name == "long" else 0)
    unused = layout_notes(replace(reading, quantity=layout.reading.quantity), layout.name)
    counts = counts._replace(notes=[*layout.notes, *counts.notes, *emptied, *unused])
    names, uses = counts.uses.sort("name")
    catalogue = _catalogue(names, uses, counts, dataset, reading)

    codes = np.full(len(names), -1, np.int32)
    codes[np.diff(catalogue.bounds) > 0] = catalogue.items
    items = int(uses.filter(codes >= 0).sum())
    fewest, count = slice_counts(counts.baskets, items, parts.scheduler)
    blocks = shuffle(parts.derive(_batch, names, codes, count), count)
    if (total := sum(blocks.map(len))) > _MOST_BASKETS:
        raise LimitError(Message("spread.too_many_baskets", most=_MOST_BASKETS))
    return catalogue, Slices(blocks, fewest, total, items)


def _count_emptied(parts: DaskBlocks[PartBaskets | None]) -> int:
    """How many orders have no line left in any part. Their ids travel as hashes."""
    somewhere: Words = parts.reduce(_emptied_ids, np.union1d)
    kept_elsewhere: Words = parts.reduce(_kept_ids, np.union1d, somewhere)
    return len(somewhere) - len(kept_elsewhere)


def _emptied_ids(part: PartBaskets | None) -> Words:
    return _hashes(part.emptied if part else None)


def _kept_ids(part: PartBaskets | None, among: Words) -> Words:
    return np.intersect1d(_hashes(part.ids if part else None), among)


def _hashes(ids: pl.DataFrame | None) -> Words:
    return np.empty(0, np.uint64) if ids is None else ids.hash_rows().to_numpy()


def _catalogue(
    names: pl.Series, uses: pl.Series, counts: _ItemCounts, dataset: Dataset, reading: BasketReading
) -> CodedBaskets:
    from_files = dataset.paths[0] is not None
    all_single = uses.sum() == counts.baskets
    notes = [note for note in counts.notes if all_single or not isinstance(note, SingleItemsNote)]
    each = np.arange(len(names), dtype=np.int32), np.arange(len(names) + 1)
    catalogue = CodedBaskets(*each, Vocabulary(names), notes=dataset.notes + notes)
    if from_files:
        catalogue = in_one_spelling(catalogue, reading.keep_case, uses.to_numpy())
    if counts.labels is not None:
        catalogue = labelled(catalogue, counts.labels)
    catalogue = replace(catalogue, notes=merged(catalogue.notes), from_pandas=not from_files)
    return finished(catalogue, reading)


def _item_counts(part: PartBaskets | None) -> _ItemCounts | None:
    if part is None:
        return None
    names = part.coded.vocabulary.names
    uses = pl.DataFrame({"name": names, "len": np.bincount(part.coded.items, minlength=len(names))})
    return _ItemCounts(uses, part.labels, len(part.coded), part.coded.notes)


def _added(first: _ItemCounts | None, second: _ItemCounts | None) -> _ItemCounts | None:
    if first is None or second is None:
        return first or second
    labels = [counts.labels for counts in (first, second) if counts.labels is not None]
    return _ItemCounts(
        _summed([first.uses, second.uses]),
        _summed(labels) if labels else None,
        first.baskets + second.baskets,
        merged(first.notes + second.notes),
    )


def _summed(tables: list[pl.DataFrame]) -> pl.DataFrame:
    """An empty table has no say in whether names are numbers or text."""
    both = pl.concat([table for table in tables if len(table)] or tables, how="vertical_relaxed")
    return both.group_by(pl.exclude("len")).agg(pl.col("len").cast(pl.Int64).sum())


def _batch(part: PartBaskets | None, names: pl.Series, codes: Codes, slices: int) -> ShuffleBatch:
    if part is None:
        return with_targets(NO_BASKETS, None, slices)
    own = codes[names.search_sorted(part.coded.vocabulary.names.cast(names.dtype)).to_numpy()]
    kept = part.coded.without(np.flatnonzero(own < 0).tolist()) if (own < 0).any() else part.coded
    return with_targets(Baskets(own[kept.items], kept.bounds), part.ids, slices)
