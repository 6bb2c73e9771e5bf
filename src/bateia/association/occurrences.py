"""Where each item occurs, and from that which later items occur with it."""

from typing import NamedTuple

import numpy as np

from bateia.association.baskets import Baskets
from bateia.runtime.arrays import Codes, Ints
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.lanes import prefetch

LOOK_AHEAD = 8


class Occurrences(NamedTuple):
    """Ranked baskets laid end to end in `stream`, each followed by its weight.

    The baskets of item x end at the positions `ends[bounds[x]:bounds[x + 1]]`. Walking back from
    one of those to x passes exactly the basket's later items.
    """

    stream: Codes
    ends: Ints
    bounds: Ints


def index_occurrences(baskets: Baskets, listed: Ints, weights: Codes, distinct: int) -> Occurrences:
    """Index the baskets at the positions `listed`, each with its weight."""
    return Occurrences(*_index(baskets.items, baskets.bounds, listed, weights, distinct))


def item_ranges(distinct: int) -> list[range]:
    """Work for threads, in pieces small enough to balance."""
    step = max(1, distinct // 64)
    return [range(first, min(first + step, distinct)) for first in range(0, distinct, step)]


@kernel_part
def count_companions(
    item: int, index: Occurrences, min_count: int, tally: Ints, companions: Codes, counts: Codes
) -> int:
    """List the later items that are frequent with `item`, in order, and return how many.

    `tally` starts as zeros and is never cleared: each call counts up from a higher floor, which
    it keeps in the last cell.
    """
    floor = tally[-1] = tally[-1] + (1 << 32)
    frequent = floor + min_count
    found = 0
    stop = index.bounds[item + 1]
    for holder in range(index.bounds[item], stop):
        prefetch(index.stream, index.ends[np.uint64(min(holder + LOOK_AHEAD, stop - 1))] - 4)
        at = index.ends[np.uint64(holder)] - 1
        weight = index.stream[np.uint64(at + 1)]
        while index.stream[np.uint64(at)] != item:
            later = np.uint32(index.stream[np.uint64(at)])
            before = max(tally[later], floor)
            tally[later] = before + weight
            if (before < frequent) & (before + weight >= frequent):
                counts[found] = later
                found += 1
            at -= 1
    if found * found < 4 * len(tally):
        for position in range(found):
            smaller = 0
            for other in range(found):
                smaller += int(counts[other] < counts[position])
            companions[smaller] = counts[position]
    else:
        position = 0
        for candidate in range(item + 1, len(tally) - 1):
            if tally[candidate] >= frequent:
                companions[position] = candidate
                position += 1
    for position in range(found):
        counts[position] = tally[companions[position]] - floor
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
    stream = np.empty(len(ends) + len(listed), np.int32)
    used = 0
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
