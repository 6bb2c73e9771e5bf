"""The `auto` miner: merge equal baskets, then search each item's class on its own thread."""

import numpy as np

from bateia.association.baskets import Ranking
from bateia.association.class_search import COUNT, DEEPEST, ITEM, SIZE, search_classes
from bateia.association.lattice import Lattice, Level, Stats, single_items
from bateia.association.merging import merge_equal
from bateia.association.occurrences import index_occurrences, item_ranges
from bateia.runtime.arrays import Codes, Ints
from bateia.runtime.jit import kernel
from bateia.runtime.limits import Limits, passed
from bateia.runtime.workers import Workers
from bateia.text import Message


def mine(
    ranking: Ranking, min_count: int, max_size: int, limits: Limits, workers: Workers
) -> tuple[Lattice, Stats]:
    singles = single_items(ranking.counts)
    if max_size == 1 or not len(singles):
        return Lattice([singles] if len(singles) else [], ranking.codes), {"passes": 1}
    baskets = ranking.gathered()
    index = index_occurrences(baskets, *merge_equal(baskets), len(singles))
    sizes: list[int] = []

    def search(first_items: range) -> tuple[Codes, int]:
        found, intersections = search_classes(
            first_items.start,
            first_items.stop,
            singles.counts,
            index,
            min_count,
            min(max_size, DEEPEST),
            min(limits.itemsets, 2**31 - 1) - sum(sizes),
            workers.stopped,
        )
        sizes.append(len(found))
        if intersections < 0 or sum(sizes) > limits.itemsets:
            raise passed(limits, "itemsets")
        return found, intersections

    parts = workers.map(search, item_ranges(len(singles)), Message("progress.mining"))
    levels = _levels([found for found, _ in parts])
    stats: Stats = {"passes": 2, "intersections": sum(count for _, count in parts)}
    return Lattice(levels, ranking.codes), stats


def _levels(parts: list[Codes]) -> list[Level]:
    counts = sum(np.bincount(part[:, SIZE], minlength=DEEPEST + 1) for part in parts)
    ends = np.cumsum(counts)
    starts = np.concatenate([[0], ends[:-1]])
    columns = np.empty((3, ends[-1]), np.int32)
    cursors = ends.copy()
    for part in reversed(parts):
        _place(part, starts, cursors, columns)
    spans = zip(starts, ends, strict=True)
    return [Level(*columns[:, start:end]) for start, end in spans if end > start]


@kernel
def _place(found: Codes, starts: Ints, cursors: Ints, columns: Codes) -> None:
    """Fill each level from its end. An itemset's parent is the last one placed a level up."""
    for row in range(len(found)):
        size = found[row, SIZE]
        cursors[size] -= 1
        at = np.uint64(cursors[size])
        columns[0, at] = cursors[size - 1] - starts[size - 1]
        columns[1, at] = found[row, ITEM]
        columns[2, at] = found[row, COUNT]
