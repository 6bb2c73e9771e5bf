"""Where each item occurs, and from that which later items occur with it."""

from typing import NamedTuple

import numpy as np

from bateia.association.data.baskets import Baskets
from bateia.runtime.arrays import Codes, Ints
from bateia.runtime.bits import RUN, copy_back
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.lanes import prefetch

# How many baskets ahead to prefetch. A judgement, which affects speed alone.
_LOOK_AHEAD = 16
# 8 KB, so that a batch of suffixes stays in the fastest cache.
_BATCH_CELLS = 2048


class Occurrences(NamedTuple):
    """Indexes ranked baskets, laid end to end in `stream`, each followed by its weight.

    The baskets of item x end at the positions `ends[bounds[x]:bounds[x + 1]]`. Walking back from
    one of those to x passes exactly the basket's later items. The stream starts with `RUN` spare
    cells, so that the walk can take whole runs.
    """

    stream: Codes
    ends: Ints
    bounds: Ints


NO_OCCURRENCES = Occurrences(np.empty(0, np.int32), np.empty(0, np.int64), np.empty(0, np.int64))


def index_occurrences(baskets: Baskets, listed: Ints, weights: Codes, distinct: int) -> Occurrences:
    """Index the baskets at the positions `listed`, each with its weight."""
    return Occurrences(*_index(baskets.items, baskets.bounds, listed, weights, distinct))


def item_ranges(distinct: int) -> list[range]:
    """Split the items into at least 64 ranges if it can, so that threads get even shares."""
    step = max(1, distinct // 64)
    return [range(first, min(first + step, distinct)) for first in range(0, distinct, step)]


@kernel_part
def suffix_room(index: Occurrences) -> int:
    """Give the length of an array for `gather_suffixes`: a batch, and then the longest basket."""
    return _BATCH_CELLS + len(index.bounds) + RUN


@kernel_part
def gather_suffixes(
    item: int, holder: int, index: Occurrences, suffixes: Codes
) -> tuple[int, int, int]:
    """Copy a batch of the item's baskets of one weight, from the item on, to `suffixes[top:]`.

    Return the next holder, `top` and the weight. Baskets are short, so a loop over each would
    spend most of its time on the mispredicted branch that ends it. A batch takes one loop.
    """
    stop, top = index.bounds[item + 1], len(suffixes)
    weight = index.stream[index.ends[holder]]
    while holder < stop and len(suffixes) - top < _BATCH_CELLS:
        upcoming = index.ends[np.uint64(min(holder + _LOOK_AHEAD, stop - 1))]
        prefetch(index.stream, upcoming - RUN)
        prefetch(index.stream, upcoming)
        end = index.ends[np.uint64(holder)]
        if index.stream[np.uint64(end)] != weight:
            break
        later = RUN
        while later == RUN:
            later = copy_back(index.stream, end, suffixes, top, np.int32(item))
            end, top = end - later, top - later
        holder, top = holder + 1, top - 1
    return holder, top, weight


@kernel_part
def count_extensions(
    item: int,
    index: Occurrences,
    min_count: int,
    suffixes: Codes,
    tally: Ints,
    extensions: Codes,
    counts: Codes,
) -> int:
    """List the later items that are frequent with `item`, in order, and return how many.

    `tally` starts as zeros and is never cleared: each call counts up from a higher floor, which
    it keeps in the last cell.
    """
    floor = tally[-1] = tally[-1] + (1 << 32)
    frequent = floor + min_count
    tally[item] = frequent  # so that it never becomes its own extension
    found = 0
    holder = index.bounds[item]
    while holder < index.bounds[item + 1]:
        holder, top, weight = gather_suffixes(item, holder, index, suffixes)
        for at in range(top, len(suffixes)):
            later = np.uint32(suffixes[np.uint64(at)])
            after = tally[later] = max(tally[later], floor) + weight
            if np.uint64(after - frequent) < np.uint64(weight):
                counts[found] = later
                found += 1
    if found * found < 4 * len(tally):
        for position in range(found):
            smaller = 0
            for other in range(found):
                smaller += int(counts[other] < counts[position])
            extensions[smaller] = counts[position]
    else:
        position = 0
        for candidate in range(item + 1, len(tally) - 1):
            if tally[candidate] >= frequent:
                extensions[position] = candidate
                position += 1
    for position in range(found):
        counts[position] = tally[extensions[position]] - floor
    return found


@kernel
def _index(
    items: Codes, bounds: Ints, listed: Ints, weights: Codes, distinct: int
) -> tuple[Codes, Ints, Ints]:
    slots = np.zeros(distinct + 2, np.int64)
    for basket in listed:
        for at in range(bounds[basket], bounds[basket + 1]):
            slots[np.uint32(items[np.uint64(at)] + 2)] += 1
    for item in range(distinct):
        slots[item + 2] += slots[item + 1]
    ends = np.empty(slots[-1], np.int64)
    stream = np.empty(RUN + len(ends) + len(listed), np.int32)
    for spare in range(RUN):
        stream[spare] = 0
    used = RUN
    for position in range(len(listed)):
        start, stop = bounds[listed[position]], bounds[listed[position] + 1]
        end = used + stop - start
        for at in range(start, stop):
            item = items[np.uint64(at)]
            stream[np.uint64(used + at - start)] = item
            ends[np.uint64(slots[np.uint32(item + 1)])] = end
            slots[np.uint32(item + 1)] += 1
        stream[end] = weights[position]
        used = end + 1
    return stream, ends, slots[:-1]
