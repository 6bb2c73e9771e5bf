"""The counts to mine at when the user gives none: as low as a budget of itemsets allows."""

import math
from collections.abc import Callable

import numpy as np

from bateia.association.data.lattice import Lattice, Level, Stats
from bateia.association.data.listing import as_listing
from bateia.association.mining.miners import Mining
from bateia.errors import LimitError

# Stands for no cap: no itemset is this long.
ANY_SIZE = 2**31
# The next three are from the recipe for rules with no options, found by trial on six basket files.
DEFAULT_SIZE = 3
LEAST_COUNT = 5
SETS_PER_SIZE = 100_000
# A judgement: itemsets are read as they are, while the sets behind rules are first tested.
LISTED_PER_SIZE = 1_000
# A trial is given up once it finds this many times `SETS_PER_SIZE`. The factor is a judgement.
_OVERSHOOT = 10


def least_count(mining: Mining) -> int:
    """Give the lowest count that is ever chosen, which is lower still for a tiny file."""
    return LEAST_COUNT if mining.total >= 100 else 2


def counts_within_budget(mining: Mining, longest: int, budget: int) -> tuple[list[int], bool]:
    """Find, for pairs, triples and so on, the smallest count that leaves `budget` sets at most; and
    whether the last size has no set left because more than that tie at its highest count.

    Counts never fall as sets grow. The list ends early at a size that has no sets.
    """
    count = least_count(mining)
    counts = []
    for size in range(2, longest + 1):
        before = count
        count, any_left = _smallest_count(mining, size, count, budget)
        counts.append(count)
        if not any_left:
            return counts, count > before
    return counts, False


def count_for_kind(mining: Mining, max_size: int | None, kind: str) -> tuple[int, bool]:
    """Find a count that leaves `LISTED_PER_SIZE` closed or maximal sets at most of each size from
    two items up, and whether it leaves none of them because too many tie just under it.

    It is the count for all pairs if that will do. Maximal sets do not always thin out as the
    count rises, so a lower one may fit too.
    """
    (low,), tied = counts_within_budget(mining, 2, LISTED_PER_SIZE)
    low -= tied
    trial = mining.within(mining.distinct_items + SETS_PER_SIZE)
    count = start = low
    high, any_left = mining.total + 1, False
    while low < high:
        try:
            parts = as_listing(trial.itemsets(count, max_size, "auto", kind)[0]).parts
        except LimitError:
            low = count + 1
        else:
            sets = [len(part.counts) for part in parts if part.size > 1]
            if max(sets, default=0) > LISTED_PER_SIZE:
                low = count + 1
            else:
                high, any_left = count, bool(sets)
        count = math.isqrt(low * high)
    return low, low > start and not any_left


def highest_count(
    mining: Mining, size: int, under: int, best_in: Callable[[Lattice], int]
) -> int | None:
    """Seek the highest count that `best_in` finds in sets of up to `size` items, given that it
    finds none (0) at the count `under`. None if there are too many sets to look through."""
    trial = mining.within(mining.distinct_items + _OVERSHOOT * SETS_PER_SIZE)
    low, high = 0, min(under, int(mining.source.item_counts.max()) + 1)
    while high - low > 1:
        count = (low + high) // 2
        try:
            if best := best_in(trial.frequent(count, size)[0]):
                return best
            high = count
        except LimitError:
            low = count
    return None if low else 0


def _smallest_count(mining: Mining, size: int, low: int, budget: int) -> tuple[int, bool]:
    """Find the lowest count that leaves `budget` sets of a size at most, and if any is left."""
    room = mining.distinct_items + size * budget + _OVERSHOOT * SETS_PER_SIZE
    trial, high, any_left = mining.within(room), mining.total + 1, False
    count = guess = _guess(mining, size, low, budget)
    descends = guess > low
    while low < high:
        try:
            found = trial.frequent(count, size)[0].levels[size - 1 :]
        except LimitError:
            low = count + 1
        else:
            if found and len(found[0]) > budget:
                counts = np.sort(found[0].counts)
                first_left_out = int(counts[-budget - 1])
                return first_left_out + 1, bool(counts[-1] > first_left_out)
            high, any_left = count, bool(found)
        count = min(math.isqrt(low * high), 2 * low)
        if descends and high <= guess:
            count = max(math.isqrt(low * high), high // 2)
    return low, any_left


def _guess(mining: Mining, size: int, low: int, budget: int) -> int:
    """Choose the count at which the search starts, which does not change the answer.

    On a cluster too low a count is slow to fail, so the search comes down from what a sample
    says: halved, since chance inflates it.
    """
    sample = mining.of_sample()
    if not sample or math.comb(mining.distinct_items, size) <= _OVERSHOOT * budget:
        return low
    in_sample = counts_within_budget(sample, size, budget)[0][-1]
    return min(max(low, in_sample * mining.total // max(2 * sample.total, 1)), mining.total)


def mine_by_size(
    mining: Mining, counts: list[int], longest: int, miner: str
) -> tuple[Lattice, Stats]:
    """Mine pairs at `counts[0]`, triples at the next, and all longer sets at the last."""
    sizes = {count: size for size, count in enumerate(counts, 2)} | {counts[-1]: longest}
    lattice, stats = mining.frequent(counts[0], sizes.pop(counts[0]), miner)
    for count, size in sizes.items():
        longer, stats = mining.frequent(count, size, miner)
        lattice = _continued(lattice, longer, count)
    return lattice, stats


def _continued(short: Lattice, long: Lattice, long_count: int) -> Lattice:
    """Continue `short` with the longer sets of `long`, which was mined at a higher count."""
    ranks = np.zeros(short.codes.max(initial=0) + 1, np.int32)
    ranks[short.codes] = np.arange(len(short.codes))
    levels = list(short.levels)
    for level in long.levels[len(levels) :]:
        parents = np.flatnonzero(levels[-1].counts >= long_count).astype(np.int32)
        levels.append(Level(parents[level.parents], ranks[long.codes[level.items]], level.counts))
    return Lattice(levels, short.codes)
