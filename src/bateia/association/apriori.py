"""Apriori (Agrawal and Srikant, 1994): size by size, count only what its subsets allow."""

import numpy as np

from bateia.association.baskets import Ranking
from bateia.association.candidates import count_candidates, next_candidates
from bateia.association.lattice import Lattice, Level, Stats, joined, single_items
from bateia.association.occurrences import (
    Occurrences,
    count_companions,
    index_occurrences,
    item_ranges,
)
from bateia.runtime import progress
from bateia.runtime.arrays import Codes
from bateia.runtime.jit import kernel
from bateia.runtime.limits import Limits, passed
from bateia.runtime.workers import Workers
from bateia.text import Message


def mine(
    ranking: Ranking, min_count: int, max_size: int, limits: Limits, workers: Workers
) -> tuple[Lattice, Stats]:
    levels = [single_items(ranking.counts)]
    joins, candidates = [ranking.all_items], [ranking.all_items]
    while len(levels[-1]) > 1 and len(levels) < max_size:
        if sum(map(len, levels)) > limits.itemsets:
            raise passed(limits, "itemsets")
        with progress.task(Message("progress.level", size=len(levels) + 1), 1):
            if len(levels) == 1:
                tried = made = len(levels[0]) * (len(levels[0]) - 1) // 2
                frequent = _frequent_pairs(ranking, min_count, limits, workers)
            else:
                level, made = next_candidates(levels, limits.itemsets)
                if level is None:
                    raise passed(limits, "itemsets")
                if not (tried := len(level)):
                    break
                counted = count_candidates(ranking.blocks, levels, level)
                frequent = counted[counted.counts >= min_count]
        levels.append(frequent)
        joins.append(made)
        candidates.append(tried)
    levels = [level for level in levels if len(level)]
    stats: Stats = {"passes": len(candidates), "joined": joins, "candidates": candidates}
    return Lattice(levels, ranking.codes), stats


def _frequent_pairs(ranking: Ranking, min_count: int, limits: Limits, workers: Workers) -> Level:
    """Every pair of frequent items is a candidate. Their triangle is counted a row at a time,
    since the whole of it may not fit in memory."""
    baskets = ranking.gathered()
    distinct = len(ranking.codes)
    once = np.ones(len(baskets), np.int32)
    index = index_occurrences(baskets, np.arange(len(baskets)), once, distinct)
    sizes: list[int] = []

    def count_rows(rows: range) -> Level:
        # Rows hold at most this many pairs; pages that are never written cost no memory.
        room = min(len(rows) * (distinct - rows.start), limits.itemsets)
        found = np.empty((3, room), np.int32)
        sizes.append(size := _count_rows(rows.start, rows.stop, index, min_count, found))
        if sum(sizes) > limits.itemsets:
            raise passed(limits, "itemsets")
        return Level(*found[:, :size].copy())

    return joined(workers.map(count_rows, item_ranges(distinct)))


@kernel
def _count_rows(first: int, stop: int, index: Occurrences, min_count: int, found: Codes) -> int:
    """Store the frequent pairs of these rows; return how many, or more than fit."""
    tally = np.zeros(len(index.bounds), np.int64)
    companions = np.empty(len(index.bounds), np.int32)
    counts = np.empty(len(index.bounds), np.int32)
    used = 0
    for item in range(first, stop):
        width = count_companions(item, index, min_count, tally, companions, counts)
        if used + width > found.shape[1]:
            return used + width
        for pair in range(width):
            found[0, used], found[1, used], found[2, used] = item, companions[pair], counts[pair]
            used += 1
    return used
