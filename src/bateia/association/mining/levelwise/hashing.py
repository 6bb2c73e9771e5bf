"""DHP's table: itemsets share counters, so a bucket's count bounds each of theirs from above."""

from typing import NamedTuple

import numpy as np

from bateia.runtime.arrays import Codes, Flags, Index, Ints
from bateia.runtime.jit import kernel, kernel_part


class Buckets(NamedTuple):
    """Holds the counters of the hash table. They stop at `min_count`, so they cannot wrap."""

    counts: Codes
    multiplier: int
    min_count: int


@kernel_part
def _bucket(table: Buckets, items: Codes, size: int, left_out: int) -> Index:
    """Hash the first `size` items, without the one at `left_out`."""
    bucket = np.uint64(0)
    for position in range(size):
        if position != left_out:
            bucket = bucket * np.uint64(table.multiplier) + np.uint64(items[position] + 1)
            bucket %= np.uint64(len(table.counts))
    return bucket


@kernel
def may_be_frequent(table: Buckets, itemsets: Codes) -> Flags:
    """Tell which itemsets are in a bucket that has reached the count."""
    passes = np.empty(len(itemsets), np.bool_)
    for row in range(len(itemsets)):
        bucket = _bucket(table, itemsets[row], itemsets.shape[1], -1)
        passes[row] = table.counts[bucket] == table.min_count
    return passes


@kernel
def hash_subsets(items: Codes, bounds: Ints, size: int, table: Buckets, shorter: Buckets) -> Flags:
    """Count the subsets of this size whose own subsets pass in `shorter`, if it has any buckets.

    Return which of `items` lie in such a subset.
    """
    useful = np.zeros(len(items), np.bool_)
    chosen = np.empty(size, np.int64)
    subset = np.empty(size, np.int32)
    for basket in range(len(bounds) - 1):
        depth, chosen[0] = 0, bounds[basket] - 1
        while depth >= 0:
            chosen[depth] += 1
            if chosen[depth] + size - depth > bounds[basket + 1]:
                depth -= 1
                continue
            subset[depth] = items[chosen[depth]]
            if depth + 1 < size:
                depth += 1
                chosen[depth] = chosen[depth - 1]
                continue
            for left_out in range(size if len(shorter.counts) else 0):
                if shorter.counts[_bucket(shorter, subset, size, left_out)] < table.min_count:
                    break
            else:
                bucket = _bucket(table, subset, size, -1)
                table.counts[bucket] += table.counts[bucket] < table.min_count
                for position in range(size):
                    useful[chosen[position]] = True
    return useful
