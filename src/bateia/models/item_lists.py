"""Itemsets as a column of lists of names, built without a Python object per row."""

import numpy as np
import polars as pl

from bateia.association.data.commonest_first import commonest_first
from bateia.association.data.lattice import Lattice
from bateia.runtime.arrays import Codes, Ints
from bateia.runtime.workers import Workers


def named(members: Codes, names: pl.Series) -> pl.Series:
    """Make one list of names for each row of item codes."""
    if are_numbers(names):
        return _lists(pl.Series(names.to_numpy().take(members.reshape(-1))), members.shape)
    return _lists(names.gather(pl.Series(members.reshape(-1).view(np.uint32))), members.shape)


def numbered_commonest_first(
    lattice: Lattice, names: pl.Series, workers: Workers
) -> tuple[pl.Series, Ints]:
    """List all the itemsets by size and then by falling count, and give their counts.

    `names` are numbers, which are written straight into the column's own memory.
    """
    matrices, counts = commonest_first(lattice, names.to_numpy(), workers)
    parts = [_lists(pl.Series(rows.reshape(-1)), rows.shape) for rows in matrices]
    return stacked(parts, names), counts


def are_numbers(names: pl.Series) -> bool:
    """Tell whether the items' names are integers that rise as their codes do."""
    return names.dtype == pl.Int64 and not names.null_count() and names.is_sorted()


def _lists(flat: pl.Series, shape: tuple[int, ...]) -> pl.Series:
    return flat.reshape(shape).cast(pl.List(flat.dtype))


def stacked(parts: list[pl.Series], names: pl.Series) -> pl.Series:
    """Put columns of lists end to end. With no parts, the column still has the right type."""
    return pl.concat([pl.Series(dtype=pl.List(names.dtype)), *parts])


def lists_of(nodes: Codes, lattice: Lattice, names: pl.Series) -> pl.Series:
    """Name the itemsets at these nodes of the tree."""
    distinct, positions = np.unique(nodes, return_inverse=True)
    parts, first = [], 1
    for members in lattice.members:
        start, stop = np.searchsorted(distinct, [first, first + len(members)])
        if stop > start:
            parts.append(named(members[distinct[start:stop] - first], names))
        first += len(members)
    return stacked(parts, names).gather(positions)
