"""The result of `bateia.itemsets`."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from bateia.association.data.lattice import Lattice
from bateia.association.data.listing import Counted, Listing, as_listing
from bateia.facts.records import records
from bateia.models.item_lists import named, stacked
from bateia.results.mined import Mined, MiningResult
from bateia.runtime.arrays import Codes, Ints
from bateia.runtime.workers import Workers
from bateia.tables.reading.frames import for_user
from bateia.text import say


class Itemsets(MiningResult):
    """Sets of items that occur together often."""

    def __init__(self, found: Lattice | Listing, mined: Mined, kind: str = "all") -> None:
        self._found = found
        self._kind = kind
        self._mined = mined

    def __len__(self) -> int:
        return len(self._found)

    def __repr__(self) -> str:
        return say(
            f"itemsets.{self._kind}",
            count=len(self),
            baskets=self._mined.baskets,
            min_count=self._mined.min_count,
        )

    @cached_property
    def table(self) -> Any:
        """`items`, `count` and `support`, by size and then by falling count."""
        return for_user(self._frame(), self._mined.as_pandas)

    def to_dict(self) -> dict[str, Any]:
        """What `bateia itemsets --json` prints."""
        return {
            "baskets": self._mined.baskets,
            "itemsets": records(self._frame()),
            "stats": self.stats,
            "notes": self.notes,
        }

    @property
    def _by_size(self) -> list[Counted]:
        return as_listing(self._found).parts

    def _frame(self, per_size: int | None = None) -> pl.DataFrame:
        names = self._mined.vocabulary.names

        def build(part: Counted) -> tuple[pl.Series, Codes]:
            order = _falling(part.counts)[:per_size]
            return named(part.members.take(order, axis=0), names), part.counts[order]

        with Workers(self._mined.threads) as workers:
            parts = workers.map(build, self._by_size)
        counts = np.concatenate([np.empty(0, np.int64), *(counts for _, counts in parts)])
        items = stacked([lists for lists, _ in parts], names)
        return pl.DataFrame(
            {"items": items, "count": counts, "support": counts / self._mined.baskets}
        )


def _falling(counts: Codes) -> Ints:
    # NumPy sorts integers of up to 16 bits by radix, several times faster.
    below_top = counts.max() - counts
    return np.argsort(below_top.astype(np.min_scalar_type(below_top.max())), kind="stable")
