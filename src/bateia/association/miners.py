"""The miners by name, and the count to mine at when the user gives none."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bateia.association import apriori, vertical
from bateia.association.baskets import Baskets, item_counts, rank_items
from bateia.association.lattice import Lattice, Stats
from bateia.runtime.arrays import Ints
from bateia.runtime.limits import Limits, passed
from bateia.runtime.workers import Workers

MINERS = {"auto": vertical.mine, "apriori": apriori.mine}
PAIR_BUDGET = 1000


@dataclass(frozen=True)
class Mining:
    baskets: Baskets
    distinct_items: int
    limits: Limits
    workers: Workers

    @cached_property
    def _item_counts(self) -> Ints:
        return item_counts(self.baskets.blocks(self.workers), self.distinct_items)

    def frequent(
        self, min_count: int, max_size: int | None, miner: str = "auto"
    ) -> tuple[Lattice, Stats]:
        min_count = min(min_count, len(self.baskets) + 1)
        ranking = rank_items(self.baskets.blocks(self.workers), self._item_counts, min_count)
        size = min(max_size or self.distinct_items, self.distinct_items)
        lattice, stats = MINERS[miner](ranking, min_count, size, self.limits, self.workers)
        if len(lattice) > self.limits.itemsets:
            raise passed(self.limits, "itemsets")
        return lattice, stats

    def count_within_budget(self) -> int:
        """The smallest count that leaves at most `PAIR_BUDGET` pairs. It is never under 5, or
        under 2 in fewer than 100 baskets."""
        floor = 5 if len(self.baskets) >= 100 else 2
        commonest = np.sort(self._item_counts)[::-1][: math.isqrt(2 * PAIR_BUDGET)]
        count = max(floor, int(commonest[-1]))
        while True:
            pairs = self.frequent(count, 2)[0].levels[1:]
            if pairs and len(pairs[0]) > PAIR_BUDGET:
                first_left_out = int(np.sort(pairs[0].counts)[-PAIR_BUDGET - 1])
                return min(first_left_out + 1, int(pairs[0].counts.max()))
            if count == floor:
                return count
            count = max(floor, count // 2)
