"""For each item, the few others that go with it most."""

from typing import NamedTuple

import numpy as np

from bateia.association.recommending.history import History
from bateia.runtime.arrays import Codes, Flags, Floats, Ints
from bateia.runtime.blocks import spans
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import bounds_of
from bateia.text import Message

# Items in one task for a thread. A judgement.
_BLOCK_ITEMS = 1024


class ItemNeighbours(NamedTuple):
    """Lists item x's neighbours as `items[bounds[x]:bounds[x + 1]]`, in rising codes."""

    bounds: Ints
    items: Codes
    counts: Codes
    """The baskets that hold both."""
    weights: Floats
    """Those baskets' summed weight."""

    @property
    def owners(self) -> Ints:
        """The item that each neighbour is a neighbour of."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))


def nearest(
    history: History, weights: Floats, scales: Floats, keep: int, workers: Workers
) -> ItemNeighbours:
    """Find for each item the `keep` of highest shared weight times scale, of those met twice."""

    def search(part: slice) -> list[np.ndarray]:
        items, counts, shared, sizes = _pairs_of(
            history, weights, scales, part.start, part.stop, keep, workers.stopped
        )
        return [sizes, *(column[: sizes.sum()].copy() for column in (items, counts, shared))]

    parts = workers.map(search, spans(len(scales), _BLOCK_ITEMS), Message("recommender.counting"))
    sizes, items, counts, shared = map(np.concatenate, zip(*parts, strict=True))
    return ItemNeighbours(bounds_of(sizes), items, counts, shared)


@kernel
def _pairs_of(
    history: History,
    weights: Floats,
    scales: Floats,
    first: int,
    last: int,
    keep: int,
    stopped: Flags,
) -> tuple[Codes, Codes, Floats, Ints]:
    """Find the neighbours of the items `first:last`, and how many each has."""
    room = (last - first) * keep
    items, counts, shared = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
    sizes = np.zeros(last - first, np.int64)
    together, weight = np.zeros(len(scales), np.int32), np.zeros(len(scales))
    met = np.empty(len(scales) + 1, np.int32)
    best, closeness = np.empty(keep + 1, np.int32), np.empty(keep + 1)
    written = 0
    for item in range(first, last):
        if stopped[0]:
            break
        meetings = 0
        start, stop = history.holder_bounds[item], history.holder_bounds[item + 1]
        for basket in history.holders[start:stop]:
            for at in range(history.bounds[basket], history.bounds[basket + 1]):
                other = np.uint32(history.items[np.uint64(at)])
                met[np.uint64(meetings)] = other
                meetings += together[other] == 0
                together[other] += 1
                weight[other] += weights[basket]
        kept = 0
        for other in met[:meetings]:
            if other != item and together[other] >= 2:
                kept = insert_ranked(best, closeness, kept, other, weight[other] * scales[other])
        for other in best[:kept]:
            at = written
            for rival in best[:kept]:
                at += rival < other
            items[at], counts[at], shared[at] = other, together[other], weight[other]
        sizes[item - first] = kept
        written += kept
        for other in met[:meetings]:
            together[other], weight[other] = 0, 0.0
    return items, counts, shared, sizes


@kernel_part
def insert_ranked(best: Codes, scores: Floats, kept: int, item: int, score: float) -> int:
    """Put an item in a ranking of `kept` entries, whose last slot is spare; give the new length.

    The lower code wins a tie.
    """
    at = kept
    while at and (scores[at - 1] < score or (scores[at - 1] == score and best[at - 1] > item)):
        best[at], scores[at] = best[at - 1], scores[at - 1]
        at -= 1
    best[at], scores[at] = item, score
    return min(kept + 1, len(best) - 1)
