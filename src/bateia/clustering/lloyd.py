"""Lloyd's iterations from a given start, over blocks of rows."""

from dataclasses import dataclass

import numpy as np

from bateia.clustering.assignment import Assignment
from bateia.runtime.arrays import Codes, Floats, Ints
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


def row_blocks(rows: Floats, workers: Workers) -> Blocks[Floats]:
    return ThreadBlocks([rows[span] for span in spans(len(rows))], workers)


def lloyd(blocks: Blocks[Floats], start: Floats, max_iter: int, tolerance: float = 0.0) -> Fit:
    """Iterate until no row moves, or the centres' squared moves sum to `tolerance` or less."""
    run = _Run(blocks, start)
    run.assign()
    iterations, converged = 0, False
    while iterations < max_iter and not converged:
        iterations += 1
        shift = run.move_centers()
        moved = run.assign()
        converged = (moved == 0 or shift <= tolerance) and bool(run.sizes.all())
    for _ in start:
        # Out of iterations with a group empty. Each round fills at least one for good.
        if run.sizes.all():
            break
        run.refill_only()
        run.assign()
    return Fit(run.centers, run.labels(), run.inertias(), iterations, converged)


def nearest_centers(blocks: Blocks[Floats], centers: Floats) -> Fit:
    """Label rows without moving the centres."""
    run = _Run(blocks, centers)
    run.assign()
    return Fit(run.centers, run.labels(), run.inertias(), 0, True)


class _Run:
    def __init__(self, blocks: Blocks[Floats], start: Floats) -> None:
        self.centers = np.array(start, np.float64, order="C")
        self._blocks = blocks.derive(Assignment, len(start))
        self._spent = np.zeros(len(start) + 1)

    def assign(self) -> int:
        sums, sizes, moved = zip(
            *self._blocks.map(Assignment.update, self.centers, self._spent), strict=True
        )
        self._sums: Floats = sum(sums[1:], sums[0].copy())
        self.sizes: Ints = sum(sizes[1:], sizes[0].copy())
        return int(sum(moved))

    def move_centers(self) -> float:
        """Move each centre to its group's mean; return the sum of the squared moves."""
        for empty, donor, row in self._refills():
            self._sums[donor] -= row
            self.sizes[donor] -= 1
            self._sums[empty], self.sizes[empty] = row, 1
        sizes = self.sizes[:, None]
        return self._move_to(np.divide(self._sums, sizes, self.centers.copy(), where=sizes > 0))

    def refill_only(self) -> None:
        centers = self.centers.copy()
        for empty, _, row in self._refills():
            centers[empty] = row
        self._move_to(centers)

    def labels(self) -> Codes:
        return np.concatenate(self._blocks.map(Assignment.get_labels))

    def inertias(self) -> Floats:
        return np.asarray(np.sum(self._blocks.map(Assignment.inertias, self.centers), axis=0))

    def _refills(self) -> list[tuple[int, int, Floats]]:
        """Each empty group takes one of the rows that lie farthest from their own centres."""
        if self.sizes.all():
            return []
        empty = np.flatnonzero(self.sizes == 0).tolist()
        parts = self._blocks.map(Assignment.farthest, self.centers, len(empty))
        farthest = sorted((row for part in parts for row in part), key=lambda row: -row[0])
        return [
            (group, donor, row) for group, (_, donor, row) in zip(empty, farthest, strict=False)
        ]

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
