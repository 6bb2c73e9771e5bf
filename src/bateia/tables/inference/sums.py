"""Find the rows that are the sum of other rows, from their numbers alone.

Each layout of totals makes claims: this row is the sum of those. A claim is weighed in bits, by how
unlikely its agreement would be by chance, so that 3 = 1 + 2 proves nothing and 401 = 200 + 5 +
190 + 6 proves much.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from bateia.runtime.arrays import Floats, Ints

# All are judgements, checked on random tables of ratings, counts, prices and long tails.
_BITS_FOR_A_TOTAL = 7
_BITS_FOR_A_SUBTOTAL = 4
_BITS_FOR_SUBTOTALS = 14
_BITS_FOR_A_LONE_SUBTOTAL = 24
# What a column that does not add up, as rates and codes do not, takes from a claim.
_BITS_FOR_A_MISS = 2
# Subtotals are a table's layout if they and their rows make up this share of it.
_COVERED = 0.75
# With no more different values than this share of its cells, a column's values recur.
_RECURRING = 0.6
_MOST_LEVELS = 5
_KEY_COLUMNS = 3
# Subtotals in no order are sought as sets of so many, among so many of the largest rows.
_MOST_SCATTERED, _LARGE_ROWS = 6, 20
_MOST_DECIMALS = 4

_NONE = np.zeros(0, np.int64)


class _Claims(NamedTuple):
    """Each of `rows` may be the sum of so many `members`, which add up to `sums`."""

    rows: Ints
    sums: Floats
    members: Ints


def summing_rows(values: Floats, groupings: list[Ints]) -> Ints:
    """The rows that are totals or subtotals. Each grouping gives every row a group's number.

    Levels are taken off one at a time, so the time is that of a few passes over the values.
    """
    units, left = np.array([_unit(column) for column in values.T]), np.arange(len(values))
    for _ in range(_MOST_LEVELS):
        table = _Sums(values[left], units)
        layouts = table.subtotals([groups[left] for groups in groupings])
        total = table.total()
        found = total if len(total) else next(filter(len, layouts), _NONE)
        left = np.delete(left, found)
        if len(total) or not len(found) or len(left) < 3:
            break
    return np.setdiff1d(np.arange(len(values)), left)


def _unit(column: Floats) -> float:
    """The step in which the column is written: 0.01 for cents, 100 for round hundreds."""
    head = np.abs(column[:1000])
    for decimals in range(_MOST_DECIMALS + 1):
        scaled = head * 10**decimals
        if scaled.max() < 2**53 and np.allclose(scaled, scaled.round(), rtol=1e-13, atol=1e-6):
            return float(np.gcd.reduce(scaled.round().astype(np.int64)) or 1) / 10.0**decimals
    # Computed values may still lie on a grid, as sevenths do.
    gaps = np.diff(np.unique(np.r_[0, head]))
    return float(gaps[gaps > 1e-12 * head.max()].min())


def _most_bits(column: Floats) -> float:
    """A column of a few values that recur, such as the prices of plans, agrees easily."""
    filled = column[column != 0][:1000]
    distinct = max(1, len(np.unique(filled)))
    return float(np.log2(distinct) if distinct <= _RECURRING * len(filled) else np.inf)


class _Sums:
    """A table's numbers, each column counted in its own steps."""

    def __init__(self, values: Floats, units: Floats) -> None:
        steps = values / units
        # A column that repeats another, or is a multiple of it, adds no evidence.
        marks = {column[:1000].round(3).tobytes(): at for at, column in enumerate(steps.T)}
        self._values = steps[:, sorted(marks.values())]
        self._rows = len(steps)
        self._most_bits = np.array([_most_bits(column) for column in self._values.T])

    def total(self) -> Ints:
        """The row that is the sum of all the others, if there is one."""
        rows = np.unique(np.abs(self._values).argmax(axis=0))
        sums = self._values.sum(axis=0) - self._values[rows]
        bits = self._bits(_Claims(rows, sums, np.full(len(rows), self._rows - 1)))
        needed = _BITS_FOR_A_TOTAL + (_BITS_FOR_A_SUBTOTAL if self._rows == 3 else 0)
        return rows[bits >= max(needed, bits.max())][:1]

    def subtotals(self, groupings: list[Ints]) -> Iterator[Ints]:
        """Try each layout. Each gives the rows of one level, or none."""
        values = self._values
        rising = np.flatnonzero((values.min(axis=0) >= 0) & values.any(axis=0))
        # Totals stand out, so the columns that add up are among those with the longest tails.
        tails = values.max(axis=0)[rising] / values.mean(axis=0)[rising]
        keys = rising[np.argsort(-tails, kind="stable")[:_KEY_COLUMNS]].tolist()
        running = np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)])
        yield from (self._in_blocks(key, running) for key in keys)
        runs = [self._beside_runs(key, running, way) for key in keys for way in (1, -1)]
        yield max((rows for rows, is_layout in runs if is_layout), key=len, default=_NONE)
        yield from (self._in_groups(key, groups) for groups in groupings for key in keys)
        yield from map(self._scattered, keys)
        yield max((rows for rows, _ in runs), key=len, default=_NONE)

    def _bits(self, claims: _Claims) -> Floats:
        """The evidence for each claim."""
        claimed = self._values[claims.rows]
        sizes, gaps = np.abs(claimed), np.abs(claimed - claims.sums)
        filled = sizes > 0
        exact = filled & (gaps <= 1e-3 + 1e-12 * sizes)
        # Published figures are rounded one by one, so their sum may be a little off.
        near = filled & (gaps <= np.minimum(np.sqrt(claims.members)[:, None], sizes / 100))
        agree = exact | (near & (near.sum(axis=1) > 1)[:, None])
        bits = np.log2(np.maximum(sizes / (1 + 2 * gaps), 1), where=agree, out=np.zeros_like(gaps))
        bits = np.minimum(bits, self._most_bits)
        misses = (filled & ~agree).sum(axis=1)
        return np.asarray(bits.sum(axis=1) - _BITS_FOR_A_MISS * (misses + 1.5 * (misses > 0)))

    def _beside_runs(self, key: int, running: Floats, way: int) -> tuple[Ints, bool]:
        """Subtotals above their rows (`way` 1) or below them (-1), and whether they fill the table.

        If they do not, only those with overwhelming evidence are given.
        """
        if way < 0:
            running = running[-1] - running[::-1]
        own = np.diff(running[:, key])
        ends = _nearest(running[:, key], running[1:, key] + own)
        members = ends - np.arange(1, self._rows + 1)
        gaps = np.abs(running[ends, key] - running[1:, key] - own)
        at = np.flatnonzero((members > 0) & (own > 0) & (gaps <= np.sqrt(members.clip(0))))
        rows = at if way > 0 else self._rows - 1 - at
        claims = _Claims(rows, running[ends[at]] - running[at + 1], members[at])
        # A run may be of any length, which is so many chances to agree.
        bits = self._bits(claims) - np.log2(claims.members)
        chosen, free = [], 0
        for claim in np.flatnonzero(bits > 0).tolist():
            if at[claim] >= free:
                chosen.append(claim)
                free = ends[at[claim]]
        # In a series such as Fibonacci's, the rows that are summed are sums themselves.
        if 2 * len(chosen) < (bits >= _BITS_FOR_A_SUBTOTAL).sum():
            return _NONE, False
        rows, bits, members = rows[chosen], bits[chosen], claims.members[chosen]
        if self._is_layout(bits, members):
            return rows, True
        is_sure = (members > 2) & (bits >= _BITS_FOR_A_LONE_SUBTOTAL + np.log2(self._rows))
        sums = claims.sums[chosen]
        lone = [rows[at] for at in np.flatnonzero(is_sure) if self._mixes(rows[at], way, sums[at])]
        return np.array(lone, np.int64), False

    def _mixes(self, row: int, way: int, sums: Floats) -> bool:
        """Whether the next row makes different shares of this one, in the columns that add up.

        A sale of three adds up three sales of one in its price, cost and tax, and is no subtotal.
        """
        claimed = self._values[row]
        agree = (claimed > 0) & (np.abs(claimed - sums) <= claimed / 100)
        shares = self._values[row + way, agree] / claimed[agree]
        return bool(agree.any() and np.ptp(shares) > 2 / claimed[agree].min())

    def _scattered(self, key: int) -> Ints:
        """A total that is half of the rest, and the fewest large rows that add up to it.

        So stand a country and its regions, in a table that was sorted by name or by size.
        """
        values = self._values
        total, *large = np.argsort(-values[:, key])[: 1 + _LARGE_ROWS].tolist()

        def bits(sums: Floats, members: int) -> Floats:
            return self._bits(_Claims(np.full(len(sums), total), sums, np.full(len(sums), members)))

        half = (values.sum(axis=0, keepdims=True) - values[total]) / 2
        if bits(half, self._rows)[0] < _BITS_FOR_SUBTOTALS:
            return _NONE
        for size in range(2, min(_MOST_SCATTERED, (self._rows - 1) // 3) + 1):
            sets = np.array(list(combinations(large, size)))
            needed = _BITS_FOR_A_TOTAL + np.log2(len(sets))
            sets = sets[np.abs(values[sets, key].sum(axis=1) - values[total, key]) <= size]
            if len(sets := sets[bits(values[sets].sum(axis=1), size) >= needed]):
                return np.asarray(np.r_[total, sets[0]])
        return _NONE

    def _in_groups(self, key: int, groups: Ints) -> Ints:
        """Subtotals anywhere among the rows that share their region, year or other label."""
        own, members = self._values[:, key], np.bincount(groups)[groups] - 1
        gaps = np.abs(np.bincount(groups, own)[groups] - 2 * own)
        rows = np.flatnonzero((own > 0) & (members > 0) & (gaps <= np.sqrt(members)))
        if len(rows := np.sort(rows[np.unique(groups[rows], return_index=True)[1]])) < 2:
            return _NONE
        sums = np.column_stack([np.bincount(groups, column) for column in self._values.T])
        bits = self._bits(_Claims(rows, sums[groups[rows]] - self._values[rows], members[rows]))
        rows, bits = rows[bits > 0], bits[bits > 0]
        return rows if self._is_layout(bits, members[rows]) else _NONE

    def _is_layout(self, bits: Floats, members: Ints) -> bool:
        """Whether subtotals fill the table. One over a single row may be a copy, and is no sign."""
        telling = members > 1
        return bool(
            telling.sum() > 1
            and (members[telling] + 1).sum() >= self._rows / 2
            and (members + 1).sum() >= _COVERED * self._rows
            # One strong claim must not carry the others.
            and np.sort(bits[telling])[:-1].mean() >= _BITS_FOR_A_SUBTOTAL
            and bits[telling].sum() >= _BITS_FOR_SUBTOTALS
        )

    def _in_blocks(self, key: int, running: Floats) -> Ints:
        """Levels that follow one another, each with the whole sum: country, regions, states."""
        for levels in range(_MOST_LEVELS, 1, -1):
            cuts = _nearest(running[:, key], running[-1, key] * np.arange(levels + 1) / levels)
            cuts[0] = 0
            sizes = np.diff(cuts)
            finest, second = np.argsort(-sizes)[:2]
            if sizes.min() < 1 or sizes[finest] < 2 * sizes[second]:
                continue
            fine = running[cuts[finest] : cuts[finest + 1] + 1] - running[cuts[finest]]
            blocks = [np.arange(cuts[at], cuts[at + 1]) for at in range(levels) if at != finest]
            bits = np.concatenate([self._over(rows, fine, key) for rows in blocks])
            if len(bits) > 1 and bits.min() > 0 and bits.sum() >= _BITS_FOR_SUBTOTALS:
                return np.concatenate(blocks)
        return _NONE

    def _over(self, rows: Ints, running: Floats, key: int) -> Floats:
        """The evidence that these rows, in turn, add up runs of those with this running sum."""
        ends = np.r_[0, _nearest(running[:, key], self._values[rows, key].cumsum())]
        members = np.maximum(np.diff(ends), 1)
        bits = self._bits(_Claims(rows, np.diff(running[ends], axis=0), members))
        return np.asarray(bits - np.log2(members))


def _nearest(rising: Floats, targets: Floats) -> Ints:
    """The last position of the value that is nearest to each target."""
    above = np.searchsorted(rising, targets).clip(1, len(rising) - 1)
    is_below = targets - rising[above - 1] < rising[above] - targets
    return np.asarray(np.searchsorted(rising, rising[above - is_below], side="right") - 1)
