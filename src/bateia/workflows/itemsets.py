"""`bateia.itemsets`: read baskets, settle the count, mine."""

from typing import Any, Unpack

from bateia.association.thresholds import Frequency, Threshold
from bateia.results.itemsets import Itemsets
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.baskets.loading import BasketOptions, BasketReading, load_baskets
from bateia.text import Message
from bateia.workflows.mining import DEFAULT_SIZE, check_miner, mine, mining_of, size_cap


def itemsets(
    baskets: Any,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    max_size: int | None = None,
    algorithm: str = "auto",
    seed: int = 0,
    threads: int | None = None,
    limits: Limits | None = None,
    **reading: Unpack[BasketOptions],
) -> Itemsets:
    """Find the sets of items that occur together often.

    Args:
        baskets: A path, a list of lists, a one-hot table or sparse matrix, or a long table.
        min_support: The share of baskets, as 0.01, "1%" or "2/7". Thresholds are inclusive.
        min_count: The same as a number of baskets. With neither, Bateia chooses and says so.
        max_size: The most items in a set.
        algorithm: "auto" or "apriori". They find the same sets.
        seed: For miners that sample; these two do not.
        reading: `basket`, `item`, `quantity` and `label` name a long table's columns. Also
            `layout`, `exclude_items`, `keep_case`, `categories`, and those of `bateia.read`.
    """
    frequency = Frequency.of(min_support, min_count)
    check_miner(algorithm, seed)
    max_size = size_cap("max_size", max_size) or (None if frequency.is_given else DEFAULT_SIZE)
    limits = limits or Limits()
    with Workers(threads) as workers:
        coded = load_baskets(baskets, BasketReading(**reading), limits)
        mining = mining_of(coded, limits, workers)
        lattice, mined = mine(coded, mining, frequency.among(len(coded)), max_size, algorithm)
    if max_size:
        mined.notes.append(Message("mining.max_size", size=max_size))
    if not len(lattice):
        mined.notes.append(Message("mining.nothing_frequent", min_count=mined.min_count))
    return Itemsets(lattice, mined)
