"""Itemsets of mixed sizes as a search finds them, in one array that grows.

After a header of two cells, each record is a size, a count and that many items.
"""

from typing import TypeVar

import numpy as np

from bateia.association.data.listing import Counted, Listing
from bateia.runtime.arrays import Codes, Index, Ints, Words
from bateia.runtime.jit import kernel

Stack = TypeVar("Stack", Codes, Words)

# The cells in use, and the itemsets as a limit counts them: a very long one is several.
USED, LOAD = range(2)
_HEADER = 2
# A judgement: each 32 items count as one more itemset, so that the limit also bounds memory.
_ITEMS_PER_LOAD = 32
# Past this load, `USED` would overflow.
MOST_LOAD = 2**31 // (_ITEMS_PER_LOAD + 4)


@kernel
def no_records() -> Codes:
    """Make an array of records that has only its header."""
    records = np.empty(256, np.int32)
    records[USED], records[LOAD] = _HEADER, 0
    return records


@kernel
def with_record(records: Codes, items: Codes, size: Index, count: Index) -> Codes:
    """Add the first `size` items. The array returned may be a new one."""
    used = records[USED]
    if used + size + 2 > len(records):
        larger = np.empty(2 * (used + size + 2), np.int32)
        for cell in range(used):
            larger[cell] = records[cell]
        records = larger
    records[used], records[used + 1] = size, count
    for position in range(size):
        records[used + 2 + position] = items[position]
    records[USED] += size + 2
    records[LOAD] += 1 + size // _ITEMS_PER_LOAD
    return records


@kernel
def with_rows(matrix: Stack, rows: Index) -> Stack:
    """Copy a search's stack into one with this many rows."""
    larger = np.empty((int(rows), matrix.shape[1]), matrix.dtype)
    for row in range(len(matrix)):
        for column in range(matrix.shape[1]):
            larger[row, column] = matrix[row, column]
    return larger


def listed(parts: list[Codes], distinct: int) -> Listing:
    """Group the records by size, in the order found, each with its items in rising order."""
    how_many = np.zeros(distinct + 1, np.int64)
    for records in parts:
        _count_sizes(records, how_many)
    cells = how_many * np.arange(distinct + 1)
    rows, starts = np.cumsum(how_many) - how_many, np.cumsum(cells) - cells
    members, counts = np.empty(cells.sum(), np.int32), np.empty(how_many.sum(), np.int32)
    for records in parts:
        _place(records, starts, rows, members, counts)
    found = [
        Counted(
            members[starts[size] - cells[size] : starts[size]].reshape(-1, size),
            counts[rows[size] - how_many[size] : rows[size]],
        )
        for size in np.flatnonzero(how_many)
    ]
    for part in found:
        part.members.sort(axis=1)
    return Listing(found)


@kernel
def _count_sizes(records: Codes, how_many: Ints) -> None:
    at = _HEADER
    while at < records[USED]:
        how_many[records[at]] += 1
        at += records[at] + 2


@kernel
def _place(records: Codes, starts: Ints, rows: Ints, members: Codes, counts: Codes) -> None:
    """Copy each record to the next free row for its size, moving `starts` and `rows` on."""
    at = _HEADER
    while at < records[USED]:
        size = records[at]
        counts[rows[size]] = records[at + 1]
        for position in range(size):
            members[starts[size] + position] = records[at + 2 + position]
        rows[size] += 1
        starts[size] += size
        at += size + 2
