"""DIC, dynamic itemset counting (Brin, Motwani, Ullman and Tsur, 1997).

The baskets are read round and round in blocks. An itemset starts at the first boundary where all
its subsets have reached the count, and stops once it has seen every block, so sizes share passes.
"""

from itertools import cycle
from math import comb

import numpy as np

from bateia.association.data.baskets import Baskets, ranks_of
from bateia.association.data.itemset_rows import find_rows, relabelled, row_order
from bateia.association.data.lattice import Stats
from bateia.association.data.listing import Counted, Listing
from bateia.association.mining.job import Job
from bateia.association.mining.levelwise.candidates import count_candidates, next_candidates
from bateia.runtime.arrays import Codes, Flags, Ints
from bateia.runtime.jit import kernel
from bateia.runtime.limits import limit_error

# A judgement. More blocks start itemsets sooner, and make candidates more often.
_BLOCKS = 10


def mine(job: Job, block_size: int | None = None) -> tuple[Listing, Stats]:
    """Find all frequent itemsets. `block_size` fixes the blocks, for tests."""
    total = len(job.baskets)
    step = block_size or -(-total // _BLOCKS)
    blocks = [job.baskets[at : min(at + step, total)] for at in range(0, total, step)]
    blocks = [block.tidied(job.distinct) for block in blocks]
    singles = _Listed(job, 1)
    singles.start(np.arange(job.distinct, dtype=np.int32)[:, None], len(blocks))
    sizes: list[_Listed | _Pairs] = [singles]
    blocks_read = baskets_read = most_active = 0
    for block in cycle(blocks):
        active = [place for place, size in enumerate(sizes) if size.ends_at > blocks_read]
        if not active:
            break
        with job.counting(active[-1] + 1):
            grew = [place for place in active if sizes[place].read(block, blocks_read)]
            blocks_read, baskets_read = blocks_read + 1, baskets_read + len(block)
            most_active = max(most_active, len(active))
            job.admit(sum(size.reached for size in sizes))
            for place in (place for place in grew if place + 1 < job.max_size):
                if place + 1 == len(sizes):
                    sizes.append(_Listed(job, place + 2) if place else _Pairs(job))
                subsets = sizes[place].frequent().members
                sizes[place + 1].extend(subsets, blocks_read + len(blocks))
    return Listing.of([size.frequent() for size in sizes]), {
        "passes": baskets_read / total,
        "blocks_read": blocks_read,
        "baskets_read": baskets_read,
        "candidates": [size.started for size in sizes if size.started],
        "most_sizes_at_once": most_active,
    }


class _Listed:
    """Counts the itemsets of one size that have started, each until its own block boundary."""

    def __init__(self, job: Job, size: int) -> None:
        self._job = job
        self._all = Counted(np.empty((0, size), np.int32), np.empty(0, np.int32))
        self._stops = np.empty(0, np.int64)
        self.started = self.reached = self.ends_at = 0

    def extend(self, subsets: Codes, stop: int) -> None:
        self.start(next_candidates(subsets, self._job)[0], stop)

    def start(self, itemsets: Codes, stop: int) -> None:
        """Take on these itemsets, among which are all the earlier ones."""
        if len(itemsets) > self.started:
            earlier = find_rows(self._all.members, itemsets)
            self._all = Counted(itemsets, np.append(self._all.counts, np.int32(0))[earlier])
            self._stops = np.append(self._stops, stop)[earlier]
            self.started, self.ends_at = len(itemsets), stop

    def read(self, block: Baskets, boundary: int) -> bool:
        """Count the block. Tell whether more itemsets have now reached the count."""
        job, active, before = self._job, self._stops > boundary, self.reached
        counted = count_candidates(block.blocks(job.workers), self._all.members[active], job)
        self._all.counts[active] += counted.counts
        self.reached = int(np.count_nonzero(self._all.counts >= job.min_count))
        return self.reached > before

    def frequent(self) -> Counted:
        return self._all.reaching(self._job.min_count)


class _Pairs:
    """Does the same for pairs, which are too many to list: their counters form a triangle.

    Each item gets the next row when it reaches the count, so a row's pairs start and stop as one.
    """

    def __init__(self, job: Job) -> None:
        self._job = job
        self._items = np.empty(0, np.int32)
        self._stops = np.empty(0, np.int64)
        self._triangle = np.empty(0, np.int32)
        self.started = self.reached = self.ends_at = 0

    def extend(self, subsets: Codes, stop: int) -> None:
        """Start a row of pairs for each item that has just reached the count."""
        rows = len(subsets)
        if rows * rows > self._job.limits.cells:
            raise limit_error(self._job.limits, "cells", rows=rows, columns=rows)
        self._items = np.append(self._items, np.setdiff1d(subsets, self._items))
        self._stops = np.append(self._stops, np.full(rows - len(self._stops), stop))
        self._triangle = np.pad(self._triangle, (0, comb(rows, 2) - self.started))
        self.started, self.ends_at = len(self._triangle), stop if rows > 1 else 0

    def read(self, block: Baskets, boundary: int) -> bool:
        """Count the block. Tell whether more pairs have now reached the count."""
        job, before = self._job, self.reached
        for piece in block.recoded(ranks_of(self._items, job.distinct)).pieces():
            self.reached += _count_pairs(
                piece.items, piece.bounds, self._stops > boundary, self._triangle, job.min_count
            )
        return self.reached > before

    def frequent(self) -> Counted:
        """List the pairs that have reached the count, in lexicographic order."""
        cells = np.flatnonzero(self._triangle >= self._job.min_count)
        row_starts = np.cumsum(np.arange(len(self._items))) - np.arange(len(self._items))
        rows = np.searchsorted(row_starts, cells, "right") - 1
        pairs = relabelled(np.column_stack([cells - row_starts[rows], rows]), self._items)
        return Counted(pairs, self._triangle[cells]).only(row_order(pairs))


@kernel
def _count_pairs(items: Codes, bounds: Ints, active: Flags, triangle: Codes, min_count: int) -> int:
    """Count the pairs of the active rows, and return how many have just reached the count."""
    reached = 0
    for basket in range(len(bounds) - 1):
        for at in range(bounds[basket], bounds[basket + 1]):
            row = np.int64(items[at])
            for earlier in range(bounds[basket], at if active[row] else 0):
                cell = np.uint64(row * (row - 1) // 2 + items[earlier])
                triangle[cell] += 1
                reached += int(triangle[cell] == min_count)
    return reached
