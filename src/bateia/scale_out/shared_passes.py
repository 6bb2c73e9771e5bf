"""Several runs of Lloyd's iterations, each without some columns, on one series of passes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bateia.clustering.kmeans.assignment import Assignment
from bateia.clustering.kmeans.lloyd import Run
from bateia.runtime.arrays import Floats, Ints, frozen_floats
from bateia.runtime.blocks import Blocks

Update = tuple[Floats, Ints, int]


class Start(NamedTuple):
    dropped: Sequence[int]
    centers: Floats
    tolerance: float = 0.0


def run_together(blocks: Blocks[Floats], starts: list[Start], max_iter: int) -> list[Run]:
    runs = [Run(blocks.derive(without, start.dropped), start.centers) for start in starts]
    passes = [
        run.passes(max_iter, start.tolerance) for run, start in zip(runs, starts, strict=True)
    ]
    going = list(range(len(runs)))
    while going := [at for at in going if next(passes[at], "done") != "done"]:
        steps = [Start(starts[at].dropped, runs[at].centers) for at in going]
        for at, update in zip(going, blocks.reduce(_updates, _added, steps), strict=True):
            runs[at].absorb([update])
    return runs


def without(rows: Floats, dropped: Sequence[int]) -> Floats:
    return frozen_floats(np.delete(rows, dropped, axis=1)) if dropped else rows


def _updates(rows: Floats, steps: list[Start]) -> list[Update]:
    return [
        Assignment(without(rows, dropped), len(centers)).update(centers, np.zeros(len(centers) + 1))
        for dropped, centers, _ in steps
    ]


def _added(first: list[Update], second: list[Update]) -> list[Update]:
    return [(a[0] + b[0], a[1] + b[1], a[2] + b[2]) for a, b in zip(first, second, strict=True)]
