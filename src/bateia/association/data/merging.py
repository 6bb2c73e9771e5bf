"""Equal baskets merged into weighted ones, which shrinks dense data many times over."""

import numpy as np

from bateia.association.data.baskets import Baskets
from bateia.association.data.itemset_rows import HASH_MULTIPLIER
from bateia.runtime.arrays import Codes, Ints
from bateia.runtime.jit import kernel


def merge_equal(baskets: Baskets) -> tuple[Ints, Codes]:
    """List the distinct baskets and their weights, lightest first. Single items are left out.

    Weights are powers of two, so that a word of a bitset can have one weight: a basket seen 13
    times is listed with 1, with 4 and with 8.
    """
    listed = in_powers_of_two(_count_repeats(baskets.items, baskets.bounds))
    powers = 1 << np.arange(len(listed), dtype=np.int32)
    return np.concatenate(listed), np.repeat(powers, [len(part) for part in listed])


def in_powers_of_two(repeats: Codes | Ints) -> list[Ints]:
    """List the positions of the repeats that include a 1, then of those with a 2, a 4 and so on."""
    listed, left = [np.flatnonzero(repeats & 1 != 0)], np.flatnonzero(repeats > 1)
    while len(left):
        rest = repeats[left] >> len(listed)
        listed.append(left[rest & 1 != 0])
        left = left[rest > 1]
    return listed


def longest_repeated(baskets: Baskets, times: int) -> int:
    """Find the size of the longest basket of two items or more that occurs this often, or 0."""
    return int(baskets.sizes[_count_repeats(baskets.items, baskets.bounds) >= times].max(initial=0))


@kernel
def _count_repeats(items: Codes, bounds: Ints) -> Codes:
    """Count how often each basket occurs, and store that with its first occurrence."""
    repeats = np.zeros(len(bounds) - 1, np.int32)
    bits = 1
    while 1 << bits < 2 * len(repeats):
        bits += 1
    table = np.zeros(1 << bits, np.int32)  # open addressing; a slot holds a basket plus one
    for basket in range(len(repeats)):
        start, size = bounds[basket], bounds[basket + 1] - bounds[basket]
        if size < 2:
            continue
        digest = np.uint64(0)
        for at in range(start, start + size):
            digest = (digest + np.uint64(items[np.uint64(at)] + 1)) * HASH_MULTIPLIER
        slot = np.int64(digest >> np.uint64(64 - bits))
        while table[slot]:
            other = bounds[table[slot] - 1]
            if bounds[table[slot]] - other == size:
                differences = 0
                for offset in range(size):
                    differences |= (
                        items[np.uint64(start + offset)] ^ items[np.uint64(other + offset)]
                    )
                if differences == 0:
                    break
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] == 0:
            table[slot] = basket + 1
        repeats[table[slot] - 1] += 1
    return repeats
