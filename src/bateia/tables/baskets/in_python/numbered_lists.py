"""Long lists of lists of item numbers, coded where they lie, with no flat list in between."""

from typing import Any

import numpy as np
import polars as pl

from bateia.runtime import objects
from bateia.runtime.arrays import Codes, Flags, Ints
from bateia.runtime.jit import kernel, kernel_part
from bateia.tables.baskets.coding import CodedBaskets, Vocabulary

# A judgement: fewer baskets are read in about a millisecond anyway, with nothing to compile.
_LEAST_BASKETS = 2000


def from_numbered_lists(baskets: list[Any]) -> CodedBaskets | None:
    """Code many plain lists of small, plain integers from zero up. Give None for anything else."""
    if len(baskets) < _LEAST_BASKETS or not _opens_with_numbers(baskets):
        return None
    if not objects.are_readable():
        return None
    addresses = id(baskets), id(list), id(int)
    bounds = np.zeros(len(baskets) + 1, np.int64)
    if _read(*addresses, bounds, np.empty(0, np.int32), np.empty(0, np.bool_)) < 0:
        return None
    items = np.empty(bounds[-1], np.int32)
    # Pages that are never written cost no memory.
    seen = np.zeros(min(4 * len(items), 2**31), np.bool_)
    end = _read(*addresses, bounds, items, seen)
    if end <= 0:
        return None
    if not seen[:end].all():
        _renumber(items, np.cumsum(seen[:end], dtype=np.int32) - 1)
    return CodedBaskets(items, bounds, Vocabulary(pl.Series(np.flatnonzero(seen[:end]))))


def _opens_with_numbers(baskets: list[Any]) -> bool:
    first = next((basket for basket in baskets if type(basket) is not list or basket), None)
    return type(first) is list and type(first[0]) is int


@kernel
def _read(
    baskets: int, list_type: int, int_type: int, bounds: Ints, items: Codes, seen: Flags
) -> int:
    """Fill `bounds` if `items` is empty, and otherwise `items`, marking each number in `seen`.

    Return one more than the highest number read, or -1 for baskets that cannot be read this way.
    """
    scratch = np.zeros(1, np.int32)
    state = objects.lock()
    end = _read_locked(baskets, list_type, int_type, bounds, items, seen, scratch)
    objects.unlock(state)
    return end


@kernel_part
def _read_locked(
    baskets: int,
    list_type: int,
    int_type: int,
    bounds: Ints,
    items: Codes,
    seen: Flags,
    scratch: Codes,
) -> int:
    end = 0
    for row in range(len(bounds) - 1):
        basket = objects.list_item(baskets, row)
        if objects.type_of(basket) != list_type:
            return -1
        start, size = bounds[row], objects.list_size(basket)
        if len(items) == 0:
            bounds[row + 1] = start + size
            continue
        if bounds[row + 1] != start + size:
            return -1  # another thread changed it between the two readings
        for position in range(size):
            item = objects.list_item(basket, position)
            if objects.type_of(item) != int_type:
                return -1
            number = objects.integer_value(item, scratch)
            if number < 0 or number >= len(seen):
                return -1
            items[np.uint64(start + position)] = number
            seen[np.uint64(number)] = True
            end = max(end, number + 1)
    return end


@kernel
def _renumber(items: Codes, codes: Codes) -> None:
    for at in range(len(items)):
        items[at] = codes[np.uint32(items[at])]
