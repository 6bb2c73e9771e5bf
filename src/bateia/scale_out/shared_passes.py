"""Several runs of Lloyd's iterations, each without some columns, on one series of passes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bateia.clustering.kmeans.assignment import Assignment, Totals
from bateia.clustering.kmeans.lloyd import Run, iterate
from bateia.clustering.rows import without_columns
from bateia.runtime.arrays import Floats
from bateia.runtime.blocks import Blocks


class Start(NamedTuple):
    """The columns that a run leaves out, its first centres, and the shift at which it stops."""

    dropped: Sequence[int]
    centers: Floats
    tolerance: float = 0.0


def run_together(blocks: Blocks[Floats], starts: list[Start], max_iter: int) -> list[Run]:
    """Run from each start to its end, reading each block once a pass for all the runs."""
    dropped_by = {
        Run(blocks.derive(without_columns, dropped), centers, max_iter, tolerance): dropped
        for dropped, centers, tolerance in starts
    }

    def one_pass(going: list[Run]) -> list[Totals]:
        return blocks.reduce(_totals, _added, [(dropped_by[run], run.centers) for run in going])

    runs = list(dropped_by)
    iterate(runs, one_pass)
    return runs


def _totals(rows: Floats, runs: list[tuple[Sequence[int], Floats]]) -> list[Totals]:
    """Assign one block for each run, from scratch: a Dask task keeps nothing between passes."""
    return [
        Assignment(without_columns(rows, dropped), len(centers)).update(
            centers, np.zeros(len(centers) + 1)
        )
        for dropped, centers in runs
    ]


def _added(first: list[Totals], second: list[Totals]) -> list[Totals]:
    return list(map(Totals.plus, first, second))
