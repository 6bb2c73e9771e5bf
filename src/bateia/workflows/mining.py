"""The steps that `bateia.itemsets` and `bateia.rules` share."""

from collections.abc import Callable
from typing import Any, TypeVar

from bateia.association.baskets import Baskets
from bateia.association.lattice import Lattice, Stats
from bateia.association.miners import MINERS, PAIR_BUDGET, Mining
from bateia.association.taxonomy import Taxonomy
from bateia.results.mined import Mined
from bateia.runtime.arguments import one_of, whole_number
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import CodedBaskets
from bateia.tables.baskets.grouping import with_groups
from bateia.text import Message

Found = TypeVar("Found")

DEFAULT_SIZE = 3
ANY_SIZE = 2**31


def check_miner(algorithm: str, seed: int) -> None:
    one_of("algorithm", algorithm, MINERS)
    whole_number("seed", seed, at_least=0)


def size_cap(name: str, size: int | None, at_least: int = 1) -> int | None:
    return None if size is None else min(whole_number(name, size, at_least), ANY_SIZE)


def grouped(
    coded: CodedBaskets, taxonomy: Any, limits: Limits
) -> tuple[CodedBaskets, Taxonomy | None]:
    if taxonomy is None:
        return coded, None
    coded, edges = with_groups(coded, taxonomy, limits)
    return coded, Taxonomy(edges, len(coded.vocabulary))


def mining_of(
    coded: CodedBaskets,
    limits: Limits,
    workers: Workers,
    taxonomy: Taxonomy | None = None,
    seed: int = 0,
) -> Mining:
    baskets = Baskets(coded.items, coded.bounds)
    return Mining(baskets, len(coded.vocabulary), limits, workers, taxonomy, seed)


def mine(
    coded: CodedBaskets, mining: Mining, count: int | None, max_size: int | None, algorithm: str
) -> tuple[Lattice, Mined]:
    return mine_with(
        coded, mining, count, lambda count: mining.frequent(count, max_size, algorithm)
    )


def mine_with(
    coded: CodedBaskets,
    mining: Mining,
    count: int | None,
    miner: Callable[[int], tuple[Found, Stats]],
) -> tuple[Found, Mined]:
    """Settle the count, and mine at it."""
    notes = list(coded.notes)
    if count is None:
        count = mining.count_within_budget()
        notes.append(Message("mining.count_chosen", min_count=count, pairs=PAIR_BUDGET))
    found, stats = miner(count)
    return found, Mined(
        len(coded), coded.vocabulary, count, stats, notes, coded.from_pandas, mining.workers.threads
    )
