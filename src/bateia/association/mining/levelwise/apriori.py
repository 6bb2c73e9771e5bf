"""Apriori (Agrawal and Srikant, 1994): size by size, count only what its subsets allow."""

from collections.abc import Callable
from math import comb

from bateia.association.data.lattice import Stats
from bateia.association.data.listing import Counted, Listing, counted_items
from bateia.association.mining.job import Job
from bateia.association.mining.levelwise.candidates import count_candidates, next_candidates
from bateia.association.mining.pairs import frequent_pairs
from bateia.runtime.arrays import Codes


def mine(job: Job) -> tuple[Listing, Stats]:
    """Find all frequent itemsets, with a pass for each size."""
    ranking = job.ranking
    levels, joins, candidates = level_by_level(
        job,
        counted_items(ranking.counts),
        lambda: frequent_pairs(ranking.gathered(), len(ranking.codes), job),
        lambda itemsets: count_candidates(ranking.blocks, itemsets, job),
    )
    stats: Stats = {"passes": len(candidates), "joined": joins, "candidates": candidates}
    return levels.relabelled(ranking.codes), stats


def level_by_level(
    job: Job, singles: Counted, pairs: Callable[[], Counted], count: Callable[[Codes], Counted]
) -> tuple[Listing, list[int], list[int]]:
    """Find the frequent itemsets, and by size the joins made and the candidates counted.

    Every pair of frequent items is a candidate, so `pairs` finds the frequent ones with no list.
    """
    levels = [singles]
    joins, candidates = [job.distinct], [job.distinct]
    while len(levels[-1].counts) > 1 and len(levels) < job.max_size:
        job.admit(len(Listing(levels)))
        with job.counting(len(levels) + 1):
            if len(levels) == 1:
                tried = made = comb(len(singles.counts), 2)
                levels.append(pairs())
            else:
                itemsets, made = next_candidates(levels[-1].members, job)
                if not (tried := len(itemsets)):
                    break
                levels.append(count(itemsets).reaching(job.min_count))
        joins.append(made)
        candidates.append(tried)
    return Listing.of(levels), joins, candidates
