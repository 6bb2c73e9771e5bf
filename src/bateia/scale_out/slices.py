"""Baskets shuffled into even slices, so that each slice is like the whole.

Files are often sorted or uneven, and an itemset that is common in one file only would become a
candidate everywhere. Shuffling by a hash of the id also brings each basket's lines together.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from dask.sizeof import sizeof

from bateia.association.data.baskets import Baskets, end_to_end
from bateia.runtime.arrays import Codes
from bateia.runtime.distributed.dask_blocks import DaskBlocks
from bateia.runtime.distributed.scheduler import Scheduler
from bateia.tables.baskets.coding import bounds_of

# An item takes about 40 bytes to mine, and the rest is for the worker's libraries and candidates.
_MEMORY_AN_ITEM = 250
# These are judgements: the most and the least that a slice holds, and the size of the sample.
_MOST_ITEMS = 20_000_000
_FEWEST_BASKETS = 1_000
_SAMPLE_ITEMS = 1_000_000


@dataclass(frozen=True)
class Slices:
    """The slices on a cluster, and how many baskets and items they hold in all."""

    blocks: DaskBlocks[Baskets]
    fewest: int
    """How few slices they can be joined into, and still fit a worker."""
    total: int
    items: int

    def sample(self, seed: int) -> Baskets:
        """Fetch a random sample, which is all the baskets if they are few."""
        share = min(1.0, _SAMPLE_ITEMS / max(self.items, 1))
        return end_to_end(self.blocks.map(_drawn, share, seed))

    def recoded(self, codes: Codes) -> "Slices":
        return replace(self, blocks=self.blocks.derive(_recoded, codes))


@dataclass(frozen=True)
class ShuffleBatch:
    """Baskets, or pieces of baskets that `ids` tell apart, and the slice that each is bound for."""

    baskets: Baskets
    ids: pl.DataFrame | None
    targets: Codes


sizeof.register(Baskets, lambda baskets: baskets.items.nbytes + baskets.bounds.nbytes)
sizeof.register(ShuffleBatch, lambda batch: sizeof([batch.baskets, batch.ids, batch.targets]))


def slice_counts(baskets: int, items: int, scheduler: Scheduler) -> tuple[int, int]:
    """Give the fewest slices that fit in memory, and the number that keeps every thread busy."""
    fitting = min(_MOST_ITEMS, scheduler.memory_a_thread // _MEMORY_AN_ITEM)
    fewest = max(1, math.ceil((items + baskets) / fitting))
    busy = math.ceil(fewest / scheduler.threads) * scheduler.threads
    return fewest, max(fewest, min(busy, baskets // _FEWEST_BASKETS))


def with_targets(baskets: Baskets, ids: pl.DataFrame | None, slices: int) -> ShuffleBatch:
    """Choose a slice for each basket: by a hash of its id, or with no ids at random."""
    if ids is None:
        # Seeded by the content, since a task that is run again must split the same way.
        random = np.random.default_rng([len(baskets), int(baskets.items[:1000].sum())])
        return ShuffleBatch(
            baskets, None, random.integers(slices, size=len(baskets), dtype=np.int32)
        )
    return ShuffleBatch(baskets, ids, (ids.hash_rows() % slices).to_numpy().astype(np.int32))


def shuffle(batch: DaskBlocks[ShuffleBatch], slices: int) -> DaskBlocks[Baskets]:
    """Send each basket, or piece of one, to its slice."""
    if len(batch) > slices:
        batch = batch.joined(slices, _together)
    return batch.shuffle(range(slices), _split, _together).derive(_whole_baskets).kept()


def _split(batch: ShuffleBatch, ranges: list[range]) -> list[ShuffleBatch]:
    shares = (
        np.flatnonzero((batch.targets >= targets.start) & (batch.targets < targets.stop))
        for targets in ranges
    )
    return [
        ShuffleBatch(
            batch.baskets.take(at), None if batch.ids is None else batch.ids[at], batch.targets[at]
        )
        for at in shares
    ]


def _together(batches: list[ShuffleBatch]) -> ShuffleBatch:
    ids = [batch.ids for batch in batches if batch.ids is not None]
    return ShuffleBatch(
        end_to_end([batch.baskets for batch in batches]),
        pl.concat(ids) if ids else None,
        np.concatenate([batch.targets for batch in batches]),
    )


def _whole_baskets(batch: ShuffleBatch) -> Baskets:
    """Join the pieces that have the same id."""
    if batch.ids is None or not len(batch.ids):
        return batch.baskets
    groups = batch.ids.with_row_index("piece").group_by(batch.ids.columns, maintain_order=True)
    pieces = groups.agg("piece")["piece"]
    if len(pieces) == len(batch.baskets):
        return batch.baskets
    ordered = batch.baskets.take(pieces.explode().cast(pl.Int64).to_numpy())
    return Baskets(ordered.items, ordered.bounds[bounds_of(pieces.list.len().to_numpy())])


def _drawn(baskets: Baskets, share: float, seed: int) -> Baskets:
    chances = np.random.default_rng([seed, len(baskets)]).random(len(baskets))
    return baskets.take(np.flatnonzero(chances < share))


def _recoded(baskets: Baskets, codes: Codes) -> Baskets:
    return Baskets(codes[baskets.items], baskets.bounds)
