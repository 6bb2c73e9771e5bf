"""The baskets of one item, rewritten for the search of its class."""

import numpy as np

from bateia.association.occurrences import LOOK_AHEAD, Occurrences
from bateia.runtime.arrays import Codes, Index, Words
from bateia.runtime.bits import count_ones, trailing_zeros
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


@kernel_part
def set_bits(width: int, local: Codes, local_bounds: Codes, bits: Words) -> None:
    """Turn projected baskets into one row of `bits` for each atom."""
    for atom in range(width):
        for word in range(bits.shape[1]):
            bits[atom, word] = 0
    for basket in range(64 * bits.shape[1]):
        bit = np.uint64(1) << np.uint64(basket & 63)
        for at in range(local_bounds[basket], local_bounds[basket + 1]):
            bits[np.uint32(local[np.uint64(at)]), basket >> 6] |= bit


@kernel_part
def intersect(bits: Words, left: Index, right: Index, result: Index, shifts: Words) -> Index:
    """Store the baskets that two rows share in a third, and return their total weight."""
    count = np.uint64(0)
    for word in range(bits.shape[1]):
        both = bits[left, word] & bits[right, word]
        bits[result, word] = both
        count += count_ones(both) << shifts[word]
    return np.int64(count)
