"""Itemsets of one size as the rows of a matrix, each row in rising order."""

import numpy as np

from bateia.runtime.arrays import Codes, Index, Ints
from bateia.runtime.jit import kernel, kernel_part

# 2**64 over the golden ratio, as in Fibonacci hashing.
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def find_rows(matrix: Codes, wanted: Codes) -> Ints:
    """Find where each wanted row first occurs in `matrix`, or -1."""
    return _find(np.ascontiguousarray(matrix, np.int32), np.ascontiguousarray(wanted, np.int32))


def distinct_rows(matrix: Codes) -> Ints:
    """Give the position of each distinct row's first occurrence."""
    return np.flatnonzero(find_rows(matrix, matrix) == np.arange(len(matrix)))


def row_order(matrix: Codes) -> Ints:
    """Give the positions of the rows in lexicographic order."""
    return np.lexsort(matrix.T[::-1])


def relabelled(matrix: Codes, labels: Codes) -> Codes:
    """Replace each item by its label, and sort each row again."""
    rows = labels.take(matrix)
    rows.sort(axis=1)
    return rows


@kernel
def _find(matrix: Codes, wanted: Codes) -> Ints:
    bits = 1
    while 1 << bits < 2 * len(matrix):
        bits += 1
    table = np.zeros(1 << bits, np.int32)  # open addressing; a slot holds a row plus one
    for row in range(len(matrix) - 1, -1, -1):
        table[_slot(table, bits, matrix, matrix, row)] = row + 1
    positions = np.empty(len(wanted), np.int64)
    for row in range(len(wanted)):
        positions[row] = table[_slot(table, bits, matrix, wanted, row)] - 1
    return positions


@kernel_part
def _slot(table: Codes, bits: int, matrix: Codes, wanted: Codes, row: int) -> Index:
    """Find the slot of the hash table that holds `wanted[row]`, or the empty one where it would."""
    digest = np.uint64(0)
    for column in range(wanted.shape[1]):
        digest = (digest + np.uint64(wanted[row, column] + 1)) * HASH_MULTIPLIER
    slot = np.int64(digest >> np.uint64(64 - bits))
    while table[slot]:
        for column in range(wanted.shape[1]):
            if matrix[table[slot] - 1, column] != wanted[row, column]:
                break
        else:
            break
        slot = (slot + 1) & (len(table) - 1)
    return slot
