"""Of the distinct itemsets that a search recorded, those that no other one contains."""

from functools import partial

import numpy as np

from bateia.association.data.baskets import NO_BASKETS, Baskets, end_to_end
from bateia.association.data.listing import Counted, Listing
from bateia.association.data.occurrences import Occurrences, index_occurrences
from bateia.association.mining.job import Job
from bateia.runtime.arrays import Codes, Flags
from bateia.runtime.blocks import spans
from bateia.runtime.jit import kernel

# Itemsets in one task for a thread. A judgement.
_BATCH = 1024


def uncontained(records: Listing, job: Job) -> Listing:
    """Keep the itemsets that no other contains.

    Longest first, each is compared with the kept ones that hold its rarest item.
    """
    kept: list[Counted] = []
    longer = NO_BASKETS
    masks = np.empty(0, np.int32)
    for part in reversed(records.parts):
        index = index_occurrences(longer, np.arange(len(longer)), masks, job.distinct)
        batches = [part.members[span] for span in spans(len(part.counts), _BATCH)]
        part = part.only(~np.concatenate(job.workers.map(partial(_contained, index), batches)))
        kept.append(part)
        bounds = np.arange(len(part.counts) + 1) * part.size
        longer = end_to_end([longer, Baskets(part.members.ravel(), bounds)])
        # In the place of a basket's weight, a mask of its items settles most comparisons.
        masks = np.concatenate([masks, np.bitwise_or.reduce(1 << part.members % 31, axis=1)])
    return Listing.of(kept[::-1])


@kernel
def _contained(index: Occurrences, itemsets: Codes) -> Flags:
    """Tell which itemsets lie within one of the indexed ones."""
    found = np.zeros(len(itemsets), np.bool_)
    for row in range(len(itemsets)):
        rarest, mask = itemsets[row, 0], 0
        for column in range(itemsets.shape[1]):
            mask |= 1 << itemsets[row, column] % 31
        for holder in range(index.bounds[rarest], index.bounds[rarest + 1]):
            at = index.ends[np.uint64(holder)]
            if mask & ~index.stream[np.uint64(at)]:
                continue
            column = itemsets.shape[1] - 1
            while column and index.stream[at - 1] >= itemsets[row, column]:
                at -= 1
                column -= int(index.stream[at] == itemsets[row, column])
            if not column:
                found[row] = True
                break
    return found
