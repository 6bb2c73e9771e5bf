"""Itemsets as a column of lists of names, built without a Python object per row."""

import numpy as np
import polars as pl

from bateia.association.data.lattice import Lattice
from bateia.runtime.arrays import Codes


def named(members: Codes, names: pl.Series) -> pl.Series:
    """Make one list of names for each row of item codes."""
    flat = names.gather(pl.Series(members.reshape(-1).view(np.uint32)))
    return flat.reshape(members.shape).arr.to_list()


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
