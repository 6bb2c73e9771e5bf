"""`bateia.itemsets`: read baskets, settle the count, mine."""

from functools import partial
from typing import Any, Unpack

from bateia.association.data.thresholds import Frequency, Threshold
from bateia.association.mining import budget
from bateia.association.mining.kinds import KINDS
from bateia.association.mining.miners import Mining
from bateia.results.itemsets import Itemsets
from bateia.runtime.arguments import one_of
from bateia.runtime.keywords import checked_keywords
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.baskets.loading import BasketOptions, BasketReading
from bateia.text import Message
from bateia.workflows.mining import DEFAULT_SIZE, MiningInput, check_miner, open_baskets, size_cap


@checked_keywords
def itemsets(
    baskets: Any,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    max_size: int | None = None,
    kind: str = "all",
    algorithm: str = "auto",
    taxonomy: Any = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: Any = None,
    limits: Limits | None = None,
    **reading: Unpack[BasketOptions],
) -> Itemsets:
    """Find the sets of items that occur together often.

    Args:
        baskets: A path, a list of lists, a one-hot table or sparse matrix, or a long table.
        min_support: The share of baskets, as 0.01, "1%" or "2/7". Thresholds are inclusive.
        min_count: The same as a number of baskets. With neither, Bateia chooses and says so.
        max_size: The most items in a set.
        kind: "all"; "closed", those with no superset of the same count; or "maximal", those with
            no frequent superset.
        algorithm: "auto", "apriori", "dhp", "partition", "dic", "eclat", "maxeclat", "clique",
            "maxclique", "cumulate" or "estmerge". They find the same sets.
        taxonomy: Groups that count as items too: a child-to-parent mapping, or a file or table
            with one column a level, items first.
        seed: For EstMerge's sample, which changes its work but not its answer.
        scheduler: "local", a Dask scheduler's address or a client. `baskets` is then a folder or
            glob of Parquet or CSV files, or a Dask DataFrame, of any size.
        reading: `basket`, `item`, `quantity` and `label` name a long table's columns. Also
            `layout`, `exclude_items`, `keep_case`, `categories`, and those of `bateia.read`.
    """
    frequency = Frequency.of(min_support, min_count)
    check_miner(algorithm, seed)
    one_of("kind", kind, KINDS)
    max_size = size_cap("max_size", max_size)
    if kind == "all" and not frequency.is_given:
        max_size = max_size or DEFAULT_SIZE
    limits = limits or Limits()
    with Workers(threads) as workers:
        options = BasketReading(**reading)
        loaded = open_baskets(baskets, options, taxonomy, limits, workers, seed, scheduler)
        count, longest = frequency.among(loaded.mining.total), max_size
        notes: list[Message] = []
        tied = False
        if count is None:
            count, longest, tie = _within_budget(loaded.mining, max_size, kind)
            chosen = Message("mining.count_by_size", min_count=count, budget=budget.LISTED_PER_SIZE)
            notes, tied = [chosen, *tie], bool(tie)
        miner = partial(loaded.mining.itemsets, max_size=longest, miner=algorithm, kind=kind)
        found, mined = loaded.mine(count, miner)
        if max_size and longest == max_size:
            key = "mining.max_size" if kind == "all" else "mining.longer_left_out"
            notes.append(Message(key, size=max_size))
        if not len(found) and not tied:
            notes += _commonest_item(loaded, count)
    mined.notes.extend(notes)
    return Itemsets(found, mined, kind)


def _within_budget(
    mining: Mining, max_size: int | None, kind: str
) -> tuple[int, int | None, list[Message]]:
    """The count and the most items to mine at, and a note if a tie left sets out."""
    most = budget.LISTED_PER_SIZE
    if kind != "all":
        count, tied = budget.count_for_kind(mining, max_size, kind)
        return count, max_size, [Message("mining.tied_of_kind", count=count - 1)] if tied else []
    counts, tied = budget.counts_within_budget(mining, max_size or DEFAULT_SIZE, most)
    counts = [budget.least_count(mining), *counts]
    if not tied:
        return counts[-1], max_size, []
    # A count above the tie would take the shorter sets away too.
    tie = Message("mining.tied", budget=most, size=len(counts), count=counts[-1] - 1)
    return counts[-2], len(counts) - 1, [tie]


def _commonest_item(loaded: MiningInput, min_count: int) -> list[Message]:
    """A note with the best support there is, if that is under `min_count`."""
    counts = loaded.mining.source.item_counts
    best = int(counts.max())
    if best >= min_count:
        return []
    item = loaded.coded.vocabulary.names[int(counts.argmax())]
    share = 100 * best / loaded.mining.total
    return [Message("mining.best_item", min_count=min_count, item=item, count=best, percent=share)]
