"""Two ways to grow a tree of thresholds that imitates given groups.

CART splits for purity. Explainable k-means first parts the centres with the fewest mistakes
(IMM: Dasgupta and others, 2020), then splits to lower the k-means cost (ExKMC: Frost and others).
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.blocks import spans

# A threshold may give up this share of its gain to be a rounder number.
_SLACK = 0.01

# A judgement: columns are searched together, as many as keep this many values in the cache.
_VALUES_AT_ONCE = 100_000

# Given a line for each column, of the rows in its rising order: the gain of cutting after each row
# but the last.
Gains = Callable[[Ints], Floats]


@dataclass(frozen=True, order=True)
class Cut:
    column: int
    threshold: float
    above: bool


@dataclass(frozen=True, eq=False)
class Leaf:
    path: tuple[Cut, ...]
    members: Ints

    def split(self, table: Floats, column: int, threshold: float) -> list["Leaf"]:
        above = table[self.members, column] > threshold
        return [
            Leaf((*self.path, Cut(column, threshold, side)), self.members[above == side])
            for side in (False, True)
        ]


def cart(table: Floats, labels: Codes) -> Iterator[list[Leaf]]:
    """Trees of ever more leaves."""
    codes = labels.astype(np.min_scalar_type(labels.max()))

    def gains(ordered: Ints) -> Floats:
        # Purity is the sum of the groups' squared counts, over the rows. A row that joins r others
        # of its group adds 2r + 1 to that sum.
        own, rows = codes[ordered], ordered.shape[1]
        sizes = np.bincount(own[0])
        places = np.arange(rows) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        added = np.empty(ordered.shape, np.int64)
        np.put_along_axis(added, own.argsort(axis=1, kind="stable"), 2 * places + 1, axis=1)
        below = np.cumsum(added, axis=1)
        whole, counts = below[:, -1:], np.arange(1, rows)
        above = whole - np.cumsum(2 * sizes[own] - added, axis=1)
        return np.asarray(below[:, :-1] / counts + above[:, :-1] / counts[::-1] - whole / rows)

    return _grow(_Search(table, gains, 1), labels, [Leaf((), np.arange(len(table)))])


def exkmc(table: Floats, labels: Codes, costs: Floats) -> Iterator[list[Leaf]]:
    """Trees of ever more leaves. `costs` holds each row's squared distance to each centre."""
    by_center = np.ascontiguousarray(costs.T)

    def gains(ordered: Ints) -> Floats:
        sums = np.cumsum(by_center.take(ordered, axis=1), axis=2)
        below, whole = sums[..., :-1], sums[..., -1:]
        return np.asarray(whole.min(axis=0) - (below.min(axis=0) + (whole - below).min(axis=0)))

    return _grow(_Search(table, gains, len(by_center)), labels, imm(table, labels))


def imm(table: Floats, labels: Codes) -> list[Leaf]:
    """A leaf for each group. A row parted from its centre has no say in later cuts."""
    groups = np.unique(labels)
    labels = np.searchsorted(groups, labels).astype(np.int32)
    centers = np.array([table[labels == group].mean(axis=0) for group in range(len(groups))])
    everyone = np.arange(len(table))
    waiting, leaves = [(Leaf((), everyone), everyone, np.arange(len(groups)))], []
    while waiting:
        leaf, loyal, inside = waiting.pop()
        values, own = table[loyal].T, np.searchsorted(inside, labels[loyal])
        if (cut := _parting_cut(values, centers[inside].T, own)) is None:
            leaves.append(leaf)
            continue
        column, threshold = cut
        for side, child in enumerate(leaf.split(table, column, threshold)):
            kept = inside[(centers[inside, column] > threshold) == side]
            stays = ((table[loyal, column] > threshold) == side) & np.isin(labels[loyal], kept)
            waiting.append((child, loyal[stays], kept))
    return [leaf for leaf in leaves if len(leaf.members)]


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but not including, `high`."""
    largest = math.floor(math.log10(max(abs(low), abs(high))))
    for decimals in range(-largest - 1, 17 - largest):
        for candidate in (round(low / 2 + high / 2, decimals), round(low, decimals)):
            if low <= candidate < high:
                return candidate + 0.0
    return low


def _parting_cut(values: Floats, centers: Floats, own: Ints) -> tuple[int, float] | None:
    """The column and threshold that part some centres, and the fewest rows from their `own`.

    `values` and `centers` have a line for each column.
    """
    if centers.shape[1] < 2:
        return None
    some = spans(len(values), max(1, _VALUES_AT_ONCE // (len(own) + 1)))
    fewest = np.concatenate([_mistakes(values[at], centers[at], own)[1].min(axis=1) for at in some])
    if fewest[column := int(fewest.argmin())] == np.inf:
        return None
    (marks,), (mistakes,) = _mistakes(values[[column]], centers[[column]], own)
    steps = np.flatnonzero(marks[1:] > marks[:-1])
    fine = mistakes[steps] <= fewest[column] + _SLACK * len(own) / 4
    return column, _round_within(marks, steps, fine, int(mistakes[steps].argmin()))


def _mistakes(values: Floats, centers: Floats, own: Ints) -> tuple[Floats, Floats]:
    """Sort each column's values and centres, and count the mistakes of a cut after each.

    A cut that parts no centres has infinitely many.
    """
    # A row is a mistake from its value to its centre, or from its centre to its value.
    opens = np.sign(centers[:, own] - values)
    cells = np.arange(len(values))[:, None] * centers.shape[1] + own
    closes = -np.bincount(cells.ravel(), opens.ravel(), centers.size).reshape(centers.shape)
    marks = np.hstack([values, centers])
    order = marks.argsort(axis=1)
    marks = np.take_along_axis(marks, order, axis=1)
    counts = np.take_along_axis(np.hstack([opens, closes]), order, axis=1).cumsum(axis=1)
    after, low, high = marks[:, :-1], centers.min(axis=1), centers.max(axis=1)
    parts = (after < marks[:, 1:]) & (after >= low[:, None]) & (after < high[:, None])
    return marks, np.where(parts, counts[:, :-1], np.inf)


class _Search:
    """Finds the best cut of any rows. `gains` holds `depth` values for each row and column."""

    def __init__(self, table: Floats, gains: Gains, depth: int) -> None:
        self.table, self._gains, self._depth = table, gains, depth
        # Small whole numbers sort several times faster than the values that they stand for.
        small = np.min_scalar_type(len(table))
        ranks = (np.unique(column, return_inverse=True)[1].astype(small) for column in table.T)
        self._ranks = np.stack(list(ranks))

    def best_split(self, members: Ints) -> tuple[float, int, float]:
        """Give the best cut's gain, column and threshold."""
        some = spans(len(self._ranks), max(1, _VALUES_AT_ONCE // (len(members) * self._depth)))
        highest = np.concatenate([self._scan(members, at)[1].max(axis=1) for at in some])
        if (gain := float(highest[column := int(highest.argmax())])) <= 0:
            return 0.0, 0, 0.0
        (ordered,), (found,) = self._scan(members, slice(column, column + 1))
        steps = np.flatnonzero(found > -np.inf)
        fine, best = found[steps] >= gain * (1 - _SLACK), int(found[steps].argmax())
        return gain, column, _round_within(self.table[ordered, column], steps, fine, best)

    def _scan(self, members: Ints, columns: slice) -> tuple[Ints, Floats]:
        """Order the rows by each column, and give the gain of each cut between unequal values."""
        ranks = self._ranks[columns].take(members, axis=1)
        order = ranks.argsort(axis=1, kind="stable")
        ranks, ordered = np.take_along_axis(ranks, order, axis=1), members[order]
        return ordered, np.where(ranks[:, 1:] > ranks[:, :-1], self._gains(ordered), -np.inf)


def _grow(search: _Search, labels: Codes, leaves: list[Leaf]) -> Iterator[list[Leaf]]:
    splits: dict[Leaf, tuple[float, int, float]] = {}
    while True:
        yield leaves
        for leaf in leaves:
            if leaf not in splits:
                is_pure = np.ptp(labels[leaf.members]) == 0
                splits[leaf] = (0, 0, 0) if is_pure else search.best_split(leaf.members)
        best = max(leaves, key=lambda leaf: splits[leaf][0])
        gain, column, threshold = splits[best]
        if gain <= 0:
            return
        others = [leaf for leaf in leaves if leaf is not best]
        leaves = others + best.split(search.table, column, threshold)


def _round_within(values: Floats, steps: Ints, fine: np.ndarray, best: int) -> float:
    """The roundest threshold in the run of fine cuts around the best.

    Cut i is after position `steps[i]` of the sorted values.
    """
    marks = np.r_[values[steps], values[-1]]
    poor = np.r_[-1, np.flatnonzero(~fine), len(fine)]
    after = np.searchsorted(poor, best)
    return roundest(float(marks[poor[after - 1] + 1]), float(marks[poor[after]]))
