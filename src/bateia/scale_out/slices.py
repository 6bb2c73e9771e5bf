"""Baskets dealt at random into even slices, so that each slice is like the whole.

Files are often sorted or uneven, and an itemset that is common in one file only would become a
candidate everywhere. Dealing by a hash of the id also brings each basket's lines together.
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
_MOST_ITEMS = 20_000_000
_FEWEST_BASKETS = 1_000
_SAMPLE_ITEMS = 1_000_000


@dataclass(frozen=True)
class Slices:
    blocks: DaskBlocks[Baskets]
    fewest: int
    """How few slices they can be joined into, and still fit a worker."""
    total: int
    items: int

    def sample(self, seed: int) -> Baskets:
        """All the baskets, if they are few."""
        share = min(1.0, _SAMPLE_ITEMS / max(self.items, 1))
        return end_to_end(self.blocks.map(_drawn, share, seed))

    def recoded(self, codes: Codes) -> "Slices":
        return replace(self, blocks=self.blocks.derive(_recoded, codes))


@dataclass(frozen=True)
class Cards:
    """Baskets, or pieces of baskets that `ids` tell apart, and the slice that each is bound for."""

    baskets: Baskets
    ids: pl.DataFrame | None
    hands: Codes


sizeof.register(Baskets, lambda baskets: baskets.items.nbytes + baskets.bounds.nbytes)
sizeof.register(Cards, lambda cards: sizeof([cards.baskets, cards.ids, cards.hands]))


def slice_counts(baskets: int, items: int, scheduler: Scheduler) -> tuple[int, int]:
    """The fewest slices that fit in memory, and the number that keeps every thread busy."""
    fitting = min(_MOST_ITEMS, scheduler.memory_a_thread // _MEMORY_AN_ITEM)
    fewest = max(1, math.ceil((items + baskets) / fitting))
    busy = math.ceil(fewest / scheduler.threads) * scheduler.threads
    return fewest, max(fewest, min(busy, baskets // _FEWEST_BASKETS))


def shuffled(baskets: Baskets, ids: pl.DataFrame | None, slices: int) -> Cards:
    if ids is None:
        # Seeded by the content, since a task that is run again must deal the same way.
        random = np.random.default_rng([len(baskets), int(baskets.items[:1000].sum())])
        return Cards(baskets, None, random.integers(slices, size=len(baskets), dtype=np.int32))
    return Cards(baskets, ids, (ids.hash_rows() % slices).to_numpy().astype(np.int32))


def dealt(cards: DaskBlocks[Cards], slices: int) -> DaskBlocks[Baskets]:
    if len(cards) > slices:
        cards = cards.joined(slices, _together)
    return cards.dealt(range(slices), _split, _together).derive(_whole_baskets).kept()


def _split(cards: Cards, ranges: list[range]) -> list[Cards]:
    shares = (
        np.flatnonzero((cards.hands >= hands.start) & (cards.hands < hands.stop))
        for hands in ranges
    )
    return [
        Cards(cards.baskets.take(at), None if cards.ids is None else cards.ids[at], cards.hands[at])
        for at in shares
    ]


def _together(piles: list[Cards]) -> Cards:
    ids = [cards.ids for cards in piles if cards.ids is not None]
    return Cards(
        end_to_end([cards.baskets for cards in piles]),
        pl.concat(ids) if ids else None,
        np.concatenate([cards.hands for cards in piles]),
    )


def _whole_baskets(cards: Cards) -> Baskets:
    if cards.ids is None or not len(cards.ids):
        return cards.baskets
    groups = cards.ids.with_row_index("piece").group_by(cards.ids.columns, maintain_order=True)
    pieces = groups.agg("piece")["piece"]
    if len(pieces) == len(cards.baskets):
        return cards.baskets
    ordered = cards.baskets.take(pieces.explode().cast(pl.Int64).to_numpy())
    return Baskets(ordered.items, ordered.bounds[bounds_of(pieces.list.len().to_numpy())])


def _drawn(baskets: Baskets, share: float, seed: int) -> Baskets:
    chances = np.random.default_rng([seed, len(baskets)]).random(len(baskets))
    return baskets.take(np.flatnonzero(chances < share))


def _recoded(baskets: Baskets, codes: Codes) -> Baskets:
    return Baskets(codes[baskets.items], baskets.bounds)
