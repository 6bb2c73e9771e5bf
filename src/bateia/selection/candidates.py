"""The rows on which groupings are compared, and the figures that are shown for each grouping."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from bateia.clustering.base import FitConfig, Fitter
from bateia.clustering.metric import Metric
from bateia.clustering.partition import Partition, group_sizes, squared_errors
from bateia.clustering.precomputed import wide_distances
from bateia.clustering.predictors import NO_GROUP
from bateia.clustering.quality.sampling import silhouettes_in
from bateia.clustering.quality.silhouette import stored_silhouettes
from bateia.clustering.rows import rows_at, sample_positions
from bateia.runtime.arrays import Codes, Floats, Ints, frozen_floats
from bateia.runtime.workers import Workers

# A judgement: a group with less than this share of the rows is a few outliers.
TINY_SHARE = 0.01


@dataclass(frozen=True)
class Candidate:
    """One method at one k, with the scores by which it is compared."""

    method: str
    k: int
    silhouette: float
    inertia: float
    smallest: float
    """The smallest group's share of the rows."""
    splits_the_bulk: bool
    labels: Codes = field(repr=False, compare=False)
    support: float | None = None
    """How far the best scored groupings agree with it, if there was a vote."""


@dataclass(frozen=True)
class Trials:
    """The rows on which every candidate is scored, and their positions in the table."""

    rows: Floats
    positions: Ints
    metric: Metric

    @classmethod
    def draw(cls, rows: Floats, among: Ints, size: int, distinct: int, config: FitConfig) -> Self:
        """Draw `size` of the rows at `among` in random order, with `distinct` different ones."""
        points = config.metric.embed(rows_at(rows, among))
        drawn = sample_positions(points, size, config.seed, distinct)
        # One order for every seed, so that a table that is taken whole is always measured alike.
        positions = among[np.random.default_rng(0).permutation(drawn)]
        return cls(frozen_floats(rows[positions]), positions, config.metric)

    def score(self, name: str, labels: Codes, workers: Workers) -> Candidate:
        """Score a grouping of these rows. Rows in no group count in no silhouette or inertia."""
        sizes = group_sizes(labels)
        silhouettes = self._silhouettes(labels, workers)
        return Candidate(
            method=name,
            k=len(sizes),
            silhouette=float(silhouettes.mean()) if len(sizes) else 0.0,
            inertia=float(squared_errors(self.rows, labels).sum()),
            smallest=float(sizes.min() / len(labels)) if len(sizes) else 0.0,
            splits_the_bulk=splits_the_bulk(sizes),
            labels=labels,
        )

    def _silhouettes(self, labels: Codes, workers: Workers) -> Floats:
        if self._distances is None or labels.min() == NO_GROUP or not np.ptp(labels):
            found = silhouettes_in(self.metric, self.rows, labels, workers)
            return np.asarray(found[labels != NO_GROUP])
        codes = np.unique(labels, return_inverse=True)[1].astype(np.int32)
        return stored_silhouettes(self._distances, codes)

    @cached_property
    def _distances(self) -> Floats | None:
        return wide_distances(self.rows, self.metric.form)


def fit_each(fit: Fitter, rows: Floats, ks: Sequence[int], workers: Workers) -> Iterator[Partition]:
    """Fit at each k in turn. A hierarchy is built once, and cut again."""
    hierarchy = None
    for k in ks:
        partition = hierarchy.cut(k, workers) if hierarchy else fit(rows, k, workers)
        hierarchy = partition.hierarchy
        yield partition


def splits_the_bulk(sizes: Ints) -> bool:
    """Whether at least two groups are not tiny. Silhouettes reward splitting off stray rows."""
    return bool((sizes >= max(2, TINY_SHARE * sizes.sum())).sum() > 1)


def best(candidates: Sequence[Candidate]) -> Candidate:
    """The candidate of highest silhouette, among those that split the bulk if any does."""
    return max(candidates, key=lambda tried: (tried.splits_the_bulk, tried.silhouette))
