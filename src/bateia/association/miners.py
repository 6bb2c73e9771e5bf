"""The miners by name, and the count to mine at when the user gives none."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bateia.association import (
    apriori,
    condensed,
    cumulate,
    dhp,
    dic,
    eclat,
    estmerge,
    partition,
    vertical,
)
from bateia.association.baskets import Baskets, item_counts
from bateia.association.job import Job
from bateia.association.kinds import of_kind, with_subsets
from bateia.association.lattice import Lattice, Stats
from bateia.association.listing import Listing, as_listing
from bateia.association.taxonomy import Taxonomy
from bateia.runtime.arrays import Ints
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers

_LISTERS: dict[str, Callable[[Job], tuple[Listing, Stats]]] = {
    "apriori": apriori.mine,
    "dhp": dhp.mine,
    "partition": partition.mine,
    "dic": dic.mine,
    "eclat": eclat.eclat,
    "maxeclat": eclat.max_eclat,
    "clique": eclat.clique,
    "maxclique": eclat.max_clique,
    "cumulate": cumulate.mine,
    "estmerge": estmerge.mine,
}
_MAXIMAL = "maxeclat", "maxclique"
_KNOW_TAXONOMIES = "auto", "cumulate", "estmerge"
MINERS = ("auto", *_LISTERS)
PAIR_BUDGET = 1000


@dataclass(frozen=True)
class Mining:
    """With a taxonomy, `distinct_items` counts its groups too."""

    baskets: Baskets
    distinct_items: int
    limits: Limits
    workers: Workers
    taxonomy: Taxonomy | None = None
    seed: int = 0

    @cached_property
    def extended(self) -> Baskets:
        """The baskets with the groups above their items."""
        return self.taxonomy.extended(self.baskets) if self.taxonomy else self.baskets

    @cached_property
    def _item_counts(self) -> Ints:
        return item_counts(self.extended.blocks(self.workers), self.distinct_items)

    def frequent(
        self, min_count: int, max_size: int | None, miner: str = "auto"
    ) -> tuple[Lattice, Stats]:
        """Every frequent itemset, in the same order whichever miner runs."""
        job = self.job(min_count, max_size, miner)
        if miner == "auto":
            lattice, stats = vertical.mine(job)
            job.admit(len(lattice))
            return lattice, stats
        found, stats = self._all(job, miner)
        return found.as_lattice(job.distinct), stats

    def itemsets(
        self, min_count: int, max_size: int | None, miner: str, kind: str
    ) -> tuple[Lattice | Listing, Stats]:
        """The itemsets of a kind, less those longer than `max_size`."""
        if kind == "all":
            return self.frequent(min_count, max_size, miner)
        # Whether an itemset is of the kind shows in those one item longer.
        job = self.job(min_count, max_size and max_size + 1, miner)
        if miner == "auto" and not self.taxonomy:
            found, stats = condensed.mine(job, kind)
        elif miner in _MAXIMAL and kind == "maximal" and not self.taxonomy:
            found, stats = _LISTERS[miner](job)
        else:
            lattice, stats = self.frequent(min_count, job.max_size, miner)
            found = of_kind(as_listing(lattice), kind)
        found = Listing([part for part in found.parts if part.size <= (max_size or part.size)])
        job.admit(len(found))
        return found, stats

    def job(self, min_count: int, max_size: int | None, miner: str = "auto") -> Job:
        """A miner that knows no taxonomies is given the extended baskets."""
        if self.taxonomy and miner in _KNOW_TAXONOMIES:
            baskets, taxonomy = self.baskets, self.taxonomy
        else:
            baskets, taxonomy = self.extended, Taxonomy.flat(self.distinct_items)
        count = min(min_count, len(baskets) + 1)
        size = min(max_size or self.distinct_items, self.distinct_items)
        return Job(baskets, taxonomy, count, size, self.limits, self.workers, self.seed)

    def _all(self, job: Job, miner: str) -> tuple[Listing, Stats]:
        job.admit_repeated_baskets()
        found, stats = _LISTERS[miner](job)
        if miner in _MAXIMAL:
            maximal, found = found, with_subsets(found, job)
            stats["subsets_counted"] = len(found) - len(maximal)
        if self.taxonomy and miner not in _KNOW_TAXONOMIES:
            unrelated = self.taxonomy.unrelated
            found = Listing.of([part.only(unrelated(part.members)) for part in found.parts])
        job.admit(len(found))
        return found, stats

    def count_within_budget(self) -> int:
        """The smallest count that leaves at most `PAIR_BUDGET` pairs. It is never under 5, or
        under 2 in fewer than 100 baskets."""
        floor = 5 if len(self.baskets) >= 100 else 2
        commonest = np.sort(self._item_counts)[::-1][: math.isqrt(2 * PAIR_BUDGET)]
        count = max(floor, int(commonest[-1]))
        while True:
            pairs = self.frequent(count, 2)[0].levels[1:]
            if pairs and len(pairs[0]) > PAIR_BUDGET:
                first_left_out = int(np.sort(pairs[0].counts)[-PAIR_BUDGET - 1])
                return min(first_left_out + 1, int(pairs[0].counts.max()))
            if count == floor:
                return count
            count = max(floor, count // 2)
