"""What `Rules` tells of the products to sell together."""

from typing import Any

from bateia.facts.baskets.bundles import BundleFacts
from bateia.results.baskets.mined import MiningResult
from bateia.tables.reading.frames import for_user


class Bundling(MiningResult):
    """A result that gives bundles and cross-sells."""

    _shows_bundles = False

    @property
    def notes(self) -> list[str]:
        """Whatever was assumed, merged, capped or left out.

        Returns:
            One sentence a note. Those on bundles and cross-sells follow once either is asked for.
        """
        more = self._bundles.notes if self._shows_bundles else []
        return [*super().notes, *map(str, more)]

    def bundles(self) -> Any:
        """Find the families of products that are bought together.

        They come from all the baskets, whichever rules are listed. A value describes the past,
        and is not what a promotion would add.

        Returns:
            A frame, best first, with `items`, `baskets` (those with two or more of the items),
            `value` (what the items brought in those baskets, net of returns) and a short `name`.
            Without prices `value` is null and `baskets` sets the order. It also has `customers`,
            `trend` and `codes` where the orders have customers, dates and labels.

        Raises:
            InputError: If the baskets are a table's rows or were on Dask, or if loaded rules were
                saved without their bundles.

        Examples:
            >>> bateia.rules("examples/bakery.csv").bundles()["items"][0].to_list()
            ['bread', 'milk', 'butter']
        """
        table = self._bundles.bundle_table()
        self._shows_bundles = True
        return for_user(table, self._mined.as_pandas)

    def cross_sells(self) -> Any:
        """Find the families whose buyers also take another family. Each is in one row at most.

        A product in no bundle counts as a family of its own. A value describes the past, and is
        not what a promotion would add.

        Returns:
            A frame, best first, with `antecedent` and `consequent` (lists of items), `count` (the
            baskets with any of each), `expected` (by chance and basket size), `value` (the baskets
            beyond that, times the median spend on the consequent), `confidence` and each side's
            name. Without prices `value` is null and `count` sets the order. It also has
            `customers`, `trend` and each side's codes, as `bundles` does.

        Raises:
            InputError: As for `bundles`.

        Examples:
            >>> bateia.rules("examples/bakery.csv").cross_sells().columns[:5]
            ['antecedent', 'consequent', 'count', 'expected', 'value']
        """
        table = self._bundles.cross_sell_table()
        self._shows_bundles = True
        return for_user(table, self._mined.as_pandas)

    @property
    def _bundles(self) -> BundleFacts:
        raise NotImplementedError
