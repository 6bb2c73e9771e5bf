"""What is shown of frequent itemsets."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from bateia.association.data.lattice import Lattice
from bateia.association.data.listing import Counted, Listing, as_listing
from bateia.facts.baskets.mined import Mined
from bateia.models.item_lists import are_numbers, named, numbered_commonest_first, stacked
from bateia.runtime.arrays import Codes, Ints
from bateia.runtime.blocks import BLOCK_ROWS
from bateia.runtime.workers import Workers
from bateia.text import say


@dataclass(frozen=True)
class ItemsetFacts:
    """The itemsets of one kind: all, closed or maximal."""

    found: Lattice | Listing
    kind: str
    mined: Mined

    @property
    def headline(self) -> str:
        return say(
            f"itemsets.{self.kind}",
            count=len(self.found),
            baskets=self.mined.baskets,
            min_count=self.mined.min_count,
        )

    @property
    def by_size(self) -> list[Counted]:
        return as_listing(self.found).parts

    def commonest(self, most: int) -> pl.DataFrame:
        """Make a table of about `most` itemsets, shared evenly among the sizes."""
        return self.frame(None if len(self.found) <= most else max(1, most // len(self.by_size)))

    def frame(self, per_size: int | None = None) -> pl.DataFrame:
        """Make the table, by size and then by falling count."""
        # A short table is built sooner than threads start.
        is_short = len(self.found) <= BLOCK_ROWS
        with Workers.inline() if is_short else Workers(self.mined.threads) as workers:
            items, counts = self._columns(per_size, workers)
        return pl.DataFrame(
            {"items": items, "count": counts, "support": counts / self.mined.baskets}
        )

    def _columns(self, per_size: int | None, workers: Workers) -> tuple[pl.Series, Ints]:
        found, names = self.found, self.mined.vocabulary.names
        is_long = per_size is None and len(found) > BLOCK_ROWS
        if is_long and isinstance(found, Lattice) and are_numbers(names):
            return numbered_commonest_first(found, names, workers)

        def build(part: Counted) -> tuple[pl.Series, Codes]:
            order = _falling(part.counts)[:per_size]
            return named(part.members.take(order, axis=0), names), part.counts[order]

        parts = workers.map(build, self.by_size)
        counts = np.concatenate([np.empty(0, np.int64), *(counts for _, counts in parts)])
        return stacked([lists for lists, _ in parts], names), counts


def _falling(counts: Codes) -> Ints:
    """Give the positions of the counts from the highest down."""
    # NumPy sorts integers of up to 16 bits by radix, several times faster.
    below_top = counts.max() - counts
    return np.argsort(below_top.astype(np.min_scalar_type(below_top.max())), kind="stable")
