"""The result of `bateia.itemsets`."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from bateia.facts.baskets.itemsets import ItemsetFacts
from bateia.facts.records import records
from bateia.results.baskets.mined import MiningResult
from bateia.results.notebook.display import Displayed
from bateia.tables.reading.frames import for_user

if TYPE_CHECKING:
    from bateia.report.glances import Glance


class Itemsets(Displayed, MiningResult):
    """Sets of items that occur together often, as `bateia.itemsets` returns them.

    `len` gives their number, and printing gives the headline.

    Examples:
        >>> found = bateia.itemsets([["tea", "milk"], ["tea", "milk"], ["tea"]], min_count=2)
        >>> len(found)
        3
        >>> found.table.row(2)
        (['milk', 'tea'], 2, 0.66...)
    """

    def __init__(self, facts: ItemsetFacts) -> None:
        self._facts = facts
        self._mined = facts.mined

    def __len__(self) -> int:
        return len(self._facts.found)

    def __repr__(self) -> str:
        return self._facts.headline

    @cached_property
    def table(self) -> Any:
        """The itemsets, by size and then by falling count.

        Returns:
            A frame with `items`, `count` and `support`: pandas if the baskets were, else Polars.
        """
        return for_user(self._facts.frame(), self._mined.as_pandas)

    def to_dict(self) -> dict[str, Any]:
        """Give what `bateia itemsets --json` prints.

        Returns:
            JSON values under `baskets`, `itemsets` (the rows of `table`), `stats` and `notes`.

        Examples:
            >>> bateia.itemsets([["tea", "milk"], ["tea"]], min_count=2).to_dict()["itemsets"]
            [{'items': ['tea'], 'count': 2, 'support': 1.0}]
        """
        return {
            "baskets": self._mined.baskets,
            "itemsets": records(self._facts.frame()),
            "stats": self.stats,
            "notes": self.notes,
        }

    def _glance(self) -> "Glance":
        from bateia.report.glances import of_itemsets

        return of_itemsets(self._facts)


def facts_of(itemsets: Itemsets) -> ItemsetFacts:
    """Give the facts that a view of these itemsets reads."""
    return itemsets._facts  # noqa: SLF001
