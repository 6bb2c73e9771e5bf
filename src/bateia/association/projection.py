"""The baskets of one item, rewritten for the search of its class."""

import numpy as np

from bateia.association.occurrences import LOOK_AHEAD, Occurrences
from bateia.runtime.arrays import Codes, Words
from bateia.runtime.bits import trailing_zeros
from bateia.runtime.jit import kernel_part
from bateia.runtime.lanes import prefetch


@kernel_part
def project(
    item: int,
    first: int,
    stop: int,
    index: Occurrences,
    companions: Codes,
    width: int,
    slots: Codes,
    local: Codes,
    local_bounds: Codes,
    shifts: Words,
) -> tuple[int, int]:
    """Write the item's baskets as falling lists of atoms, one basket for each bit of a bitset.

    Return the words in a bitset and the pairs in these baskets. A basket with one atom supports
    nothing larger, and is dropped.
    """
    for atom in range(width):
        slots[companions[atom]] = atom + 1
    baskets = used = pairs = 0
    last_weight = 0
    for holder in range(first, stop):
        prefetch(index.stream, index.ends[np.uint64(min(holder + LOOK_AHEAD, stop - 1))] - 4)
        start = used
        at = index.ends[np.uint64(holder)] - 1
        weight = index.stream[np.uint64(at + 1)]
        while index.stream[np.uint64(at)] != item:
            slot = slots[np.uint32(index.stream[np.uint64(at)])]
            local[np.uint64(used)] = slot - 1
            used += int(slot > 0)
            at -= 1
        if used - start < 2:
            used = start
            continue
        pairs += (used - start) * (used - start - 1) // 2
        while weight != last_weight and baskets % 64:
            baskets += 1
            local_bounds[baskets] = start
        last_weight = weight
        shifts[baskets >> 6] = trailing_zeros(np.uint64(last_weight))
        baskets += 1
        local_bounds[baskets] = used
    while baskets % 64:
        baskets += 1
        local_bounds[baskets] = used
    for atom in range(width):
        slots[companions[atom]] = 0
    return baskets >> 6, pairs
