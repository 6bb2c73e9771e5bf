"""A depth-first search for frequent itemsets, over bitsets that are local to each first item.

An item's *class* is the itemsets that start with it. Its search sees only the baskets that hold
the item, so bitsets stay short on sparse data. Each extension of an itemset is an *atom*: an
item, its count and its bitset. An atom that is in every basket of its itemset (a perfect
extension) is never intersected, since its subtree is a copy of its later siblings'. That saves
most of the work on dense data. With a taxonomy, an atom is never joined with its `Relatives`.
"""

import numpy as np

from bateia.association.data.occurrences import Occurrences, count_extensions, suffix_room
from bateia.association.data.taxonomy import Relatives, are_related, has_relatives
from bateia.association.mining.depth_first.projection import intersect, project, set_bits
from bateia.association.mining.depth_first.records import with_rows
from bateia.association.mining.depth_first.stack import BITS, COUNT, CURSOR, FIRST, ITEM, STOP, put
from bateia.runtime import lanes
from bateia.runtime.arrays import Codes, Flags, Floats, Index, Ints, Words
from bateia.runtime.bits import shared_ones, trailing_zeros
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.lanes import LANES

# The itemsets found have this column, ITEM and COUNT. They come depth first, siblings falling.
SIZE = 0
# After FIRST, STOP and CURSOR, a frame has the row of its first itemset found.
_FOUND = 3
# An itemset of this size has more subsets than any machine can hold.
MAX_DEPTH = 40


@kernel
def search_classes(
    first_item: int,
    stop_item: int,
    item_counts: Codes,
    index: Occurrences,
    relatives: Relatives,
    min_count: int,
    max_size: int,
    room: int,
    stopped: Flags,
) -> tuple[Codes, int]:
    """Find the itemsets of these classes, and the intersections made, or -1 if `room` ran out."""
    suffixes = np.empty(suffix_room(index), np.int32)
    tally = np.zeros(len(item_counts) + LANES)
    pair_tally = np.zeros(len(item_counts) + 1, np.int64)
    scratch = np.zeros((3, len(item_counts) + 1), np.int32)
    extensions, counts = scratch[0], scratch[1]
    frames = np.empty((MAX_DEPTH + 2, 4), np.int64)
    found = np.zeros((1024, 3), np.int32)
    used: Index = np.int64(0)
    intersections = 0
    for item in range(stop_item - 1, first_item - 1, -1):
        width = count_extensions(item, index, min_count, suffixes, pair_tally, extensions, counts)
        if has_relatives(relatives, item):
            width = _without_relatives(relatives, item, extensions, counts, width)
        searched = width if width > 1 and max_size > 2 else 0
        local, local_bounds, shifts, words, pairs = project(
            item, index, suffixes, scratch, searched
        )
        # The stack holds at most one frame a size, each narrower than the one before.
        depth = min(max_size, width, MAX_DEPTH)
        bits = np.empty((width * depth + 1, words), np.uint64)
        atoms = np.empty((width * depth + 1, 3), np.int32)
        for atom in range(width):
            put(atoms, atom, atom, extensions[atom], counts[atom])
        set_bits(width, local, local_bounds, bits)
        # Pairs of atoms are counted a word of baskets at a time, unless words are nearly empty.
        by_words = width * width * words < LANES * (8 * local_bounds[64 * words] + pairs)
        tiles = np.zeros((-(-width // LANES) if by_words else 0, words, LANES), np.uint64)
        for atom in range(width if by_words else 0):
            for word in range(words):
                tiles[atom // LANES, word, atom % LANES] = bits[atom, word]

        frames[1, FIRST], frames[1, STOP], frames[1, CURSOR] = 0, 0, 0
        frames[2, FIRST], frames[2, STOP], frames[2, CURSOR] = 0, width, width
        frames[2, _FOUND] = used + 1
        size: Index = np.int64(1)
        while size:
            used, size, made, needed = _descend(
                item, item_counts[item], size, frames, atoms, bits, shifts, found, used,
                tiles, local, local_bounds, tally, relatives, min_count, max_size, stopped,
            )  # fmt: skip
            intersections += made
            if needed > room or stopped[0]:
                return found[:0], -1
            if size:
                found = with_rows(found, min(4 * int(needed), room))
    return found[:used], intersections


@kernel_part
def _without_relatives(
    relatives: Relatives, item: int, extensions: Codes, counts: Codes, width: int
) -> int:
    """Drop the item's ancestors and descendants from its extensions, and count the rest."""
    kept = 0
    for atom in range(width):
        extensions[kept], counts[kept] = extensions[atom], counts[atom]
        kept += int(not are_related(relatives, item, extensions[atom]))
    return kept


@kernel_part
def _descend(
    item: int,
    item_count: int,
    size: Index,
    frames: Ints,
    atoms: Codes,
    bits: Words,
    shifts: Words,
    found: Codes,
    used: Index,
    tiles: Words,
    local: Codes,
    local_bounds: Codes,
    tally: Floats,
    relatives: Relatives,
    min_count: int,
    max_size: int,
    stopped: Flags,
) -> tuple[Index, Index, int, Index]:
    """Search one class, from the frame whose atoms make itemsets of `size` items.

    Return the rows of `found` in use, the size to resume at (0 when done), the intersections
    made, and the rows needed: the search pauses when `found` is too short.
    """
    intersections = 0
    if size == 1:
        if used == len(found):
            return used, size, 0, used + 1
        found[used, SIZE], found[used, ITEM], found[used, COUNT] = 1, item, item_count
        used += 1
        size = 2
    while size > 1 and not stopped[0]:
        atom, stop = frames[size, CURSOR] - 1, frames[size, STOP]
        if atom < frames[size, FIRST]:
            size -= 1
            continue
        count = atoms[atom, COUNT]
        parent_count = atoms[frames[size - 1, CURSOR], COUNT] if size > 2 else item_count
        own_item = atoms[atom, ITEM]
        # Copies of its siblings' subtrees would put an atom beside its relatives.
        is_related = has_relatives(relatives, own_item)
        perfect = count == parent_count and not is_related
        siblings_start, siblings_stop = frames[size, _FOUND], used
        needed = used + 1
        if perfect and size < max_size:
            for row in range(siblings_start, siblings_stop):
                needed += int(found[np.uint64(row), SIZE] < max_size)
        if needed > len(found):
            return used, size, intersections, needed
        frames[size, CURSOR] = atom
        found[used, SIZE], found[used, ITEM], found[used, COUNT] = size, own_item, count
        used += 1
        if size == max_size:
            continue
        if perfect:
            for row in range(siblings_start, siblings_stop):
                source, copy = np.uint64(row), np.uint64(used)
                if found[source, SIZE] < max_size:
                    found[copy, SIZE] = found[source, SIZE] + 1
                    found[copy, ITEM] = found[source, ITEM]
                    found[copy, COUNT] = found[source, COUNT]
                    used += 1
            continue

        counted = size == 2
        if counted and len(tiles):
            _count_by_words(atom, bits, shifts, tiles, tally)
        elif counted:
            _count_by_baskets(atom, stop, bits, shifts, local, local_bounds, tally)
        top = stop
        own_bits = np.uint32(atoms[atom, BITS])
        for later in range(atom + 1, stop):
            other = np.uint64(later)
            if counted and tally[other] < min_count:
                continue
            if is_related and are_related(relatives, own_item, atoms[other, ITEM]):
                continue
            if atoms[other, COUNT] == parent_count:
                together = count
                bitset: Index = own_bits
            elif counted and size + 1 == max_size:
                # The search ends there, and never reads the bitset.
                together, bitset = int(tally[other]), own_bits
            else:
                intersections += 1
                bitset = top
                other_bits = np.uint32(atoms[other, BITS])
                together = intersect(bits, own_bits, other_bits, np.uint64(top), shifts)
            if together >= min_count:
                put(atoms, top, bitset, atoms[other, ITEM], together)
                top += 1
        if top > stop:
            size += 1
            frames[size, FIRST], frames[size, STOP], frames[size, CURSOR] = stop, top, top
            frames[size, _FOUND] = used
    return used, 0, intersections, used


@kernel_part
def _count_by_words(atom: int, bits: Words, shifts: Words, tiles: Words, tally: Floats) -> None:
    """Count this atom's baskets with each later one. `tiles` holds the bitsets, one a lane."""
    words = bits.shape[1]
    for tile in range((atom + 1) // LANES, len(tiles)):
        together = lanes.fill(0.0)
        for word in range(words):
            ones = shared_ones(tiles, (tile * words + word) * LANES, bits[np.uint64(atom), word])
            weight = lanes.fill(float(1 << np.int64(shifts[word])))
            together = lanes.multiply_add(ones, weight, together)
        lanes.store(tally, tile, together)


@kernel_part
def _count_by_baskets(
    atom: int,
    width: int,
    bits: Words,
    shifts: Words,
    local: Codes,
    local_bounds: Codes,
    tally: Floats,
) -> None:
    """Count this atom's baskets with each later one, by reading the baskets that hold it."""
    for later in range(atom + 1, width):
        tally[np.uint64(later)] = 0
    for word in range(bits.shape[1]):
        remaining = bits[atom, word]
        weight = float(1 << np.int64(shifts[word]))
        while remaining:
            at = np.int64(local_bounds[np.uint64(64 * word) + trailing_zeros(remaining)])
            remaining &= remaining - np.uint64(1)
            while local[np.uint64(at)] >> 6 != atom:
                tally[np.uint32(local[np.uint64(at)] >> 6)] += weight
                at += 1
