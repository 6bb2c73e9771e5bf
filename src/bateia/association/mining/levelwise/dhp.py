"""DHP, direct hashing and pruning (Park, Chen and Yu, 1995).

While it counts one size it hashes the baskets' subsets of the next, and a light bucket rules out
every candidate in it. Each pass also writes fewer and shorter baskets for the next one.
"""

from math import comb

import numpy as np

from bateia.association.data.baskets import Baskets, end_to_end
from bateia.association.data.lattice import PrefixTree, Stats
from bateia.association.data.listing import Counted, Listing
from bateia.association.mining.job import Job
from bateia.association.mining.levelwise.candidates import (
    match,
    matching_space,
    next_candidates,
    prefix_tree,
    short_batches,
)
from bateia.association.mining.levelwise.hashing import Buckets, hash_subsets, may_be_frequent
from bateia.runtime.arrays import Codes, Flags, Ints
from bateia.runtime.jit import kernel

# Knuth's multiplier for hashing, and the largest primes under 2**16 and 2**24.
_MULTIPLIER = 2_654_435_761
_FEWEST_BUCKETS, _MOST_BUCKETS = 65_521, 16_777_213
# A judgement: once fewer buckets than this reach the count, hashing costs more than it saves.
_FEW_HEAVY = 64
# Long baskets have too many subsets to hash. A judgement: this many for a piece of the baskets.
_MOST_SUBSETS = 50_000_000


def mine(
    job: Job, buckets: int | None = None, multiplier: int = _MULTIPLIER, few: int = _FEW_HEAVY
) -> tuple[Listing, Stats]:
    """Find all frequent itemsets. The other arguments fix the hash table, for tests."""
    if buckets is None:
        wanted = 32 * _subsets(job.baskets, 2) // job.min_count | 1
        buckets = min(max(wanted, _FEWEST_BUCKETS), _MOST_BUCKETS)
    no_table = Buckets(np.empty(0, np.int32), multiplier, job.min_count)
    table, baskets = no_table, job.baskets
    itemsets = np.arange(job.distinct, dtype=np.int32)[:, None]
    levels: list[Counted] = []
    work = [(job.distinct, 0, job.distinct, len(baskets), int(baskets.sizes.sum()))]
    while True:
        size = itemsets.shape[1]
        hashes = size < job.max_size and (
            size == 1 or np.count_nonzero(table.counts == job.min_count) >= max(few, 1)
        )
        following = no_table._replace(counts=np.zeros(buckets if hashes else 0, np.int32))
        with job.counting(size):
            counted, baskets, table = _read(job, baskets, itemsets, table, following)
        levels.append(counted.reaching(job.min_count))
        job.admit(len(Listing(levels)))
        if size == job.max_size:
            break
        itemsets, joined, rejected = _candidates(job, levels[-1].members, table)
        if not len(itemsets):
            break
        work.append((joined, rejected, len(itemsets), len(baskets), len(baskets.items)))
    names = "joined", "rejected_by_hash", "candidates", "baskets_read", "items_read"
    by_size = zip(names, map(list, zip(*work, strict=True)), strict=True)
    return Listing.of(levels), {"passes": len(work), **dict(by_size)}


def _read(
    job: Job, baskets: Baskets, itemsets: Codes, table: Buckets, following: Buckets
) -> tuple[Counted, Baskets, Buckets]:
    """Make one pass. Return the counts, the next baskets, and their table unless given up."""
    size, tree = itemsets.shape[1], prefix_tree(itemsets)
    counts = np.zeros(len(itemsets), np.int32)
    carried = []
    for piece in baskets.pieces():
        piece = piece.tidied(job.distinct)
        useful = np.zeros(len(piece.items), np.bool_)
        for batch in short_batches(piece, tree):
            _tally(batch.items, batch.bounds, tree, job.distinct, counts, useful)
        piece = _trimmed(piece, useful, size)
        if _subsets(piece, size + 1) * size**2 > _MOST_SUBSETS:
            # Skipping these baskets alone would undercount, so the whole table goes.
            following = following._replace(counts=following.counts[:0])
        if len(following.counts):
            useful = hash_subsets(piece.items, piece.bounds, size + 1, following, table)
            piece = _trimmed(piece, useful, size)
        carried.append(piece)
    return Counted(itemsets, counts), end_to_end(carried), following


def _candidates(job: Job, frequent: Codes, table: Buckets) -> tuple[Codes, int, int]:
    """Make the candidates that pass the table, and count those joined and those rejected."""

    def passing(itemsets: Codes) -> Codes:
        return itemsets[may_be_frequent(table, itemsets)] if len(table.counts) else itemsets

    if frequent.shape[1] > 1:
        itemsets, joined = next_candidates(frequent, job)
        kept = passing(itemsets)
        return kept, joined, len(itemsets) - len(kept)
    # Row by row, since the point is never to hold all pairs.
    rows, total = [np.empty((0, 2), np.int32)], 0
    for first in range(len(frequent) - 1):
        later = frequent[first + 1 :]
        rows.append(passing(np.hstack([np.full_like(later, frequent[first, 0]), later])))
        job.admit(total := total + len(rows[-1]))
    return np.concatenate(rows), comb(len(frequent), 2), comb(len(frequent), 2) - total


def _subsets(baskets: Baskets, size: int) -> int:
    """Count the subsets of this size in all the baskets."""
    lengths, repeats = np.unique(baskets.sizes, return_counts=True)
    return sum(comb(n, size) * int(times) for n, times in zip(lengths, repeats, strict=True))


def _trimmed(baskets: Baskets, useful: Flags, size: int) -> Baskets:
    """Keep only the useful items, in the baskets that have more than `size` of them."""
    shorter = Baskets(baskets.items[useful], np.append(0, np.cumsum(useful))[baskets.bounds])
    return shorter.take(np.flatnonzero(shorter.sizes > size))


@kernel
def _tally(
    items: Codes, bounds: Ints, tree: PrefixTree, distinct: int, counts: Codes, useful: Flags
) -> None:
    """Count the candidates, and mark the items that are useful to the next pass.

    An item is useful if it lies in as many of its basket's candidates as their size, as every item
    of a longer frequent itemset does.
    """
    first_nodes, held, queue = matching_space(tree, distinct)
    tally = np.zeros(distinct, np.int64)
    for basket in range(len(bounds) - 1):
        head, top = match(items, bounds[basket], bounds[basket + 1], tree, first_nodes, held, queue)
        for at in range(head, top):
            node = queue[at]
            counts[node - tree.level_starts[-2]] += 1
            while node:
                tally[tree.items[node]] += 1
                node = tree.parents[node]
        for at in range(bounds[basket], bounds[basket + 1]):
            useful[at] = tally[items[at]] >= len(tree.level_starts) - 2
            tally[items[at]] = 0
