"""Lloyd's iterations from a given start, over blocks of rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bateia.clustering.kmeans.assignment import Assignment, FarRow
from bateia.clustering.kmeans.weights import Block, WeightedRows
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.blocks import Blocks, ThreadBlocks, spans
from bateia.runtime.workers import Workers


@dataclass(frozen=True)
class Fit:
    """Every row is labelled with its nearest centre."""

    centers: Floats
    labels: Codes
    inertias: Floats
    iterations: int
    converged: bool

    @property
    def inertia(self) -> float:
        return float(self.inertias.sum())


def row_blocks(rows: Floats, workers: Workers, weights: Floats | None = None) -> Blocks[Block]:
    """The rows in blocks. To be fitted they need weights over 0, or a group could weigh nothing."""
    parts = spans(len(rows))
    if weights is None:
        return ThreadBlocks([rows[span] for span in parts], workers)
    return ThreadBlocks([WeightedRows(rows[span], weights[span]) for span in parts], workers)


def lloyd(blocks: Blocks[Block], start: Floats, max_iter: int, tolerance: float = 0.0) -> Fit:
    """Iterate until no row moves, or the centres' squared moves sum to `tolerance` or less."""
    run = Run(blocks, start)
    for _ in run.passes(max_iter, tolerance):
        run.assign()
    return run.fit()


def nearest_centers(blocks: Blocks[Block], centers: Floats) -> Fit:
    """Label rows without moving the centres."""
    run = Run(blocks, centers)
    run.assign()
    return replace(run.fit(), converged=True)


class Run:
    """One fit, which asks for its passes over the rows, so that several fits can share them."""

    def __init__(self, blocks: Blocks[Block], start: Floats) -> None:
        self.centers = np.array(start, np.float64, order="C")
        self.iterations, self.converged = 0, False
        self._blocks = blocks.derive(Assignment, len(start))
        self._spent = np.zeros(len(start) + 1)

    def passes(self, max_iter: int, tolerance: float) -> Iterator[None]:
        """Each pause is to be answered by `assign`, or by `absorb` of the same work."""
        yield
        while self.iterations < max_iter and not self.converged:
            self.iterations += 1
            before, shift = (self._sums, self._sizes), self._move_centers()
            yield
            # Sums tell that no row moved even where blocks do not remember their labels.
            unmoved = all(map(np.array_equal, before, (self._sums, self._sizes)))
            self.converged = (unmoved or shift <= tolerance) and bool(self._sizes.all())
        for _ in self.centers:
            # Out of iterations with a group empty. Each round fills at least one for good.
            if self._sizes.all():
                break
            self._refill_only()
            yield

    def assign(self) -> None:
        self.absorb(self._blocks.map(Assignment.update, self.centers, self._spent))

    def absorb(self, updates: Sequence[tuple[Floats, np.ndarray, int]]) -> None:
        sums, sizes, _ = zip(*updates, strict=True)
        self._sums: Floats = sum(sums[1:], sums[0].copy())
        self._sizes: np.ndarray = sum(sizes[1:], sizes[0].copy())

    def fit(self) -> Fit:
        """For blocks that remember their labels."""
        labels = np.concatenate(self._blocks.map(Assignment.get_labels))
        inertias = np.sum(self._blocks.map(Assignment.inertias, self.centers), axis=0)
        return Fit(self.centers, labels, inertias, self.iterations, self.converged)

    def _move_centers(self) -> float:
        """Move each centre to its group's mean; return the sum of the squared moves."""
        sums, sizes = self._sums.copy(), self._sizes[:, None].copy()
        for empty, row in self._refills():
            sums[row.label] -= row.values * row.weight
            sizes[row.label] -= row.weight
            sums[empty] = row.values * row.weight
            sizes[empty] = row.weight
        return self._move_to(np.divide(sums, sizes, self.centers.copy(), where=sizes > 0))

    def _refill_only(self) -> None:
        centers = self.centers.copy()
        for empty, row in self._refills():
            centers[empty] = row.values
        self._move_to(centers)

    def _refills(self) -> list[tuple[int, FarRow]]:
        """Each empty group takes one of the rows that lie farthest from their own centres."""
        if self._sizes.all():
            return []
        empty = np.flatnonzero(self._sizes == 0).tolist()
        parts = self._blocks.map(_farthest, self.centers, self._spent, len(empty))
        farthest = sorted((row for part in parts for row in part), key=lambda row: -row.cost)
        return list(zip(empty, farthest, strict=False))

    def _move_to(self, centers: Floats) -> float:
        squared = np.square(centers - self.centers).sum(axis=1)
        moves = np.sqrt(squared)
        # A margin shrinks by the move of the row's own centre plus the longest other move.
        leader = moves.argmax()
        loss = moves + moves[leader]
        moves[leader], longest = 0, moves[leader]
        loss[leader] = longest + moves.max()
        self._spent[:-1] += loss
        self.centers = centers
        return float(squared.sum())


def _farthest(block: Assignment, centers: Floats, spent: Floats, count: int) -> list[FarRow]:
    block.update(centers, spent)  # changes nothing, unless the block was made anew
    return block.farthest(centers, count)
