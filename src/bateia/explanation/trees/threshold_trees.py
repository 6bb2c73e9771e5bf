"""Two ways to grow a tree of thresholds that imitates given groups.

CART splits for purity. Explainable k-means first parts the centres with the fewest mistakes
(IMM: Dasgupta and others, 2020), then splits to lower the k-means cost (ExKMC: Frost and others).
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from bateia.runtime.arrays import Codes, Floats, Ints

# A threshold may give up this share of its gain to be a rounder number.
_SLACK = 0.01

# Given the rows in rising order of a column: the gain of cutting after each but the last.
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
    flags = np.eye(labels.max() + 1)[labels]

    def purity(counts: Floats) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", counts, counts) / counts.sum(axis=1))

    return _grow(table, labels, [Leaf((), np.arange(len(table)))], _summed(flags, purity))


def exkmc(table: Floats, labels: Codes, costs: Floats) -> Iterator[list[Leaf]]:
    """Trees of ever more leaves. `costs` holds each row's squared distance to each centre."""
    gains = _summed(costs, lambda sums: -sums.min(axis=1))
    return _grow(table, labels, imm(table, labels), gains)


def imm(table: Floats, labels: Codes) -> list[Leaf]:
    """A leaf for each group. A row parted from its centre has no say in later cuts."""
    groups = np.unique(labels)
    labels = np.searchsorted(groups, labels).astype(np.int32)
    centers = np.array([table[labels == group].mean(axis=0) for group in range(len(groups))])
    everyone = np.arange(len(table))
    waiting, leaves = [(Leaf((), everyone), everyone, np.arange(len(groups)))], []
    while waiting:
        leaf, loyal, inside = waiting.pop()
        cuts = [
            (*found, column)
            for column in range(table.shape[1] if len(inside) > 1 else 0)
            if (
                found := _fewest_mistakes(
                    table[loyal, column], centers[:, column], labels[loyal], inside
                )
            )
        ]
        if not cuts:
            leaves.append(leaf)
            continue
        _, threshold, column = min(cuts, key=lambda cut: cut[0])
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


def _fewest_mistakes(
    values: Floats, centers: Floats, labels: Codes, inside: Ints
) -> tuple[int, float] | None:
    marks = np.unique(np.r_[values, centers[inside]])
    starts, ends = np.sort([values, centers[labels]], axis=0)
    mistakes = np.searchsorted(np.sort(starts), marks, "right")
    mistakes -= np.searchsorted(np.sort(ends), marks, "right")
    parting = np.flatnonzero((marks >= centers[inside].min()) & (marks < centers[inside].max()))
    if not len(parting):
        return None
    best = parting[mistakes[parting].argmin()]
    fine = np.zeros(len(marks) - 1, bool)
    fine[parting] = mistakes[parting] <= mistakes[best] + _SLACK * len(values) / 4
    return int(mistakes[best]), _round_within(marks, fine, best)


def _summed(amounts: Floats, worth: Callable[[Floats], Floats]) -> Gains:
    def gains(ordered: Ints) -> Floats:
        sums = np.cumsum(amounts[ordered], axis=0)
        return np.asarray(worth(sums[:-1]) + worth(sums[-1] - sums[:-1]) - worth(sums[-1:]))

    return gains


def _grow(table: Floats, labels: Codes, leaves: list[Leaf], gains: Gains) -> Iterator[list[Leaf]]:
    splits: dict[Leaf, tuple[float, int, float]] = {}
    while True:
        yield leaves
        for leaf in leaves:
            if leaf not in splits:
                is_pure = np.ptp(labels[leaf.members]) == 0
                splits[leaf] = (0, 0, 0) if is_pure else _best_split(table, leaf.members, gains)
        best = max(leaves, key=lambda leaf: splits[leaf][0])
        gain, column, threshold = splits[best]
        if gain <= 0:
            return
        leaves = [leaf for leaf in leaves if leaf is not best] + best.split(
            table, column, threshold
        )


def _best_split(table: Floats, members: Ints, gains: Gains) -> tuple[float, int, float]:
    best = (0.0, 0, 0.0)
    for column in range(table.shape[1]):
        ordered = members[np.argsort(table[members, column], kind="stable")]
        values = table[ordered, column]
        if len(steps := np.flatnonzero(values[1:] > values[:-1])):
            found = gains(ordered)[steps]
            if (gain := float(found.max())) > best[0]:
                marks, fine = np.r_[values[steps], values[-1]], found >= gain * (1 - _SLACK)
                best = gain, column, _round_within(marks, fine, int(found.argmax()))
    return best


def _round_within(marks: Floats, fine: np.ndarray, best: int) -> float:
    """The roundest threshold in the run of fine cuts around the best. Cut i is after mark i."""
    poor = np.r_[-1, np.flatnonzero(~fine), len(fine)]
    after = np.searchsorted(poor, best)
    return roundest(float(marks[poor[after - 1] + 1]), float(marks[poor[after]]))
