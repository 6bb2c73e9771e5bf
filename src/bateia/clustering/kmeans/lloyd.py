"""Lloyd's iterations from a given start, over blocks of rows in memory or on Dask.

`iterate` is the loop. A `Run` holds one fit, and takes a step each time that a pass over the rows
brings it the totals of its groups.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from bateia.clustering.kmeans.assignment import Assignment, FarRow, Totals
from bateia.clustering.kmeans.sparse import SparseAssignment
from bateia.clustering.kmeans.weights import Block, SparseRows, WeightedRows
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.blocks import Blocks, ThreadBlocks, spans
from bateia.runtime.workers import Workers


@dataclass(frozen=True)
class Fit:
    """The end of a k-means run, in which every row is labelled with its nearest centre."""

    centers: Floats
    labels: Codes
    inertias: Floats
    """One for each group."""
    iterations: int
    converged: bool

    @property
    def inertia(self) -> float:
        return float(self.inertias.sum())


def row_blocks(rows: Floats, workers: Workers, weights: Floats | None = None) -> Blocks[Block]:
    """Split the rows into blocks. A fit needs weights over 0, or a group could weigh nothing."""
    parts = spans(len(rows))
    if weights is None:
        return ThreadBlocks([rows[span] for span in parts], workers)
    return ThreadBlocks([WeightedRows(rows[span], weights[span]) for span in parts], workers)


def lloyd(blocks: Blocks[Block], start: Floats, max_iter: int, tolerance: float = 0.0) -> Fit:
    """Iterate until no row moves, or the centres' squared moves sum to `tolerance` or less."""
    run = Run(blocks, start, max_iter, tolerance)
    iterate([run], lambda _: [run.assign()])
    return run.fit()


def iterate(runs: Sequence["Run"], one_pass: Callable[[list["Run"]], list[Totals]]) -> None:
    """Take every run to its end. `one_pass` assigns the rows for all the runs that still go on."""
    while going := [run for run in runs if not run.is_done]:
        for run, totals in zip(going, one_pass(going), strict=True):
            run.step(totals)


def nearest_centers(blocks: Blocks[Block], centers: Floats) -> Fit:
    """Label rows without moving the centres."""
    run = Run(blocks, centers, max_iter=0)
    run.assign()
    return replace(run.fit(), converged=True)


class Run:
    """The state of one fit between two passes over the rows."""

    def __init__(
        self, blocks: Blocks[Block], start: Floats, max_iter: int, tolerance: float = 0.0
    ) -> None:
        self.centers = np.array(start, np.float64, order="C")
        self.iterations = 0
        self.converged = False
        self.is_done = False
        self._blocks = blocks.derive(_assignment, len(start))
        self._max_iter = max_iter
        self._tolerance = tolerance
        self._spent = np.zeros(len(start) + 1)
        self._shift = np.inf
        self._late_refills = 0

    def assign(self) -> Totals:
        """Make a pass for this run alone: give each row its nearest centre."""
        return reduce(Totals.plus, self._blocks.map(_update, self.centers, self._spent))

    def step(self, totals: Totals) -> None:
        """Take the totals at the present centres, then move the centres or end the run."""
        none_empty = bool(totals.sizes.all())
        if self.iterations and not self._late_refills:
            # Totals tell that no row moved even where blocks do not remember their labels.
            unmoved = all(map(np.array_equal, totals, self._totals))
            self.converged = none_empty and (unmoved or self._shift <= self._tolerance)
        # Copies, because a block goes on updating its own totals in place.
        self._totals: Totals = Totals(totals.sums.copy(), totals.sizes.copy())
        if not self.converged and self.iterations < self._max_iter:
            self.iterations += 1
            self._shift = self._move_centers()
        elif not none_empty and self._late_refills < len(self.centers):
            # Out of iterations with a group empty. Each round fills at least one for good.
            self._late_refills += 1
            self._refill_only()
        else:
            self.is_done = True

    def fit(self) -> Fit:
        """Collect the labels and inertias, from blocks that remember what `assign` gave them."""
        labels = np.concatenate(self._blocks.map(Assignment.get_labels))
        inertias = np.sum(self._blocks.map(_inertias, self.centers), axis=0)
        return Fit(self.centers, labels, inertias, self.iterations, self.converged)

    def _move_centers(self) -> float:
        """Move each centre to its group's mean; return the sum of the squared moves."""
        sums = self._totals.sums.copy()
        sizes = self._totals.sizes[:, None].copy()
        for empty, row in self._refills():
            sums[row.label] -= row.values * row.weight
            sizes[row.label] -= row.weight
            sums[empty] = row.values * row.weight
            sizes[empty] = row.weight
        return self._move_to(np.divide(sums, sizes, self.centers.copy(), where=sizes > 0))

    def _refill_only(self) -> None:
        """Move the centres of empty groups onto rows, and leave the others."""
        centers = self.centers.copy()
        for empty, row in self._refills():
            centers[empty] = row.values
        self._move_to(centers)

    def _refills(self) -> list[tuple[int, FarRow]]:
        """Pair each empty group with one of the rows that lie farthest from their centres."""
        if self._totals.sizes.all():
            return []
        empty = np.flatnonzero(self._totals.sizes == 0).tolist()
        parts = self._blocks.map(_farthest, self.centers, self._spent, len(empty))
        farthest = sorted((row for part in parts for row in part), key=lambda row: -row.cost)
        return list(zip(empty, farthest, strict=False))

    def _move_to(self, centers: Floats) -> float:
        """Set the centres, charge their moves to the margins, and sum the squared moves."""
        squared = np.square(centers - self.centers).sum(axis=1)
        moves = np.sqrt(squared)
        # A margin shrinks by the move of the row's own centre plus the longest other move.
        leader = moves.argmax()
        loss = moves + moves[leader]
        longest = moves[leader]
        moves[leader] = 0
        loss[leader] = longest + moves.max()
        self._spent[:-1] += loss
        self.centers = centers
        return float(squared.sum())


def _assignment(block: Block, k: int) -> Assignment:
    return SparseAssignment(block, k) if isinstance(block, SparseRows) else Assignment(block, k)


def _update(block: Assignment, centers: Floats, spent: Floats) -> Totals:
    return block.update(centers, spent)


def _inertias(block: Assignment, centers: Floats) -> Floats:
    return block.inertias(centers)


def _farthest(block: Assignment, centers: Floats, spent: Floats, count: int) -> list[FarRow]:
    """Find the `count` rows of a block that lie farthest from their centres."""
    block.update(centers, spent)  # changes nothing, unless the block was made anew
    return block.farthest(centers, count)
