"""Partition (Savasere, Omiecinski and Navathe, 1995): mine each slice, then count the union.

What is frequent overall reaches the same share in at least one slice, so two reads are enough.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from operator import add
from typing import NamedTuple

import numpy as np

from bateia.association.data.baskets import NO_BASKETS, Baskets
from bateia.association.data.itemset_rows import find_rows
from bateia.association.data.lattice import Lattice, PrefixTree, Stats, as_tree
from bateia.association.data.listing import Counted, Listing, as_listing, counted_items, stacked
from bateia.association.data.strata import count_in_strata
from bateia.association.mining.job import Job
from bateia.association.mining.levelwise.apriori import level_by_level
from bateia.association.mining.pairs import frequent_pairs
from bateia.association.mining.tidsets import count_by_tidsets
from bateia.errors import LimitError
from bateia.runtime.arrays import Codes
from bateia.runtime.blocks import Blocks, ThreadBlocks
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers

# A judgement: past this many candidates, starting again another way is quicker than going on.
_MOST_CANDIDATES = 2_000_000


class _Union(NamedTuple):
    """Holds what some slices found between them. Each count in `itemsets` is some one slice's."""

    itemsets: Listing
    thresholds: list[int]
    found: list[int]


def mine(job: Job, slices: int | None = None) -> tuple[Listing, Stats]:
    """Find all frequent itemsets. `slices` fixes how many slices to try first, for tests."""
    # At a low local threshold, nearly every subset of every basket is a candidate.
    slices = slices or (4 if job.min_count >= 40 else 2 if job.min_count >= 4 else 1)
    total, failures = len(job.baskets), 0
    while True:
        ends = pairwise(sorted({part * total // slices for part in range(slices + 1)}))
        blocks = ThreadBlocks([job.baskets[start:stop] for start, stop in ends], Workers.inline())
        tried = replace(job, limits=with_candidate_cap(job.limits)) if slices > 1 else job
        try:
            return in_two_reads(tried, blocks, total, _mine_slice, failures)
        except LimitError:
            # Sorted data inflates the union, which fewer slices mend.
            if slices == 1:
                raise
            slices, failures = slices // 2, failures + 1


def with_candidate_cap(limits: Limits) -> Limits:
    """Lower the limit on itemsets, for a try that can be made again another way."""
    return replace(limits, itemsets=min(limits.itemsets, _MOST_CANDIDATES))


def in_two_reads(
    job: Job,
    slices: Blocks[Baskets],
    total: int,
    mine_slice: Callable[[Job], Listing],
    earlier_passes: int = 0,
) -> tuple[Listing, Stats]:
    """Mine each slice, then count the union of the results in all of them.

    The slices hold `total` baskets between them, which stand in for the job's own.
    """
    job = replace(job, baskets=NO_BASKETS)
    union = slices.reduce(_local_itemsets, partial(_united, job), job, total, mine_slice)
    candidates, found = union.itemsets.as_lattice(job.distinct), Listing([])
    if candidates.levels:
        tree = as_tree(candidates.levels, total)
        counts = slices.reduce(_count, add, job, tree, candidates.codes)
        by_level = np.split(counts, tree.level_starts[1:-1])[1:]
        levels = [replace(level, counts=by_level[at]) for at, level in enumerate(candidates.levels)]
        counted = as_listing(Lattice(levels, candidates.codes))
        found = Listing.of([part.reaching(job.min_count) for part in counted.parts])
    return found, {
        "local_thresholds": union.thresholds,
        "local_itemsets": union.found,
        "passes": earlier_passes + 1 + bool(candidates.levels),
        "candidates": [len(level) for level in candidates.levels],
        "false_candidates": len(candidates) - len(found),
    }


def _local_itemsets(
    baskets: Baskets, job: Job, total: int, mine_slice: Callable[[Job], Listing]
) -> _Union:
    """Mine one slice, at its share of the count."""
    threshold = max(1, -(-job.min_count * len(baskets) // total))
    found = mine_slice(replace(job, baskets=baskets, min_count=threshold))
    job.admit(len(found))
    return _Union(found, [threshold], [len(found)])


def _united(job: Job, first: _Union, second: _Union) -> _Union:
    """Unite what two runs of slices found."""
    shorter, longer = sorted((first.itemsets.parts, second.itemsets.parts), key=len)
    itemsets = Listing([*map(_either, shorter, longer), *longer[len(shorter) :]])
    job.admit(len(itemsets))
    return _Union(itemsets, first.thresholds + second.thresholds, first.found + second.found)


def _either(first: Counted, second: Counted) -> Counted:
    """Unite two lists of itemsets of one size."""
    return stacked([first, second.only(find_rows(first.members, second.members) < 0)])


def _count(baskets: Baskets, job: Job, tree: PrefixTree, codes: Codes) -> Codes:
    extended, one_stratum = job.taxonomy.extended(baskets), np.zeros(len(baskets), np.int32)
    return count_in_strata(extended, one_stratum, 1, tree, codes, job.distinct, job.workers)[:, 0]


def _mine_slice(job: Job) -> Listing:
    """Mine one slice level by level, counting by tidsets."""
    baskets, codes = job.ranking.gathered(), job.ranking.codes
    if not len(codes):
        return Listing([])
    found, _, _ = level_by_level(
        job,
        counted_items(job.ranking.counts),
        lambda: frequent_pairs(baskets, len(codes), job),
        lambda itemsets: count_by_tidsets(baskets, [itemsets], job)[0],
    )
    return found.relabelled(codes)
