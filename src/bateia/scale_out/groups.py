"""Groups that were found in a sample, carried to all the rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from operator import add

import numpy as np
import polars as pl

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.kmeans.fitting import absolute_tolerance
from bateia.clustering.partition import Partition, group_means
from bateia.clustering.predictors import Nearest, Predictor
from bateia.clustering.quality.agreement import rand_of_counts
from bateia.clustering.rows import without_columns
from bateia.explanation.inputs import Columns, ExplanationInput, Grouping, Refitted
from bateia.explanation.rows_in_memory import Placement
from bateia.runtime.arrays import Codes, Floats, Ints, frozen_floats
from bateia.runtime.workers import Workers
from bateia.scale_out.distributed_rows import DistributedRows, matrix_of
from bateia.scale_out.shared_passes import Start, run_together
from bateia.scale_out.tally import Tally
from bateia.tables.preparing.preparation import Prepared
from bateia.text import Message


def place_on_cluster(
    rows: DistributedRows, sample: Prepared, partition: Partition, method: Method, config: FitConfig
) -> Placement:
    """Carry the sample's groups to all the rows. K-means goes on, and other methods only assign."""
    anchors = group_means(sample.rows, partition.labels, partition.k)
    keeps_numbers = partition.keeps_numbers
    counted = {"sample": len(rows.sampled), "rows": int(rows.bounds[-1])}
    if method.continues_by_lloyd:
        (run,) = run_together(rows.matrices, [Start((), anchors)], config.max_iter)
        anchors = run.centers
        nearest = Nearest(anchors)
        partition = Partition(nearest.assign(sample.rows, Workers.inline()), nearest, run.converged)
        how = Message("spread.kmeans", **counted)
    else:
        fitted_on = partition.searched_rows or len(rows.sampled)
        how = Message("spread.assigned", method=method.name, fitted=fitted_on, **counted)
    tally = rows.values.reduce(
        Tally.of, add, rows.preparation, rows.limits, partition.predictor, anchors
    )

    if missed := sorted(set(tally.first_rows).difference(np.unique(partition.labels).tolist())):
        sample = _with_rows(sample, pl.concat(tally.first_rows[group] for group in missed), rows)
        partition = replace(partition, labels=np.append(partition.labels, missed))
    order = np.arange(len(anchors)) if keeps_numbers else tally.size_order()
    partition = partition.in_order(order)
    all_rows = RowsOnCluster(
        rows=rows,
        predictor=partition.predictor,
        kmeans=config if method.continues_by_lloyd else None,
        counts=tally.counts[np.r_[0, order + 1]],
        inertia=tally.inertia,
        center_tallies=[part[order] for part in tally.centers],
        extents=(anchors[order], tally.farthest[order]),
    )
    return Placement(sample, partition, all_rows, [*tally.notes, how])


@dataclass(frozen=True, kw_only=True)
class RowsOnCluster:
    """Implements `AllRows` for rows that the workers hold."""

    rows: DistributedRows
    predictor: Predictor
    kmeans: FitConfig | None
    """Set if refits, too, can go on over all the rows."""
    counts: Ints
    inertia: float
    center_tallies: list[np.ndarray]
    extents: tuple[Floats, Floats]

    @property
    def fitted_counts(self) -> Ints:
        return self.counts

    def labels(self) -> Codes:
        return np.concatenate(self.rows.matrices.map(self.predictor.assign, Workers.inline()))

    def row(self, position: int) -> tuple[pl.DataFrame, Floats, int]:
        values = self.rows.row(position)
        matrix = matrix_of(values, self.rows.preparation, self.rows.limits)
        return values, matrix[0], int(self.predictor.assign(matrix, Workers.inline())[0])

    def positions(self, at_hand: Ints) -> Ints:
        return self.rows.sampled[at_hand]

    def tree_note(self, grown_on: int) -> Message:
        return Message("spread.tree", sample=grown_on)

    def refitter(
        self, inputs: ExplanationInput, wanted: list[Columns], workers: Workers
    ) -> Callable[[Columns], Refitted]:
        if self.kmeans is None or not wanted:
            return partial(inputs.refitted, workers=workers)
        sample, starts = inputs.table.rows, []
        for columns in wanted:
            space, labels = inputs.fit(sample, columns, workers)
            centers = group_means(space, labels, int(labels.max()) + 1)
            starts.append(Start(columns, centers, absolute_tolerance(space, self.kmeans.tolerance)))
        runs = run_together(self.rows.matrices, starts, self.kmeans.max_iter)
        ends = {columns: Nearest(run.centers) for columns, run in zip(wanted, runs, strict=True)}
        counts = self.rows.matrices.reduce(_contingencies, add, self.predictor, inputs.k, ends)

        def refitted(columns: Columns) -> Refitted:
            space, table = without_columns(sample, columns), counts[wanted.index(columns)]
            agreement = rand_of_counts(table.ravel(), table.sum(axis=1), table.sum(axis=0))
            return Refitted(Grouping(space, ends[columns].assign(space, workers)), 1 - agreement)

        return refitted


def _contingencies(
    rows: Floats, predictor: Predictor, k: int, refits: dict[Columns, Nearest]
) -> Ints:
    """Count, for each refit, how many rows go from each group to each of its own."""
    workers = Workers.inline()
    before = predictor.assign(rows, workers).astype(np.int64) * k
    moves = (
        before + one.assign(without_columns(rows, columns), workers)
        for columns, one in refits.items()
    )
    return np.stack([np.bincount(cells, minlength=k * k).reshape(k, k) for cells in moves])


def _with_rows(sample: Prepared, values: pl.DataFrame, rows: DistributedRows) -> Prepared:
    """Add rows to the sample, since every group needs one there to be described by."""
    matrix = matrix_of(values, rows.preparation, rows.limits)
    return replace(
        sample,
        values=pl.concat([sample.values, values]),
        left_out=pl.DataFrame([one.extend_constant(None, len(values)) for one in sample.left_out]),
        rows=frozen_floats(np.vstack([sample.rows, matrix])),
    )
