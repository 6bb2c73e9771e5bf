"""A method tried at several values of k, and the best of them by silhouette."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bateia.clustering.base import Fitter
from bateia.clustering.metric import Metric
from bateia.clustering.partition import Partition, group_sizes, squared_errors
from bateia.clustering.predictors import NO_GROUP, Predictor
from bateia.clustering.quality.sampling import silhouettes_in
from bateia.runtime import progress
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.workers import Workers
from bateia.text import Message

# A judgement: a group with less than this share of the rows is a few outliers.
_TINY_SHARE = 0.01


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
    predictor: Predictor


@dataclass(frozen=True)
class Trials:
    """The rows on which every candidate is scored."""

    rows: Floats
    metric: Metric

    def score(self, name: str, partition: Partition, workers: Workers) -> Candidate:
        """Score a partition of these rows. Rows in no group count in no silhouette or inertia."""
        labels = partition.labels
        sizes = group_sizes(labels)
        silhouettes = silhouettes_in(self.metric, self.rows, labels, workers)[labels != NO_GROUP]
        return Candidate(
            method=name,
            k=len(sizes),
            silhouette=float(silhouettes.mean()) if len(sizes) else 0.0,
            inertia=float(squared_errors(self.rows, labels).sum()),
            smallest=float(sizes.min() / len(labels)) if len(sizes) else 0.0,
            splits_the_bulk=splits_the_bulk(sizes),
            predictor=partition.predictor,
        )

    def run(self, name: str, fit: Fitter, ks: Sequence[int], workers: Workers) -> list[Candidate]:
        """Fit and score a method at each k."""
        candidates = []
        with progress.task(Message("progress.choosing", method=name), len(ks)) as advance:
            for partition in fit_each(fit, self.rows, ks, workers):
                candidates.append(self.score(name, partition, workers))
                advance()
        return candidates


def fit_each(fit: Fitter, rows: Floats, ks: Sequence[int], workers: Workers) -> Iterator[Partition]:
    """Fit at each k in turn. A hierarchy is built once, and cut again."""
    hierarchy = None
    for k in ks:
        partition = hierarchy.cut(k, workers) if hierarchy else fit(rows, k, workers)
        hierarchy = partition.hierarchy
        yield partition


def splits_the_bulk(sizes: Ints) -> bool:
    """Whether at least two groups are not tiny. Silhouettes reward splitting off stray rows."""
    return bool((sizes >= max(2, _TINY_SHARE * sizes.sum())).sum() > 1)


def best(candidates: Sequence[Candidate]) -> Candidate:
    """The candidate of highest silhouette, among those that split the bulk if any does."""
    return max(candidates, key=lambda tried: (tried.splits_the_bulk, tried.silhouette))
