"""Baskets that are ready to mine, and the search for their frequent itemsets."""

from dataclasses import dataclass

from bateia.association.data.lattice import Stats
from bateia.association.mining import budget
from bateia.association.mining.miners import Mining
from bateia.facts.baskets.itemsets import ItemsetFacts
from bateia.facts.baskets.mined import Mined
from bateia.tables.baskets.coding import CodedBaskets
from bateia.text import Message


@dataclass(frozen=True)
class MiningInput:
    """Baskets, ready to mine. Of those on a cluster, `as_read` holds a sample."""

    as_read: CodedBaskets
    coded: CodedBaskets
    """For the notes, and the vocabulary that has the taxonomy's groups too."""
    mining: Mining

    def mined(self, min_count: int, stats: Stats, notes: list[Message]) -> Mined:
        """Record a run. Its notes follow those on reading the baskets."""
        return Mined(
            baskets=self.mining.total,
            vocabulary=self.coded.vocabulary,
            min_count=min_count,
            stats=stats,
            notes=self.coded.notes + notes,
            as_pandas=self.coded.from_pandas,
            threads=self.mining.workers.threads,
        )


def find_itemsets(
    loaded: MiningInput, count: int | None, max_size: int | None, algorithm: str, kind: str
) -> ItemsetFacts:
    """Mine at this count, or with none at the lowest that leaves a readable number of sets."""
    longest = max_size
    notes: list[Message] = []
    tie: list[Message] = []
    if count is None:
        if kind == "all":
            max_size = max_size or budget.DEFAULT_SIZE
        count, longest, tie = _within_budget(loaded.mining, max_size, kind)
        chosen = Message("mining.count_by_size", min_count=count, budget=budget.LISTED_PER_SIZE)
        notes = [chosen, *tie]
    found, stats = loaded.mining.itemsets(count, longest, algorithm, kind)
    if max_size and longest == max_size:
        key = "mining.max_size" if kind == "all" else "mining.longer_left_out"
        notes.append(Message(key, size=max_size))
    if not len(found) and not tie:
        notes += _commonest_item(loaded, count)
    return ItemsetFacts(found, kind, loaded.mined(count, stats, notes))


def _within_budget(
    mining: Mining, max_size: int | None, kind: str
) -> tuple[int, int | None, list[Message]]:
    """Choose the count and the most items to mine at, and a note if a tie left sets out."""
    most = budget.LISTED_PER_SIZE
    if kind != "all":
        count, tied = budget.count_for_kind(mining, max_size, kind)
        return count, max_size, [Message("mining.tied_of_kind", count=count - 1)] if tied else []
    counts, tied = budget.counts_within_budget(mining, max_size or budget.DEFAULT_SIZE, most)
    counts = [budget.least_count(mining), *counts]
    if not tied:
        return counts[-1], max_size, []
    # A count above the tie would take the shorter sets away too.
    tie = Message("mining.tied", budget=most, size=len(counts), count=counts[-1] - 1)
    return counts[-2], len(counts) - 1, [tie]


def _commonest_item(loaded: MiningInput, min_count: int) -> list[Message]:
    """Make a note with the best support there is, if that is under `min_count`."""
    counts = loaded.mining.source.item_counts
    best = int(counts.max())
    if best >= min_count:
        return []
    item = loaded.coded.vocabulary.names[int(counts.argmax())]
    share = 100 * best / loaded.mining.total
    return [Message("mining.best_item", min_count=min_count, item=item, count=best, percent=share)]
