"""The `auto` miner: merge equal baskets, then search each item's class on its own thread."""

import numpy as np

from bateia.association.data.lattice import Lattice, Level, Stats, single_items
from bateia.association.data.occurrences import item_ranges
from bateia.association.mining.depth_first.stack import COUNT, ITEM
from bateia.association.mining.fast.class_search import MAX_DEPTH, SIZE, search_classes
from bateia.association.mining.job import Job
from bateia.runtime.arrays import Codes, Ints
from bateia.runtime.jit import kernel
from bateia.runtime.limits import limit_error
from bateia.runtime.workers import Workers
from bateia.text import Message


def mine(job: Job) -> tuple[Lattice, Stats]:
    """Find all frequent itemsets."""
    ranking = job.ranking
    singles = single_items(ranking.counts)
    if job.max_size == 1 or not len(singles):
        return Lattice([singles] if len(singles) else [], ranking.codes), {"passes": 1}
    index, relatives = job.occurrences, job.taxonomy.relatives(ranking.ranks)
    sizes: list[int] = []

    def search(first_items: range) -> tuple[Codes, int]:
        found, intersections = search_classes(
            first_items.start,
            first_items.stop,
            singles.counts,
            index,
            relatives,
            job.min_count,
            min(job.max_size, MAX_DEPTH),
            min(job.limits.itemsets, 2**31 - 1) - sum(sizes),
            job.workers.stopped,
        )
        if intersections < 0:
            raise limit_error(job.limits, "itemsets")
        sizes.append(len(found))
        job.admit(sum(sizes))
        return found, intersections

    parts = job.workers.map(search, item_ranges(len(singles)), Message("progress.mining"))
    levels = _levels([found for found, _ in parts], job.workers)
    stats: Stats = {"passes": 2, "intersections": sum(count for _, count in parts)}
    return Lattice(levels, ranking.codes), stats


def _levels(parts: list[Codes], workers: Workers) -> list[Level]:
    """Sort itemsets that were found depth first into the levels of a lattice."""
    # Where each part's itemsets of each size end, within their level and then within all.
    in_level = np.cumsum(workers.map(_count_sizes, parts), axis=0)
    ends = np.cumsum(in_level[-1])
    starts = ends - in_level[-1]
    columns = np.empty((3, ends[-1]), np.int32)
    workers.map(
        lambda part: _place(parts[part], starts, starts + in_level[part], columns),
        range(len(parts)),
    )
    spans = zip(starts, ends, strict=True)
    return [Level(*columns[:, start:end]) for start, end in spans if end > start]


@kernel
def _count_sizes(found: Codes) -> Ints:
    counts = np.zeros(MAX_DEPTH + 1, np.int64)
    for row in range(len(found)):
        counts[np.uint32(found[row, SIZE])] += 1
    return counts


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
