"""From all frequent itemsets to the closed or maximal ones, and from the maximal ones back."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from bateia.association.data.itemset_rows import distinct_rows, find_rows, row_order
from bateia.association.data.listing import Counted, Listing, stacked
from bateia.association.mining.job import Job
from bateia.association.mining.tidsets import count_by_tidsets
from bateia.runtime.arrays import Codes, Flags
from bateia.runtime.workers import Workers

KINDS = ("all", "closed", "maximal")


def _subsumed(part: Counted, longer: Counted, kind: str, columns: Sequence[int]) -> Flags:
    """Tell which of `part` are one of `longer` less one of these columns, so not of the kind."""
    found = np.zeros(len(part.counts), np.bool_)
    for column in columns if longer.size == part.size + 1 else ():
        subsets = find_rows(part.members, np.delete(longer.members, column, axis=1))
        known = subsets >= 0
        if kind == "closed":
            known &= part.counts[subsets] == longer.counts
        found[subsets[known]] = True
    return found


def of_kind(
    frequent: Listing, kind: str, columns: Sequence[int] = (), workers: Workers | None = None
) -> Listing:
    """Keep the closed or maximal itemsets. `columns` limits which subsets are looked for."""

    def keep(pair: tuple[Counted, Counted]) -> Counted:
        part, longer = pair
        return part.only(~_subsumed(part, longer, kind, columns or range(longer.size)))

    kept = (workers or Workers.inline()).map(keep, list(pairwise(frequent.parts)))
    return Listing.of(kept + frequent.parts[-1:])


def with_subsets(maximal: Listing, job: Job) -> Listing:
    """Add the subsets of maximal itemsets. Their counts are unknown, so this takes a new pass."""
    if not maximal.parts:
        return maximal
    longest = maximal.parts[-1]
    job.admit_subsets(longest.size)
    known = {part.size: part for part in maximal.parts}
    above = longest.members
    subsets: list[Codes] = []
    for size in range(longest.size - 1, 0, -1):
        level = above[:0, 1:]
        for column in range(size + 1):
            level = np.concatenate([level, np.delete(above, column, axis=1)])
            level = level[distinct_rows(level)]
            job.admit(len(maximal) + sum(map(len, subsets)) + len(level))
        subsets.append(level[row_order(level)])
        above = np.concatenate([level, known[size].members]) if size in known else level
    counted = count_by_tidsets(job.baskets, subsets[::-1], job)
    parts = [stacked([part, known[part.size]]) if part.size in known else part for part in counted]
    return Listing([*parts, longest])
