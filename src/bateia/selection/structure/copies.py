"""Telling rows that were copied, as a join does, from rows that are equal by chance.

Ratings and counts lie on a grid. If chance puts a second row in a cell, it puts one about as often
in the next cell too. Copies fill their own cell and leave the next ones empty.
"""

import math

import numpy as np
import polars as pl

from bateia.runtime.arrays import Flags, Floats, Ints
from bateia.selection.structure.islands import FEW_POINTS, least_island

# Fewer copies than the smallest island cannot pass for a group.
_LEAST_COPIES = 10
# A judgement: a table of which a few heavy points hold this share has those points for groups.
_NEARLY_ALL = 0.9
# Chance stayed under this bound on the ratings and counts of benchmarks/structureless.py.
_OVER_CHANCE = 1.5
_STANDARD_ERRORS = 2.0
# Two judgements: a join repeats at least this share of the points, and leaves a copied column with
# at most this many different values for each row.
_JOINED_SHARE = 0.25
_RECURRING = 0.75
# A judgement: beside a cell this many times fuller, a point repeats because it is the edge of a
# tight group.
_PEAK = 5
# Judgements: a column has steps if its values recur in this many points, or this share of its gaps
# are equal.
_POINTS_A_VALUE = 3
_EQUAL_GAPS = 0.1


def without_copies(values: pl.DataFrame, seed: int) -> Ints:
    """The positions of the rows that count as evidence, in order. Blank rows are not copies.

    A join copies the columns of one table and brings in others, which vary among the copies. So if
    whole rows are not copied, the columns whose values recur are looked at by themselves.
    """
    kept = _original_rows(values, seed, only_joins=False)
    if len(kept) < len(values) or values.width < 3:
        return kept
    distinct = {column.name: column.n_unique() for column in values}
    recurring = [name for name, n in distinct.items() if FEW_POINTS < n <= _RECURRING * len(values)]
    if max(2, values.width / 2) <= len(recurring) < values.width:
        return _original_rows(values[recurring], seed, only_joins=True)
    return kept


def _original_rows(values: pl.DataFrame, seed: int, only_joins: bool) -> Ints:
    """The positions of the rows that are not copies in all of these columns."""
    is_blank = values.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy()
    filled = np.flatnonzero(~is_blank)
    hashes = values.hash_rows().gather(filled)
    if len(filled) - hashes.n_unique() < _LEAST_COPIES:
        return np.arange(len(values))
    # A copy is drawn at random, since the first ones may share a category that is not looked at.
    points = (
        pl.DataFrame({"hash": hashes, "row": filled})
        .sample(fraction=1, shuffle=True, seed=seed)
        .group_by("hash", maintain_order=True)
        .agg("row")["row"]
    )
    counts = points.list.len().to_numpy().astype(np.int64)
    wanted = _originals(values[points.list.first()], counts, only_joins)
    kept = points.list.head(pl.lit(wanted)).explode().to_numpy()
    return np.sort(np.r_[kept, np.flatnonzero(is_blank)])


def _originals(points: pl.DataFrame, counts: Ints, only_joins: bool) -> Ints:
    """How many rows to keep of each point, a distinct row that occurs `counts` times.

    A join repeats many points. A few heavy ones among single rows, such as the customers who bought
    nothing, are groups.
    """
    total = int(counts.sum())
    is_heavy = counts >= max(least_island(total), np.sort(counts)[-FEW_POINTS:][0])
    if np.count_nonzero(is_heavy) > FEW_POINTS:
        is_heavy[:] = False
    if counts[is_heavy].sum() >= _NEARLY_ALL * total:
        return counts
    # Equal numbers of copies show even on a full grid, as a factor that all the counts share.
    if len(counts) > FEW_POINTS:
        counts = counts // np.gcd.reduce(counts)
    chance, fullest = _surroundings(points, counts)
    repeated = np.count_nonzero((counts > 1) & (fullest < _PEAK * counts) & ~is_heavy)
    if repeated <= _OVER_CHANCE * chance + _STANDARD_ERRORS * math.sqrt(chance):
        return counts
    if repeated >= _JOINED_SHARE * np.count_nonzero(~is_heavy):
        return np.ones_like(counts)
    return counts if only_joins else np.where(is_heavy, counts, 1)


def _surroundings(points: pl.DataFrame, counts: Ints) -> tuple[float, Ints]:
    """About how many points chance would repeat, and the count of each one's fullest adjacent cell.

    A point's chance is the share of its adjacent cells that are taken.
    """
    columns = [_cells(column) for column in points]
    # A cell's key is a sum over its columns, so that one column can be moved or taken out.
    factors = np.random.default_rng(0).integers(2**62, size=len(columns)) * 2 + 1
    keys = np.zeros(len(points), np.int64)
    for cells, factor in zip(columns, factors, strict=True):
        keys += cells * factor
    free = []
    # A column that follows from the others, such as their total, leaves adjacent cells empty.
    # Among few points most columns seem to, so only about half may be taken out.
    spare = max(2, len(columns) // 2)
    for at in sorted(range(len(columns)), key=lambda at: -columns[at].max()):
        rest = keys - columns[at] * factors[at]
        if spare and pl.Series(rest).n_unique() == len(points):
            keys = rest
            spare -= 1
        else:
            free.append(at)
    taken = np.zeros(len(points))
    adjacent = np.zeros(len(points))
    fullest = np.zeros_like(counts)
    for at in free:
        for step in (-1, 1):
            adjacent += np.isin(columns[at] + step, columns[at])
            moved = pl.Series(keys + step * factors[at])
            beside = moved.replace_strict(keys, counts, default=0).to_numpy()
            taken += beside > 0
            fullest = np.maximum(fullest, beside)
    return float((taken / np.maximum(adjacent, 1)).sum()), fullest


def _cells(column: pl.Series) -> Ints:
    """Each value's place on the column's grid. Values one step apart get consecutive places."""
    ranks = column.rank("dense").fill_null(0).to_numpy().astype(np.int64)
    if not column.dtype.is_numeric() or _POINTS_A_VALUE * ranks.max() <= len(column):
        return ranks
    gaps = np.diff(column.drop_nulls().unique().sort().to_numpy())
    return np.asarray(np.cumsum(np.r_[0, 2, np.where(_are_steps(gaps), 1, 2)])[ranks], np.int64)


def _are_steps(gaps: Floats) -> Flags:
    """Which gaps are of the commonest size, if that is common. Measurements have no such size."""
    _, which, counts = np.unique(np.log(gaps).round(2), return_inverse=True, return_counts=True)
    least = max(min(2, len(gaps)), _EQUAL_GAPS * len(gaps))
    is_common = counts >= max(least, counts.max(initial=0))
    return np.asarray(is_common[which])
