"""The stack of a depth-first search over bitsets. A frame is the atoms that extend one itemset."""

import numpy as np

from bateia.association.mining.depth_first.classes import Atoms
from bateia.association.mining.depth_first.records import with_rows
from bateia.runtime.arrays import Codes, Index, Ints, Words
from bateia.runtime.jit import kernel, kernel_part

# Columns of an atom on the stack: its row among the bitsets, its item and its count.
BITS, ITEM, COUNT = range(3)
# Columns of a frame: its atoms' range, the next one to visit, and the size of their prefix.
FIRST, STOP, CURSOR, SIZE = range(4)


@kernel
def search_space(atoms: Atoms) -> tuple[Codes, Words, Ints, Codes]:
    """Allocate a stack, the bitsets with the class's own first, frames, and the current itemset.

    The atom at a place of the stack keeps a new bitset in the row of that place plus the width.
    """
    width = len(atoms.items)
    stack = np.empty((4 * width + 4, 3), np.int32)
    path = np.empty(width + 2, np.int32)
    path[0] = atoms.item
    bits = with_rows(atoms.bits, width + len(stack))
    return stack, bits, np.empty((width + 2, 4), np.int64), path


@kernel_part
def put(stack: Codes, place: Index, row: Index, item: Index, count: Index) -> None:
    """Write an atom at a place of the stack."""
    stack[place, BITS], stack[place, ITEM], stack[place, COUNT] = row, item, count


@kernel_part
def sort_atoms(stack: Codes, first: Index, stop: Index, sign: int) -> None:
    """Sort atoms by rising count, or by falling count if `sign` is -1. Ties go by rank."""
    for unsorted in range(first + 1, stop):
        row, item, count = stack[unsorted, BITS], stack[unsorted, ITEM], stack[unsorted, COUNT]
        place = unsorted
        while place > first:
            gap = sign * (stack[place - 1, COUNT] - count)
            if gap < 0 or (gap == 0 and stack[place - 1, ITEM] < item):
                break
            before = place - 1
            put(stack, place, stack[before, BITS], stack[before, ITEM], stack[before, COUNT])
            place = before
        put(stack, place, row, item, count)
