"""The triangle of all pairs, counted a row at a time, since the whole may not fit in memory."""

import numpy as np

from bateia.association.data.baskets import Baskets
from bateia.association.data.listing import Counted, stacked
from bateia.association.data.occurrences import (
    Occurrences,
    count_extensions,
    index_occurrences,
    item_ranges,
    suffix_room,
)
from bateia.association.mining.job import Job
from bateia.runtime.arrays import Codes
from bateia.runtime.jit import kernel


def frequent_pairs(baskets: Baskets, distinct: int, job: Job) -> Counted:
    """Find the frequent pairs of sorted baskets, in lexicographic order."""
    once = np.ones(len(baskets), np.int32)
    index = index_occurrences(baskets, np.arange(len(baskets)), once, distinct)
    sizes: list[int] = []

    def count_rows(rows: range) -> Counted:
        # Rows hold at most this many pairs; pages that are never written cost no memory.
        room = min(len(rows) * (distinct - rows.start), job.limits.itemsets)
        found = np.empty((3, room), np.int32)
        sizes.append(size := _count_rows(rows.start, rows.stop, index, job.min_count, found))
        job.admit(sum(sizes))
        return Counted(found[:2, :size].T.copy(), found[2, :size].copy())

    return stacked(job.workers.map(count_rows, item_ranges(distinct)))


@kernel
def _count_rows(first: int, stop: int, index: Occurrences, min_count: int, found: Codes) -> int:
    """Store the frequent pairs of these rows; return how many, or more than fit."""
    tally = np.zeros(len(index.bounds), np.int64)
    extensions = np.empty(len(index.bounds), np.int32)
    counts = np.empty(len(index.bounds), np.int32)
    suffixes = np.empty(suffix_room(index), np.int32)
    used = 0
    for item in range(first, stop):
        width = count_extensions(item, index, min_count, suffixes, tally, extensions, counts)
        if used + width > found.shape[1]:
            return used + width
        for pair in range(width):
            found[0, used], found[1, used], found[2, used] = item, extensions[pair], counts[pair]
            used += 1
    return used
