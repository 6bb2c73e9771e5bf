"""Frequent itemsets of baskets that are on a cluster, by the Partition algorithm."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import add

import numpy as np

from bateia.association.data.baskets import NO_BASKETS, Baskets, end_to_end
from bateia.association.data.itemset_rows import row_order
from bateia.association.data.lattice import Stats
from bateia.association.data.listing import Counted, Listing, as_listing
from bateia.association.data.strata import SizedBaskets
from bateia.association.mining.job import Job
from bateia.association.mining.kinds import of_kind
from bateia.association.mining.levelwise.apriori import level_by_level
from bateia.association.mining.levelwise.partition import in_two_reads, with_candidate_cap
from bateia.association.mining.miners import Mining
from bateia.association.mining.tidsets import count_by_tidsets
from bateia.errors import LimitError
from bateia.runtime.arrays import Codes, Flags
from bateia.runtime.limits import Limits
from bateia.scale_out.slices import Slices

# Below this count in a slice, chance alone makes more candidates than there are answers.
# Both counts are judgements.
_LEAST_LOCAL_COUNT = 4
_COMFORTABLE_LOCAL_COUNT = 20


@dataclass(frozen=True, kw_only=True)
class DistributedMining(Mining):
    """Runs the miner named in each of `slices`. `baskets` is a random sample of theirs."""

    slices: Slices
    candidate_limits: Limits
    """What the union is held to, while `limits` holds the answer."""
    latest: dict[tuple[int, str], tuple[int, Listing, Stats]] = field(default_factory=dict)
    """By size and miner. The search for a count ends on a run that holds the answer already."""

    @property
    def total(self) -> int:
        return self.slices.total

    @cached_property
    def source(self) -> SizedBaskets:
        return SizedBaskets(self.slices.blocks, self.taxonomy)

    def of_sample(self) -> Mining | None:
        if len(self.baskets) == self.total:
            return None
        return Mining(self.baskets, self.taxonomy, self.limits, self.workers, self.seed)

    def of_kind(self, job: Job, miner: str, kind: str) -> tuple[Listing, Stats]:
        if self.slices.fewest > 1:
            lattice, stats = self.frequent(job.min_count, job.max_size, miner)
            return of_kind(as_listing(lattice), kind), stats
        # One worker can hold them all, and so skip the itemsets of other kinds.
        return self.slices.blocks.joined(1, end_to_end).map(_of_kind, job, miner, kind)[0]

    def job(self, min_count: int, max_size: int | None) -> Job:
        """Make a job with no baskets, since each worker puts in its own."""
        return replace(super().job(min_count, max_size), baskets=NO_BASKETS)

    def _frequent(self, job: Job, miner: str) -> tuple[Listing, Stats]:
        key = job.max_size, miner
        if key not in self.latest or self.latest[key][0] > job.min_count:
            self.latest[key] = job.min_count, *self._in_slices(job, miner)
        _, found, stats = self.latest[key]
        return Listing.of([part.reaching(job.min_count) for part in found.parts]), stats

    def _in_slices(self, job: Job, miner: str) -> tuple[Listing, Stats]:
        """Mine in as many slices as can work at once, if the count is high enough to share out."""
        count = job.min_count // _COMFORTABLE_LOCAL_COUNT
        count = min(max(count, self.slices.fewest), len(self.slices.blocks))
        blocks = self.slices.blocks
        if count < len(blocks):
            blocks = blocks.joined(count, end_to_end)
        mine_slice = partial(_mine_slice, miner, self.source.item_counts >= job.min_count)

        def partition(job: Job) -> tuple[Listing, Stats]:
            return in_two_reads(job, blocks, self.total, mine_slice)

        if count == 1:
            return partition(job)
        job = replace(job, limits=self.candidate_limits)
        if job.max_size <= 2:
            return partition(job)
        if job.min_count >= _LEAST_LOCAL_COUNT * count:
            with suppress(LimitError):
                return partition(replace(job, limits=with_candidate_cap(job.limits)))
        return self._by_levels(job, *partition(replace(job, max_size=2)))

    def _by_levels(self, job: Job, short: Listing, stats: Stats) -> tuple[Listing, Stats]:
        """Go on from the pairs, a pass a size, with the candidates that all the baskets allow."""
        if len(short.parts) < 2:
            return short, stats
        singles, pairs = short.parts

        def count(itemsets: Codes) -> Counted:
            return Counted(itemsets, self.slices.blocks.reduce(_count, add, job, itemsets))

        ordered = pairs.only(row_order(pairs.members))
        found, _, candidates = level_by_level(job, singles, lambda: ordered, count)
        return found, {"passes": len(candidates), "candidates": candidates}


def _mining(job: Job) -> Mining:
    return Mining(job.baskets, job.taxonomy, job.limits, job.workers, job.seed)


def _mine_slice(miner: str, is_frequent: Flags, job: Job) -> Listing:
    """Mine one slice, without the items that are rare overall, however common they are here."""
    codes = np.where(is_frequent, np.arange(job.distinct), -1).astype(np.int32)
    job = replace(job, baskets=job.taxonomy.extended(job.baskets).recoded(codes))
    return as_listing(_mining(job).frequent(job.min_count, job.max_size, miner)[0])


def _of_kind(baskets: Baskets, job: Job, miner: str, kind: str) -> tuple[Listing, Stats]:
    job = replace(job, baskets=baskets)
    return _mining(job).of_kind(job, miner, kind)


def _count(baskets: Baskets, job: Job, itemsets: Codes) -> Codes:
    return count_by_tidsets(job.taxonomy.extended(baskets), [itemsets], job)[0].counts
