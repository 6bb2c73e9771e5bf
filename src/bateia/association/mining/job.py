"""What a miner is asked, and the first steps that several miners share."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from math import comb

import numpy as np

from bateia.association.data.baskets import Baskets, Ranking, item_counts, rank_items, rarest_first
from bateia.association.data.merging import longest_repeated, merge_equal
from bateia.association.data.occurrences import Occurrences, index_occurrences
from bateia.association.data.taxonomy import Taxonomy
from bateia.runtime import progress
from bateia.runtime.arrays import Codes, Ints
from bateia.runtime.blocks import Blocks
from bateia.runtime.limits import Limits, limit_error
from bateia.runtime.workers import Workers
from bateia.text import Message


@dataclass(frozen=True)
class Job:
    """Holds the input, thresholds and limits of one run of a miner."""

    baskets: Baskets
    taxonomy: Taxonomy
    min_count: int
    max_size: int
    limits: Limits
    workers: Workers
    seed: int = 0

    @property
    def distinct(self) -> int:
        return self.taxonomy.nodes

    @cached_property
    def _blocks(self) -> Blocks[Baskets]:
        blocks = self.baskets.blocks(self.workers)
        return blocks if self.taxonomy.is_flat else blocks.derive(self.taxonomy.extended)

    @cached_property
    def item_counts(self) -> Ints:
        """Count the items, which is the first pass."""
        return item_counts(self._blocks, self.distinct)

    @cached_property
    def frequent_items(self) -> Codes:
        """List the item of each rank."""
        return rarest_first(self.item_counts, self.min_count)

    @cached_property
    def ranking(self) -> Ranking:
        """Rewrite the baskets in ranks."""
        return rank_items(self._blocks, self.item_counts, self.min_count)

    @cached_property
    def occurrences(self) -> Occurrences:
        """Index the ranked baskets, with equal ones merged."""
        baskets = self.ranking.gathered()
        return index_occurrences(baskets, *merge_equal(baskets), len(self.ranking.codes))

    def admit(self, itemsets: int) -> None:
        """Raise `LimitError` if this many itemsets are over the limit."""
        if itemsets > self.limits.itemsets:
            raise limit_error(self.limits, "itemsets")

    def admit_subsets(self, size: int) -> None:
        """Refuse at once if a frequent itemset of this size alone has too many subsets."""
        for total in accumulate(comb(size, k + 1) for k in range(min(size, self.max_size))):
            self.admit(total)

    def admit_repeated_baskets(self) -> None:
        """Refuse at once if a long basket is frequent by itself, which a miner is slow to find."""
        long = np.flatnonzero(self.baskets.sizes >= self.limits.itemsets.bit_length())
        if len(long) >= self.min_count and self.taxonomy.is_flat:
            baskets = self.baskets.take(long).tidied(self.distinct)
            self.admit_subsets(longest_repeated(baskets, self.min_count))

    def counting(self, size: int) -> AbstractContextManager[object]:
        """Report that the itemsets of this size are being counted."""
        return progress.task(Message("progress.level", size=size), 1)
