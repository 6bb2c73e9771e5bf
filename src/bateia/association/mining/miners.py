"""The miners by name."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from bateia.association.data.baskets import Baskets
from bateia.association.data.lattice import Lattice, Stats
from bateia.association.data.listing import Listing, as_listing
from bateia.association.data.strata import SizedBaskets
from bateia.association.data.taxonomy import Taxonomy
from bateia.association.mining.eclat import variants
from bateia.association.mining.fast import condensed, vertical
from bateia.association.mining.job import Job
from bateia.association.mining.kinds import of_kind, with_subsets
from bateia.association.mining.levelwise import apriori, cumulate, dhp, dic, estmerge, partition
from bateia.runtime.blocks import ThreadBlocks
from bateia.runtime.limits import Limits, limit_error
from bateia.runtime.workers import Workers

_LISTERS: dict[str, Callable[[Job], tuple[Listing, Stats]]] = {
    "apriori": apriori.mine,
    "dhp": dhp.mine,
    "partition": partition.mine,
    "dic": dic.mine,
    "eclat": variants.eclat,
    "maxeclat": variants.max_eclat,
    "clique": variants.clique,
    "maxclique": variants.max_clique,
    "cumulate": cumulate.mine,
    "estmerge": estmerge.mine,
}
_MAXIMAL = "maxeclat", "maxclique"
_KNOW_TAXONOMIES = "auto", "cumulate", "estmerge"
MINERS = ("auto", *_LISTERS)


@dataclass(frozen=True)
class Mining:
    """With a taxonomy, `distinct_items` counts its groups too."""

    baskets: Baskets
    distinct_items: int
    limits: Limits
    workers: Workers
    taxonomy: Taxonomy | None = None
    seed: int = 0

    @property
    def total(self) -> int:
        return len(self.baskets)

    @property
    def groups(self) -> Taxonomy:
        return self.taxonomy or Taxonomy.flat(self.distinct_items)

    @cached_property
    def source(self) -> SizedBaskets:
        return SizedBaskets(ThreadBlocks([self.baskets], Workers.inline()), self.groups)

    @cached_property
    def extended(self) -> Baskets:
        """The baskets with the groups above their items."""
        return self.taxonomy.extended(self.baskets) if self.taxonomy else self.baskets

    def within(self, itemsets: int) -> Self:
        """The same, under another limit, and with what it has counted so far."""
        other = copy(self)
        vars(other).update(limits=replace(self.limits, itemsets=itemsets), source=self.source)
        return other

    def of_sample(self) -> "Mining | None":
        """Over a sample of the baskets, if it has one at hand that is less than all."""
        return None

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
        found, stats = self.of_kind(min_count, max_size and max_size + 1, miner, kind)
        found = Listing([part for part in found.parts if part.size <= (max_size or part.size)])
        if len(found) > self.limits.itemsets:
            raise limit_error(self.limits, "itemsets")
        return found, stats

    def of_kind(
        self, min_count: int, max_size: int | None, miner: str, kind: str
    ) -> tuple[Listing, Stats]:
        """Closed or maximal among the itemsets of up to `max_size` items."""
        job = self.job(min_count, max_size, miner)
        if miner == "auto" and not self.taxonomy:
            return condensed.mine(job, kind)
        if miner in _MAXIMAL and kind == "maximal" and not self.taxonomy:
            return _LISTERS[miner](job)
        lattice, stats = self.frequent(min_count, max_size, miner)
        return of_kind(as_listing(lattice), kind), stats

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
