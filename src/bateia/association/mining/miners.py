"""The miners by name, and the baskets that they are run on."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, Self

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
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers

Lister = Callable[[Job], tuple[Listing, Stats]]


class Miner(NamedTuple):
    """An algorithm for frequent itemsets."""

    frequent: Callable[[Job], tuple[Lattice | Listing, Stats]]
    shortcuts: dict[str, Lister]
    """By kind, a way to find just the closed or maximal sets, for baskets with no taxonomy."""


def _textbook(mine: Lister, *, only_maximal: bool = False, knows_groups: bool = False) -> Miner:
    """Make a textbook algorithm give every frequent itemset, with a taxonomy or without."""

    def frequent(job: Job) -> tuple[Listing, Stats]:
        taxonomy = job.taxonomy
        if not (knows_groups or taxonomy.is_flat):
            # Groups are mined as plain items, and sets with an item and its own group are dropped.
            baskets = taxonomy.extended(job.baskets)
            found, stats = frequent(
                replace(job, baskets=baskets, taxonomy=Taxonomy.flat(job.distinct))
            )
            parts = [part.only(taxonomy.unrelated(part.members)) for part in found.parts]
            return Listing.of(parts), stats
        job.admit_repeated_baskets()
        found, stats = mine(job)
        if not only_maximal:
            return found, stats
        every = with_subsets(found, job)
        return every, stats | {"subsets_counted": len(every) - len(found)}

    return Miner(frequent, {"maximal": mine} if only_maximal else {})


_BY_NAME = {
    "auto": Miner(
        vertical.mine, {kind: partial(condensed.mine, kind=kind) for kind in ("closed", "maximal")}
    ),
    "apriori": _textbook(apriori.mine),
    "dhp": _textbook(dhp.mine),
    "partition": _textbook(partition.mine),
    "dic": _textbook(dic.mine),
    "eclat": _textbook(partial(variants.frequent, by_cliques=False)),
    "maxeclat": _textbook(partial(variants.maximal, by_cliques=False), only_maximal=True),
    "clique": _textbook(partial(variants.frequent, by_cliques=True)),
    "maxclique": _textbook(partial(variants.maximal, by_cliques=True), only_maximal=True),
    "cumulate": _textbook(cumulate.mine, knows_groups=True),
    "estmerge": _textbook(estmerge.mine, knows_groups=True),
}
MINERS = tuple(_BY_NAME)


@dataclass(frozen=True)
class Mining:
    """Baskets that any miner can be run on, at any count. With no groups, `taxonomy` is flat."""

    baskets: Baskets
    taxonomy: Taxonomy
    limits: Limits
    workers: Workers
    seed: int = 0

    @property
    def total(self) -> int:
        return len(self.baskets)

    @property
    def distinct_items(self) -> int:
        """How many items and groups there are."""
        return self.taxonomy.nodes

    @cached_property
    def source(self) -> SizedBaskets:
        return SizedBaskets(ThreadBlocks([self.baskets], Workers.inline()), self.taxonomy)

    def within(self, itemsets: int) -> Self:
        """Make a copy with another limit, which keeps what has been counted so far."""
        other = copy(self)
        vars(other).update(limits=replace(self.limits, itemsets=itemsets), source=self.source)
        return other

    def of_sample(self) -> "Mining | None":
        """Give the same over a sample of the baskets, if one that is less than all is at hand."""
        return None

    def frequent(
        self, min_count: int, max_size: int | None, miner: str = "auto"
    ) -> tuple[Lattice, Stats]:
        """Find every frequent itemset, in the same order whichever miner runs."""
        job = self.job(min_count, max_size)
        found, stats = self._frequent(job, miner)
        job.admit(len(found))
        return found if isinstance(found, Lattice) else found.as_lattice(job.distinct), stats

    def itemsets(
        self, min_count: int, max_size: int | None, miner: str, kind: str
    ) -> tuple[Lattice | Listing, Stats]:
        """Find the itemsets of a kind, less those longer than `max_size`."""
        if kind == "all":
            return self.frequent(min_count, max_size, miner)
        # Whether an itemset is of the kind shows in those one item longer.
        job = self.job(min_count, max_size and max_size + 1)
        found, stats = self.of_kind(job, miner, kind)
        found = Listing([part for part in found.parts if part.size <= (max_size or part.size)])
        job.admit(len(found))
        return found, stats

    def of_kind(self, job: Job, miner: str, kind: str) -> tuple[Listing, Stats]:
        """Find the sets that are closed or maximal among those that the job asks for."""
        if self.taxonomy.is_flat and (shortcut := _BY_NAME[miner].shortcuts.get(kind)):
            return shortcut(job)
        lattice, stats = self.frequent(job.min_count, job.max_size, miner)
        return of_kind(as_listing(lattice), kind), stats

    def job(self, min_count: int, max_size: int | None) -> Job:
        """Say what a miner is to find, with a count and size that are small enough for kernels."""
        count = min(min_count, self.total + 1)
        size = min(max_size or self.distinct_items, self.distinct_items)
        return Job(self.baskets, self.taxonomy, count, size, self.limits, self.workers, self.seed)

    def _frequent(self, job: Job, miner: str) -> tuple[Lattice | Listing, Stats]:
        return _BY_NAME[miner].frequent(job)
