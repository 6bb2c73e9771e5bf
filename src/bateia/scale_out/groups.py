"""Groups that were found in a sample, carried to all the rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from operator import add

import numpy as np
import polars as pl

from bateia.clustering.kmeans.fitting import KMeansSettings, absolute_tolerance
from bateia.clustering.partition import Partition, group_means
from bateia.clustering.predictors import Nearest, Predictor
from bateia.clustering.quality.agreement import rand_of_counts
from bateia.explanation.inputs import ExplanationInput, FullDataStats, Grouping, Refitted
from bateia.results.fitted import Fitted
from bateia.runtime.arrays import Codes, Floats, Ints, frozen_floats
from bateia.runtime.workers import Workers
from bateia.scale_out.distributed_rows import DistributedRows, matrix_of
from bateia.scale_out.shared_passes import Start, run_together, without
from bateia.scale_out.tally import Tally
from bateia.tables.preparing.preparation import Prepared
from bateia.text import Message


def over_all_rows(rows: DistributedRows, fitted: Fitted, workers: Workers) -> Fitted:
    """K-means goes on from the sample's centres. Any other method only assigns."""
    partition, sample = fitted.choice.partition, fitted.table
    anchors = group_means(sample.rows, partition.labels, partition.k)
    is_kmeans = fitted.choice.method == "kmeans"
    if is_kmeans:
        (run,) = run_together(rows.matrices, [Start((), anchors)], fitted.config.settings.max_iter)
        anchors, nearest = run.centers, _nearest(run.centers)
        partition = Partition(nearest.assign(sample.rows, workers), nearest, run.converged)
    shared = rows.preparation, rows.limits, partition.predictor, anchors
    tally = rows.values.reduce(Tally.of, add, *shared)

    if missed := sorted(set(tally.first_rows).difference(np.unique(partition.labels).tolist())):
        sample = _with_rows(sample, pl.concat(tally.first_rows[group] for group in missed), rows)
        partition = replace(partition, labels=np.append(partition.labels, missed))
    order = tally.size_order()
    partition = partition.in_order(order)
    full_stats = FullDataStats(
        sizes=tally.sizes[order],
        inertia=tally.inertia,
        center_tallies=[part[order] for part in tally.centers],
        anchors=anchors[order],
        farthest=tally.farthest[order],
        sampled=rows.sampled,
        notes=[*tally.notes, _how(fitted, len(rows.sampled), int(tally.sizes.sum()))],
        rows=_Placed(rows, partition.predictor, fitted.config.settings if is_kmeans else None),
    )
    choice = replace(fitted.choice, partition=partition)
    again = partial(over_all_rows, rows)
    return replace(fitted, table=sample, choice=choice, full_stats=full_stats, recount=again)


@dataclass(frozen=True)
class _Placed:
    rows: DistributedRows
    predictor: Predictor
    kmeans: KMeansSettings | None

    def labels(self) -> Codes:
        return np.concatenate(self.rows.matrices.map(self.predictor.assign, Workers.inline()))

    def values(self, position: int) -> pl.DataFrame:
        return self.rows.row(position)

    def refits(
        self, inputs: ExplanationInput, dropped: list[tuple[int, ...]], workers: Workers
    ) -> Callable[[tuple[int, ...]], Refitted] | None:
        if self.kmeans is None or not dropped:
            return None
        sample, starts = inputs.table.rows, []
        for columns in dropped:
            space, labels = inputs.refit(sample, columns, workers)
            centers = group_means(space, labels, int(labels.max()) + 1)
            starts.append(Start(columns, centers, absolute_tolerance(space, self.kmeans.tolerance)))
        runs = run_together(self.rows.matrices, starts, self.kmeans.max_iter)
        ends = {columns: _nearest(run.centers) for columns, run in zip(dropped, runs, strict=True)}
        counts = self.rows.matrices.reduce(_contingencies, add, self.predictor, inputs.k, ends)

        def refitted(columns: tuple[int, ...]) -> Refitted:
            space, table = without(sample, columns), counts[dropped.index(columns)]
            agreement = rand_of_counts(table.ravel(), table.sum(axis=1), table.sum(axis=0))
            return Refitted(Grouping(space, ends[columns].assign(space, workers)), 1 - agreement)

        return refitted


def _contingencies(
    rows: Floats, predictor: Predictor, k: int, refits: dict[tuple[int, ...], Nearest]
) -> Ints:
    """For each refit, how many rows go from each group to each of its own."""
    workers = Workers.inline()
    before = predictor.assign(rows, workers).astype(np.int64) * k
    moves = (
        before + one.assign(without(rows, columns), workers) for columns, one in refits.items()
    )
    return np.stack([np.bincount(cells, minlength=k * k).reshape(k, k) for cells in moves])


def _nearest(centers: Floats) -> Nearest:
    return Nearest(centers, np.arange(len(centers), dtype=np.int32))


def _with_rows(sample: Prepared, values: pl.DataFrame, rows: DistributedRows) -> Prepared:
    """Every group needs a row in the sample to be described by."""
    matrix = matrix_of(values, rows.preparation, rows.limits)
    return replace(
        sample,
        values=pl.concat([sample.values, values]),
        left_out=pl.DataFrame([one.extend_constant(None, len(values)) for one in sample.left_out]),
        rows=frozen_floats(np.vstack([sample.rows, matrix])),
    )


def _how(fitted: Fitted, sample: int, rows: int) -> Message:
    method = fitted.choice.method
    if method == "kmeans":
        return Message("spread.kmeans", sample=sample, rows=rows)
    fitted_on = fitted.choice.partition.searched_rows or sample
    return Message("spread.assigned", method=method, fitted=fitted_on, sample=sample, rows=rows)
