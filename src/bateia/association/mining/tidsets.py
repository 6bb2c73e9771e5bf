"""Counting given itemsets by intersecting their items' tidsets: the ids of their baskets."""

from functools import partial

import numpy as np

from bateia.association.data.baskets import Baskets, ranks_of
from bateia.association.data.listing import Counted
from bateia.association.mining.job import Job
from bateia.runtime.arrays import Codes, Words
from bateia.runtime.bits import count_ones
from bateia.runtime.blocks import spans
from bateia.runtime.jit import kernel


def count_by_tidsets(baskets: Baskets, levels: list[Codes], job: Job) -> list[Counted]:
    """Count itemsets of several sizes in one pass.

    Tidsets are bitsets over a piece of the baskets at a time, to stay small.
    """
    used = np.zeros(job.distinct, np.bool_)
    for itemsets in levels:
        used[itemsets] = True
    rows = ranks_of(np.flatnonzero(used).astype(np.int32), job.distinct)
    counted = [Counted(itemsets, np.zeros(len(itemsets), np.int32)) for itemsets in levels]
    batches = [
        Counted(np.ascontiguousarray(itemsets[span]), counts[span])
        for itemsets, counts in counted
        for span in spans(len(itemsets))
    ]
    for piece in baskets.pieces():
        bits = piece.bitsets(rows, int(used.sum()))
        job.workers.map(partial(_add_counts, bits, rows), batches)
    return counted


@kernel
def _add_counts(bits: Words, rows: Codes, batch: Counted) -> None:
    """Add to each itemset's count. Neighbouring ones share the tidset of their common prefix."""
    itemsets, last = batch.members, batch.members.shape[1] - 1
    prefixes = np.empty((last + 1, bits.shape[1]), np.uint64)
    for word in range(bits.shape[1]):
        prefixes[0, word] = ~np.uint64(0)
    for row in range(len(itemsets)):
        shared = 0
        while row and shared < last and itemsets[row, shared] == itemsets[row - 1, shared]:
            shared += 1
        for column in range(shared, last):
            item = np.uint32(rows[itemsets[row, column]])
            for word in range(bits.shape[1]):
                prefixes[column + 1, word] = prefixes[column, word] & bits[item, word]
        item = np.uint32(rows[itemsets[row, last]])
        count = np.uint64(0)
        for word in range(bits.shape[1]):
            count += count_ones(prefixes[last, word] & bits[item, word])
        batch.counts[row] += count
