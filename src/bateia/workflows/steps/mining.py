"""The steps that `bateia.itemsets` and `bateia.rules` share."""

from dataclasses import replace
from typing import Any

import numpy as np

from bateia.analysis.baskets.mining import MiningInput
from bateia.association.data.baskets import Baskets
from bateia.association.data.taxonomy import Taxonomy
from bateia.association.mining.budget import ANY_SIZE
from bateia.association.mining.miners import MINERS, Mining
from bateia.errors import InputError
from bateia.runtime.arguments import one_of, whole_number
from bateia.runtime.distributed.scheduler import scheduler_of
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import CodedBaskets
from bateia.tables.baskets.loading import BasketReading, load_baskets
from bateia.tables.baskets.taxonomies import with_groups
from bateia.text import Message


def check_miner(algorithm: str, seed: int) -> None:
    """Refuse an unknown algorithm, or a seed that is not a whole number."""
    one_of("algorithm", algorithm, MINERS)
    whole_number("seed", seed, at_least=0)


def size_cap(name: str, size: int | None, at_least: int = 1) -> int | None:
    """Check an optional cap on a number of items, and keep it small enough for kernels."""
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
    """Read the baskets and their taxonomy, in memory or, given a scheduler, onto its cluster."""
    if scheduler is None:
        return in_memory(load_baskets(data, reading, limits), taxonomy, limits, workers, seed)

    if named := reading.given("customer", "time", "price", "amount"):
        flags = [f"{flag[2:]} ({flag})" for flag in named]
        raise InputError(Message("details_on_dask.named", flags=flags))
    connected = scheduler_of(scheduler, workers.threads)
    # These need the extra.
    from bateia.scale_out.dataset import open_dataset
    from bateia.scale_out.distributed_baskets import distribute_baskets
    from bateia.scale_out.mining import DistributedMining

    dataset = open_dataset(data, reading, limits, connected)
    catalogue, slices = distribute_baskets(dataset, reading, limits)
    sample = slices.sample(seed)
    as_read = replace(catalogue, items=sample.items, bounds=sample.bounds)
    coded, groups = _grouped(catalogue, taxonomy, limits)
    if not groups.is_flat:
        codes = np.zeros(len(catalogue.vocabulary), np.int32)
        codes[catalogue.items] = coded.items
        slices, sample = slices.recoded(codes), Baskets(codes[sample.items], sample.bounds)
    mining = DistributedMining(
        sample, groups, limits, workers, seed, slices=slices, candidate_limits=limits
    )
    return MiningInput(as_read, coded, mining)


def in_memory(
    as_read: CodedBaskets, taxonomy: Any, limits: Limits, workers: Workers, seed: int
) -> MiningInput:
    """Make baskets that have been read ready to mine on this machine."""
    coded, groups = _grouped(as_read, taxonomy, limits)
    baskets = Baskets(coded.items, coded.bounds)
    return MiningInput(as_read, coded, Mining(baskets, groups, limits, workers, seed))


def _grouped(coded: CodedBaskets, taxonomy: Any, limits: Limits) -> tuple[CodedBaskets, Taxonomy]:
    """Add the taxonomy's groups to the vocabulary. With none, give a flat taxonomy."""
    if taxonomy is None:
        return coded, Taxonomy.flat(len(coded.vocabulary))
    coded, edges = with_groups(coded, taxonomy, limits)
    return coded, Taxonomy(edges, len(coded.vocabulary))
