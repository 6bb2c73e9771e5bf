"""Running k-means again from a start that leads to the fitted groups, keeping every iteration."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from bateia.analysis.fit import FitAnalysis
from bateia.analysis.maps import MapProjection
from bateia.clustering.kmeans.fitting import KMEANS, drawn_start
from bateia.clustering.kmeans.lloyd import Fit, Run, row_blocks
from bateia.clustering.partition import Partition
from bateia.errors import InputError
from bateia.explanation.inputs import ExplanationInput
from bateia.facts.kmeans_steps import Iteration, StepFacts
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.limits import limit_error
from bateia.runtime.workers import Workers
from bateia.tables.preparing.features import NumericFeature
from bateia.tables.preparing.preparation import Preparation, clipped_cells
from bateia.tables.preparing.scaling import Scaling
from bateia.text import Message

# A judgement: how many starts of one row from each group are tried, where the usual ones fail.
_GUIDED_STARTS = 20
# Past this many digits of a column's range, a centre holds only the noise of scaling and back.
_TRUE_DIGITS = 12


def steps_of(fit: FitAnalysis, inputs: ExplanationInput) -> StepFacts:
    """Follow k-means to the groups of this fit."""
    _require_traceable(fit)
    passes, origin = _passes_to_the_groups(fit)
    projection, preparation = MapProjection(inputs), fit.table.preparation
    maps = projection.maps_of([(one.labels, one.centers) for one in passes])
    iterations = [
        Iteration(
            _in_own_units(one.centers, preparation),
            one.labels,
            one.inertia,
            int((one.labels != passes[at - 1].labels).sum()) if at else None,
            maps[at],
        )
        for at, one in enumerate(passes)
    ]
    positions = inputs.all_rows.positions(np.arange(len(fit.table.rows)))
    return StepFacts(iterations, positions, [origin, *_notes(fit)])


def _require_traceable(fit: FitAnalysis) -> None:
    rows, limits = int(fit.placement.all_rows.fitted_counts.sum()), fit.config.limits
    if fit.choice.method is not KMEANS:
        raise InputError(Message("kmeans_steps.other_method", method=fit.method))
    if rows > len(fit.table.rows):
        raise InputError(Message("kmeans_steps.on_dask"))
    if rows > limits.trace_rows:
        raise limit_error(limits, "trace_rows", found=rows)


def _passes_to_the_groups(fit: FitAnalysis) -> tuple[list[Fit], Message]:
    """Find the first start that ends on the fit's groups, with a note on where it came from."""
    for start, max_iter, origin in _starts(fit):
        passes = _passes(fit.table.rows, start, max_iter)
        if (numbers := _numbers(passes[-1].labels, fit.partition)) is not None:
            order = np.argsort(numbers)
            return [
                replace(one, labels=numbers[one.labels], centers=one.centers[order])
                for one in passes
            ], origin
    raise AssertionError("the fitted centres give the fitted groups")


def _starts(fit: FitAnalysis) -> Iterator[tuple[Floats, int, Message]]:
    """Offer starts, the most telling first. Breathing may have found what no plain start does."""
    rows, config, labels, k = fit.table.rows, fit.config, fit.partition.labels, fit.partition.k
    if config.centers is not None:
        yield config.centers, config.max_iter, Message("kmeans_steps.from_given")
    for restart in range(config.restarts):
        start = drawn_start(rows, k, config, restart, Workers.inline())
        yield start, config.max_iter, Message("kmeans_steps.from_drawn", init=config.init)
    random = np.random.default_rng(config.seed)
    for _ in range(_GUIDED_STARTS):
        chosen = [random.choice(np.flatnonzero(labels == group)) for group in range(k)]
        yield rows[chosen], config.max_iter, Message("kmeans_steps.from_members")
    landmarks = fit.partition.predictor.landmarks
    assert landmarks is not None
    yield landmarks.points, 0, Message("kmeans_steps.from_end")


def _passes(rows: Floats, start: Floats, max_iter: int) -> list[Fit]:
    """Run the fit's own loop, and keep its state after each pass over the rows."""
    run, passes = Run(row_blocks(rows, Workers.inline()), start, max_iter), []
    while not run.is_done:
        totals = run.assign()
        passes.append(run.fit())
        run.step(totals)
    return passes


def _numbers(labels: Codes, partition: Partition) -> Codes | None:
    """Give each group's number in the partition, or None if the groups are not the same."""
    pairs = np.unique(np.column_stack([labels, partition.labels]), axis=0)
    is_same = len(pairs) == len(np.unique(labels)) == partition.k
    return pairs[:, 1] if is_same else None


def _in_own_units(centers: Floats, preparation: Preparation) -> pl.DataFrame:
    values = preparation.decode(centers)
    return values.with_columns(
        _as_written(values[feature.name], feature).alias(feature.name)
        for feature in preparation.features
        if isinstance(feature, NumericFeature)
    )


def _as_written(values: pl.Series, feature: NumericFeature) -> pl.Series:
    if feature.answers:
        return feature.answers.in_words(values)
    if feature.is_date:
        return values.round().cast(pl.Int32).cast(pl.Date)
    decimals = _TRUE_DIGITS - math.floor(math.log10(feature.high - feature.low))
    return pl.Series([round(value, decimals) + 0.0 for value in values])


def _clipped_starts(fit: FitAnalysis) -> list[str]:
    """Name the columns in which a given centre lay so far out that scaling drew it in."""
    centers, preparation = fit.config.centers, fit.table.preparation
    return [] if centers is None else list(clipped_cells(preparation, centers))


def _notes(fit: FitAnalysis) -> list[Message]:
    """Say why a hand calculation may give other figures."""
    features, notes = fit.table.preparation.features, []
    numbers = [one for one in features if isinstance(one, NumericFeature)]
    if any(one.scaling != Scaling() or one.weight != 1 for one in numbers):
        notes.append(Message("kmeans_steps.scaled"))
    if logged := [one.name for one in numbers if one.scaling.log_unit is not None]:
        notes.append(Message("kmeans_steps.reshaped", columns=logged))
    if clipped := _clipped_starts(fit):
        notes.append(Message("kmeans_steps.clipped", columns=clipped))
    if words := [one.name for one in features if not isinstance(one, NumericFeature)]:
        notes.append(Message("kmeans_steps.categories", columns=words))
    if fit.table.blank_rows is not None:
        notes.append(Message("kmeans_steps.blank_rows", count=len(fit.table.blank_rows)))
    return notes
