"""Partition (Savasere, Omiecinski and Navathe, 1995): mine each slice, then count the union.

What is frequent overall reaches the same share in at least one slice, so two reads are enough.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from bateia.association.apriori import level_by_level
from bateia.association.job import Job
from bateia.association.lattice import Stats
from bateia.association.listing import Listing, counted_items
from bateia.association.pairs import frequent_pairs
from bateia.association.rows import distinct_rows, row_order
from bateia.association.tidsets import count_by_tidsets
from bateia.errors import LimitError
from bateia.runtime.arrays import Codes

# Past this many candidates, starting again with fewer slices is quicker than going on.
_MOST_CANDIDATES = 2_000_000


def mine(job: Job, slices: int | None = None) -> tuple[Listing, Stats]:
    # At a low local threshold, nearly every subset of every basket is a candidate.
    slices = slices or (4 if job.min_count >= 40 else 2 if job.min_count >= 4 else 1)
    wary = replace(job.limits, itemsets=min(job.limits.itemsets, _MOST_CANDIDATES))
    passes = 1
    while True:
        try:
            union, stats = _local_itemsets(replace(job, limits=wary) if slices > 1 else job, slices)
            break
        except LimitError:
            # Sorted data inflates the union, which fewer slices mend.
            if slices == 1:
                raise
            slices, passes = slices // 2, passes + 1
    counted = count_by_tidsets(job.baskets, union, job) if union else []
    found = Listing.of([part.reaching(job.min_count) for part in counted])
    return found, stats | {
        "passes": passes + bool(union),
        "candidates": [len(level) for level in union],
        "false_candidates": sum(map(len, union)) - len(found),
    }


def _local_itemsets(job: Job, slices: int) -> tuple[list[Codes], Stats]:
    total = len(job.baskets)
    union: dict[int, Codes] = {}
    thresholds, found = [], []
    for start, stop in pairwise(sorted({part * total // slices for part in range(slices + 1)})):
        thresholds.append(-(-job.min_count * (stop - start) // total))
        local = _mine_slice(replace(job, baskets=job.baskets[start:stop], min_count=thresholds[-1]))
        found.append(len(local))
        for part in local.parts:
            both = np.concatenate([union.get(part.size, part.members[:0]), part.members])
            union[part.size] = both[distinct_rows(both)]
        job.admit(sum(map(len, union.values())))
    levels = [level[row_order(level)] for level in union.values()]
    return levels, {"local_thresholds": thresholds, "local_itemsets": found}


def _mine_slice(job: Job) -> Listing:
    baskets, codes = job.ranking.gathered(), job.ranking.codes
    found, _, _ = level_by_level(
        job,
        counted_items(job.ranking.counts),
        lambda: frequent_pairs(baskets, len(codes), job),
        lambda itemsets: count_by_tidsets(baskets, [itemsets], job)[0],
    )
    return found.relabelled(codes)
