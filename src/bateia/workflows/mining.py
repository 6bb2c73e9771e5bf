"""The steps that `bateia.itemsets` and `bateia.rules` share."""

from bateia.association.baskets import Baskets
from bateia.association.lattice import Lattice
from bateia.association.miners import MINERS, PAIR_BUDGET, Mining
from bateia.results.mined import Mined
from bateia.runtime.arguments import one_of, whole_number
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import CodedBaskets
from bateia.text import Message

DEFAULT_SIZE = 3
ANY_SIZE = 2**31


def check_miner(algorithm: str, seed: int) -> None:
    one_of("algorithm", algorithm, MINERS)
    whole_number("seed", seed, at_least=0)


def size_cap(name: str, size: int | None, at_least: int = 1) -> int | None:
    return None if size is None else min(whole_number(name, size, at_least), ANY_SIZE)


def mining_of(coded: CodedBaskets, limits: Limits, workers: Workers) -> Mining:
    return Mining(Baskets(coded.items, coded.bounds), len(coded.vocabulary), limits, workers)


def mine(
    coded: CodedBaskets, mining: Mining, count: int | None, max_size: int | None, algorithm: str
) -> tuple[Lattice, Mined]:
    notes = list(coded.notes)
    if count is None:
        count = mining.count_within_budget()
        notes.append(Message("mining.count_chosen", min_count=count, pairs=PAIR_BUDGET))
    lattice, stats = mining.frequent(count, max_size, algorithm)
    return lattice, Mined(
        len(coded), coded.vocabulary, count, stats, notes, coded.from_pandas, mining.workers.threads
    )
