"""The steps that `bateia.itemsets` and `bateia.rules` share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from bateia.association.data.baskets import Baskets
from bateia.association.data.lattice import Stats
from bateia.association.data.taxonomy import Taxonomy
from bateia.association.mining.miners import MINERS, Mining
from bateia.results.mined import Mined
from bateia.runtime.arguments import one_of, whole_number
from bateia.runtime.distributed.scheduler import Scheduler, scheduler_of
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import CodedBaskets
from bateia.tables.baskets.loading import BasketReading, load_baskets
from bateia.tables.baskets.taxonomies import with_groups

Found = TypeVar("Found")

DEFAULT_SIZE = 3
ANY_SIZE = 2**31


@dataclass(frozen=True)
class MiningInput:
    """Baskets, ready to mine. Of those on a cluster, `as_read` holds a sample."""

    as_read: CodedBaskets
    coded: CodedBaskets
    """For the notes, and the vocabulary that has the taxonomy's groups too."""
    mining: Mining

    def mine(self, count: int, miner: Callable[[int], tuple[Found, Stats]]) -> tuple[Found, Mined]:
        """Mine at this count, and keep what a result remembers of it."""
        coded, mining, notes = self.coded, self.mining, list(self.coded.notes)
        found, stats = miner(count)
        about = coded.vocabulary, count, stats, notes, coded.from_pandas, mining.workers.threads
        return found, Mined(mining.total, *about)


def check_miner(algorithm: str, seed: int) -> None:
    one_of("algorithm", algorithm, MINERS)
    whole_number("seed", seed, at_least=0)


def size_cap(name: str, size: int | None, at_least: int = 1) -> int | None:
    return None if size is None else min(whole_number(name, size, at_least), ANY_SIZE)


def open_baskets(
    data: Any,
    reading: BasketReading,
    taxonomy: Any,
    limits: Limits,
    workers: Workers,
    seed: int = 0,
    scheduler: Any = None,
) -> MiningInput:
    if scheduler is not None:
        connected = scheduler_of(scheduler, workers.threads)
        return _on_a_cluster(data, reading, taxonomy, limits, workers, seed, connected)
    as_read = load_baskets(data, reading, limits)
    coded, groups = _grouped(as_read, taxonomy, limits)
    baskets = Baskets(coded.items, coded.bounds)
    return MiningInput(
        as_read, coded, Mining(baskets, len(coded.vocabulary), limits, workers, groups, seed)
    )


def _on_a_cluster(
    data: Any,
    reading: BasketReading,
    taxonomy: Any,
    limits: Limits,
    workers: Workers,
    seed: int,
    scheduler: Scheduler,
) -> MiningInput:
    # These need the extra.
    from bateia.scale_out.dataset import open_dataset
    from bateia.scale_out.distributed_baskets import distribute_baskets
    from bateia.scale_out.mining import DistributedMining

    catalogue, slices = distribute_baskets(
        open_dataset(data, reading, limits, scheduler), reading, limits
    )
    sample = slices.sample(seed)
    as_read = replace(catalogue, items=sample.items, bounds=sample.bounds)
    wider, groups = _grouped(catalogue, taxonomy, limits)
    if groups:
        codes = np.zeros(len(catalogue.vocabulary), np.int32)
        codes[catalogue.items] = wider.items
        slices, sample = slices.recoded(codes), Baskets(codes[sample.items], sample.bounds)
    shared = sample, len(wider.vocabulary), limits, workers, groups, seed
    mining = DistributedMining(*shared, slices=slices, candidate_limits=limits)
    return MiningInput(as_read, wider, mining)


def _grouped(
    coded: CodedBaskets, taxonomy: Any, limits: Limits
) -> tuple[CodedBaskets, Taxonomy | None]:
    if taxonomy is None:
        return coded, None
    coded, edges = with_groups(coded, taxonomy, limits)
    return coded, Taxonomy(edges, len(coded.vocabulary))
