"""What each feature does for the groups, found by fitting again without it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from bateia.clustering.agreement import adjusted_rand
from bateia.clustering.metric import Metric
from bateia.clustering.sampling import Sample, silhouettes_in
from bateia.runtime import progress
from bateia.runtime.arrays import Codes, Floats, frozen_floats
from bateia.runtime.workers import Workers
from bateia.text import Message

Refit = Callable[[Floats, Workers], Codes]


@dataclass(frozen=True)
class Clustering:
    """A fitted matrix, with the silhouettes of one sample that serves for every feature."""

    rows: Floats
    labels: Codes
    metric: Metric
    sample: Sample
    silhouettes: Floats


@dataclass(frozen=True)
class Importance:
    feature: str
    impact: float | None
    """The silhouette with all features minus the silhouette of the refit without this one."""
    importance: float | None
    """1 - the adjusted Rand index between the groups and the refit's."""
    impact_interval: tuple[float, float] | None = None


def leave_one_out(
    fitted: Clustering, features: Mapping[str, range], refit: Refit, workers: Workers
) -> list[Importance]:
    """`features` gives each input column's matrix columns, which are dropped together."""
    found = []
    with progress.task(Message("progress.importance"), len(features)) as advance:
        for feature, columns in features.items():
            found.append(_without(feature, columns, fitted, refit, workers))
            advance()
    return found


def _without(
    feature: str, columns: range, fitted: Clustering, refit: Refit, workers: Workers
) -> Importance:
    sample = fitted.sample
    if not columns:
        return Importance(feature, 0.0, 0.0, None if sample.is_whole else (0.0, 0.0))
    if len(columns) == fitted.rows.shape[1]:
        return Importance(feature, None, None)
    rest = frozen_floats(np.delete(fitted.rows, slice(columns.start, columns.stop), axis=1))
    labels = refit(rest, workers)
    change = fitted.silhouettes - silhouettes_in(
        fitted.metric, rest[sample.rows], labels[sample.rows], workers
    )
    agreement = adjusted_rand(fitted.labels, labels)
    return Importance(feature, sample.mean(change), 1 - agreement, sample.interval(change))
