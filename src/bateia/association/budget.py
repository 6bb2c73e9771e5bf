"""The counts to mine rules at when the user gives none: as low as a budget of itemsets allows."""

import math

import numpy as np

from bateia.association.lattice import Lattice, Level
from bateia.association.miners import Mining
from bateia.errors import LimitError

SETS_PER_SIZE = 100_000
LEAST_COUNT = 5
# A trial may find this many times the budget before it is given up for a higher count.
_OVERSHOOT = 10


def counts_within_budget(mining: Mining, longest: int) -> list[int]:
    """For pairs, triples and so on, the smallest count that leaves `SETS_PER_SIZE` sets at most.

    Counts never fall as sets grow. The list ends early at a size that has no sets.
    """
    count = LEAST_COUNT if mining.total >= 100 else 2
    counts = []
    for size in range(2, longest + 1):
        count, any_left = _smallest_count(mining, size, count)
        counts.append(count)
        if not any_left:
            break
    return counts


def _smallest_count(mining: Mining, size: int, low: int) -> tuple[int, bool]:
    room = mining.distinct_items + (size + _OVERSHOOT) * SETS_PER_SIZE
    trial, high, any_left = mining.within(room), mining.total + 1, False
    count = guess = _guess(mining, size, low)
    descends = guess > low
    while low < high:
        try:
            found = trial.frequent(count, size)[0].levels[size - 1 :]
        except LimitError:
            low = count + 1
        else:
            if found and len(found[0]) > SETS_PER_SIZE:
                counts = np.sort(found[0].counts)
                first_left_out = int(counts[-SETS_PER_SIZE - 1])
                return first_left_out + 1, bool(counts[-1] > first_left_out)
            high, any_left = count, bool(found)
        count = min(math.isqrt(low * high), 2 * low)
        if descends and high <= guess:
            count = max(math.isqrt(low * high), high // 2)
    return low, any_left


def _guess(mining: Mining, size: int, low: int) -> int:
    """Where to start, which does not change the answer. On a cluster too low a count is slow to
    fail, so the search comes down from what a sample says: halved, since chance inflates it."""
    sample = mining.of_sample()
    if not sample or math.comb(mining.distinct_items, size) <= _OVERSHOOT * SETS_PER_SIZE:
        return low
    in_sample = counts_within_budget(sample, size)[-1]
    return min(max(low, in_sample * mining.total // max(2 * sample.total, 1)), mining.total)


def grafted(short: Lattice, long: Lattice, long_count: int) -> Lattice:
    """`short`, continued with the longer sets of `long`, which was mined at a higher count."""
    ranks = np.zeros(short.codes.max(initial=0) + 1, np.int32)
    ranks[short.codes] = np.arange(len(short.codes))
    levels = list(short.levels)
    for level in long.levels[len(levels) :]:
        parents = np.flatnonzero(levels[-1].counts >= long_count).astype(np.int32)
        levels.append(Level(parents[level.parents], ranks[long.codes[level.items]], level.counts))
    return Lattice(levels, short.codes)
