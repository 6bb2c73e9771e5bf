"""Past baskets, indexed so that the pairs of one item can be counted without storing them all."""

from typing import NamedTuple

import numpy as np

from bateia.association.data.baskets import Baskets
from bateia.runtime.arrays import Codes, Ints
from bateia.tables.baskets.coding import bounds_of


class History(NamedTuple):
    """Indexes baskets both ways. Basket b is `items[bounds[b]:bounds[b + 1]]`, sorted, no repeats.

    Item x is in the baskets `holders[holder_bounds[x]:holder_bounds[x + 1]]`.
    """

    items: Codes
    bounds: Ints
    holders: Codes
    holder_bounds: Ints

    @classmethod
    def of(cls, baskets: Baskets, distinct: int) -> "History":
        holders, holder_bounds = grouped(baskets.owners, baskets.items, distinct)
        return cls(baskets.items, baskets.bounds, holders, holder_bounds)


def tidied(baskets: Baskets) -> Baskets:
    """Sort each basket and drop its repeats. Unlike `Baskets.tidied`, it suits very large ones."""
    keys = np.sort(baskets.owners.astype(np.int64) << 32 | baskets.items)
    keys = keys[np.diff(keys, prepend=-1) > 0]
    sizes = np.bincount(keys >> 32, minlength=len(baskets))
    return Baskets(keys.astype(np.int32), bounds_of(sizes))


def grouped(values: np.ndarray, keys: Codes, groups: int) -> tuple[np.ndarray, Ints]:
    """Sort the values by their keys, and give the bounds of each key's run."""
    return values[np.argsort(keys, kind="stable")], bounds_of(np.bincount(keys, minlength=groups))
