"""The baskets of one item, rewritten for the search of its class."""

import numpy as np

from bateia.association.data.occurrences import Occurrences, gather_suffixes
from bateia.runtime.arrays import Codes, Index, Words
from bateia.runtime.bits import LINE, intersect_line, trailing_zeros
from bateia.runtime.jit import kernel, kernel_part


@kernel
def project(
    item: int, index: Occurrences, suffixes: Codes, scratch: Codes, width: int
) -> tuple[Codes, Codes, Words, int, int]:
    """Write the item's baskets as falling lists of atoms, one basket for each bit of a bitset.

    The rows of `scratch` hold the `width` atoms' items, their counts, and zeros. A cell of `local`
    is 64 times an atom, plus the basket's bit in its word. Return `local`, its bounds, the shifts,
    the words in a bitset and the pairs in these baskets. A width of 0 gives no baskets.
    """
    extensions, counts, slots = scratch[0], scratch[1], scratch[2]
    first, stop = index.bounds[item], index.bounds[item + (1 if width else 0)]
    occurrences = 0
    for atom in range(width):
        occurrences += min(counts[atom], stop - first)
    # A change of weight starts a new word, there are at most 31 weights, and lines are whole.
    shifts = np.zeros((stop - first) // 64 + 32 + LINE, np.uint64)
    local = np.empty(occurrences + 1, np.int32)
    local_bounds = np.zeros(64 * len(shifts) + 1, np.int32)
    for atom in range(width):
        slots[extensions[atom]] = atom + 1
    baskets = used = last_weight = 0
    holder = first
    while holder < stop:
        holder, top, weight = gather_suffixes(item, holder, index, suffixes)
        if weight != last_weight:
            baskets, last_weight = _padded(local_bounds, baskets, 64, used), weight
        first_word = baskets >> 6
        # Sums of flags stand in for branches, which no processor could predict here.
        for at in range(len(suffixes) - 1, top - 1, -1):
            later = suffixes[np.uint64(at)]
            slot = slots[np.uint32(later)]
            local[np.uint64(used)] = (slot - 1) << 6 | baskets & 63
            used += int(slot > 0)
            local_bounds[np.uint64(baskets + 1)] = used
            baskets += int(later == item)
        for word in range(first_word, (baskets + 63) >> 6):
            shifts[word] = trailing_zeros(np.uint64(weight))
    pairs = 0
    for basket in range(baskets):
        size = local_bounds[basket + 1] - local_bounds[basket]
        pairs += size * (size - 1) >> 1
    for atom in range(width):
        slots[extensions[atom]] = 0
    return local, local_bounds, shifts, _padded(local_bounds, baskets, 64 * LINE, used) >> 6, pairs


@kernel_part
def _padded(local_bounds: Codes, baskets: int, multiple: int, used: int) -> int:
    """Add empty baskets up to a multiple, and return how many there are then."""
    padded = (baskets + multiple - 1) // multiple * multiple
    for basket in range(baskets, padded):
        local_bounds[np.uint64(basket + 1)] = used
    return padded


@kernel_part
def set_bits(width: int, local: Codes, local_bounds: Codes, bits: Words) -> None:
    """Turn projected baskets into one row of `bits` for each atom."""
    for atom in range(width):
        for word in range(bits.shape[1]):
            bits[atom, word] = 0
    for word in range(bits.shape[1]):
        for at in range(local_bounds[64 * word], local_bounds[64 * word + 64]):
            cell = local[np.uint64(at)]
            bits[np.uint32(cell >> 6), word] |= np.uint64(1) << np.uint64(cell & 63)


@kernel_part
def intersect(bits: Words, left: Index, right: Index, result: Index, shifts: Words) -> Index:
    """Store the baskets that two rows share in a third, and return their total weight."""
    words, count = bits.shape[1], 0
    one, other, both = np.int64(left) * words, np.int64(right) * words, np.int64(result) * words
    for word in range(0, words, LINE):
        count += intersect_line(bits, one + word, other + word, both + word, shifts, word)
    return count
