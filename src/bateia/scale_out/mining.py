"""Frequent itemsets of baskets that are on a cluster, by the Partition algorithm."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import add

import numpy as np

from bateia.association.data.baskets import NO_BASKETS, Baskets, end_to_end
from bateia.association.data.itemset_rows import row_order
from bateia.association.data.lattice import Lattice, Stats
from bateia.association.data.listing import Counted, Listing, as_listing
from bateia.association.data.strata import SizedBaskets
from bateia.association.mining.job import Job
from bateia.association.mining.kinds import of_kind
from bateia.association.mining.levelwise.apriori import level_by_level
from bateia.association.mining.levelwise.partition import in_two_reads, wary
from bateia.association.mining.miners import Mining
from bateia.association.mining.tidsets import count_by_tidsets
from bateia.errors import LimitError
from bateia.runtime.arrays import Codes, Flags
from bateia.runtime.limits import Limits
from bateia.scale_out.slices import Slices

# Below this count in a slice, chance alone makes more candidates than there are answers.
_LEAST_LOCAL_COUNT = 4
_COMFORTABLE_LOCAL_COUNT = 20


@dataclass(frozen=True, kw_only=True)
class DistributedMining(Mining):
    """`baskets` is a random sample of those in `slices`. The miner named runs in each slice."""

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
        return SizedBaskets(self.slices.blocks, self.groups)

    def of_sample(self) -> Mining | None:
        if len(self.baskets) == self.total:
            return None
        return _mining(self.job(1, None))

    def frequent(
        self, min_count: int, max_size: int | None, miner: str = "auto"
    ) -> tuple[Lattice, Stats]:
        job = self._job_of_all(min_count, max_size)
        key = job.max_size, miner
        if key not in self.latest or self.latest[key][0] > job.min_count:
            self.latest[key] = job.min_count, *self._frequent(job, miner)
        _, found, stats = self.latest[key]
        found = Listing.of([part.reaching(job.min_count) for part in found.parts])
        job.admit(len(found))
        return found.as_lattice(job.distinct), stats

    def of_kind(
        self, min_count: int, max_size: int | None, miner: str, kind: str
    ) -> tuple[Listing, Stats]:
        if self.slices.fewest > 1:
            lattice, stats = self.frequent(min_count, max_size, miner)
            return of_kind(as_listing(lattice), kind), stats
        # One worker can hold them all, and so skip the itemsets of other kinds.
        whole = self.slices.blocks.joined(1, end_to_end)
        return whole.map(_of_kind, self._job_of_all(min_count, max_size), miner, kind)[0]

    def _job_of_all(self, min_count: int, max_size: int | None) -> Job:
        count = min(min_count, self.total + 1)
        job = self.job(count, max_size)
        return replace(job, baskets=NO_BASKETS, min_count=count)

    def _frequent(self, job: Job, miner: str) -> tuple[Listing, Stats]:
        """In as many slices as can work at once, if the count is high enough to share out."""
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
                return partition(replace(job, limits=wary(job.limits)))
        return self._by_levels(job, *partition(replace(job, max_size=2)))

    def _by_levels(self, job: Job, short: Listing, stats: Stats) -> tuple[Listing, Stats]:
        """From the pairs on, a pass for each size, with candidates that all the baskets allow."""
        if len(short.parts) < 2:
            return short, stats
        singles, pairs = short.parts

        def count(itemsets: Codes) -> Counted:
            return Counted(itemsets, self.slices.blocks.reduce(_count, add, job, itemsets))

        ordered = pairs.only(row_order(pairs.members))
        found, _, candidates = level_by_level(job, singles, lambda: ordered, count)
        return found, {"passes": len(candidates), "candidates": candidates}


def _mining(job: Job) -> Mining:
    taxonomy = None if job.taxonomy.is_flat else job.taxonomy
    return Mining(job.baskets, job.distinct, job.limits, job.workers, taxonomy, job.seed)


def _mine_slice(miner: str, is_frequent: Flags, job: Job) -> Listing:
    """An item that is rare overall makes no candidates, however common it is here."""
    codes = np.where(is_frequent, np.arange(job.distinct), -1).astype(np.int32)
    job = replace(job, baskets=job.taxonomy.extended(job.baskets).recoded(codes))
    return as_listing(_mining(job).frequent(job.min_count, job.max_size, miner)[0])


def _of_kind(baskets: Baskets, job: Job, miner: str, kind: str) -> tuple[Listing, Stats]:
    return _mining(replace(job, baskets=baskets)).of_kind(job.min_count, job.max_size, miner, kind)


def _count(baskets: Baskets, job: Job, itemsets: Codes) -> Codes:
    return count_by_tidsets(job.taxonomy.extended(baskets), [itemsets], job)[0].counts
