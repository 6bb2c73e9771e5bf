"""Counting distinct rows, and taking samples, rows or columns of a matrix."""

from collections.abc import Sequence

import numpy as np

from bateia.errors import InputError
from bateia.runtime.arrays import Floats, Ints, frozen_floats
from bateia.runtime.blocks import spans
from bateia.text import Message


def distinct_rows(rows: Floats, enough: int) -> int:
    """Count the different rows, no further than `enough`."""
    return len(_first_distinct(rows, enough))


def require_distinct_rows(rows: Floats, k: int) -> None:
    if (distinct := distinct_rows(rows, k)) < k:
        raise InputError(Message("groups.too_few_distinct", k=k, distinct=distinct))


def sample_positions(rows: Floats, size: int, seed: int, distinct: int = 1) -> Ints:
    """Draw the positions of `size` rows at random, in order, or of all if there are no more.

    A few are added if the sample holds fewer than `distinct` different rows.
    """
    if len(rows) <= size:
        return np.arange(len(rows))
    drawn = np.sort(np.random.default_rng(seed).choice(len(rows), size, replace=False))
    if distinct_rows(rows[drawn], distinct) == distinct:
        return drawn
    return np.union1d(drawn, _first_distinct(rows, distinct))


def rows_at(rows: Floats, positions: Ints) -> Floats:
    """Copy some rows for a kernel. `take` does it several times faster than indexing."""
    return frozen_floats(rows.take(positions, axis=0))


def without_columns(rows: Floats, dropped: Sequence[int]) -> Floats:
    """Give the other columns for a kernel. `np.delete` would leave them to be copied again."""
    if not len(dropped):
        return frozen_floats(rows)
    return frozen_floats(rows.take(np.delete(np.arange(rows.shape[1]), dropped), axis=1))


def standard_order(rows: Floats) -> Ints:
    """List the positions of the rows in an order that depends only on their values."""
    mixing = np.random.default_rng(0).uniform(1, 2, rows.shape[1])
    return np.argsort(np.einsum("ij,j->i", rows, mixing))


def _first_distinct(rows: Floats, enough: int) -> list[int]:
    """The positions of up to `enough` different rows, reading no further than it must."""
    seen: dict[bytes, int] = {}
    for span in spans(len(rows), max(2 * enough, 256)):
        block = np.ascontiguousarray(rows[span] + 0.0)  # adding zero turns -0.0 into 0.0
        keys = block.view(f"V{block[0].nbytes}").ravel().tolist()
        seen.update(zip(keys, range(span.start, span.stop), strict=True))
        if len(seen) >= enough:
            break
    return list(seen.values())[:enough]
