"""The number of groups, by silhouette."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bateia.clustering.partition import Method, Partition, squared_errors
from bateia.clustering.rows import distinct_rows
from bateia.clustering.sampling import EXACT_ROWS, stratified_sample
from bateia.runtime import progress
from bateia.runtime.arrays import Floats, Ints, frozen_floats
from bateia.runtime.workers import Workers
from bateia.text import Message

USUAL_KS = range(2, 11)
TINY_SHARE = 0.01


@dataclass(frozen=True)
class Candidate:
    k: int
    silhouette: float
    inertia: float
    smallest: float
    """The smallest group's share of the rows."""
    splits_the_bulk: bool


def splits_the_bulk(sizes: Ints) -> bool:
    """False when all groups but one are tiny: stray rows, which silhouettes reward."""
    return bool((sizes >= max(2, TINY_SHARE * sizes.sum())).sum() > 1)


def candidate(rows: Floats, partition: Partition, silhouette: float) -> Candidate:
    sizes = np.bincount(partition.labels)
    smallest = float(sizes.min() / sizes.sum())
    inertia = float(squared_errors(rows, partition.labels).sum())
    return Candidate(len(sizes), silhouette, inertia, smallest, splits_the_bulk(sizes))


def rows_to_compare_on(rows: Floats, most_groups: int, seed: int) -> Floats:
    """A random sample of a large table, unless that would lose too many of its distinct rows."""
    if len(rows) <= EXACT_ROWS:
        return rows
    sample = rows[np.random.default_rng(seed).choice(len(rows), EXACT_ROWS, replace=False)]
    return frozen_floats(sample) if distinct_rows(sample, most_groups) == most_groups else rows


def try_each(
    rows: Floats, ks: Sequence[int], method: Method, seed: int, workers: Workers
) -> list[Candidate]:
    candidates = []
    with progress.task(Message("progress.choosing"), len(ks)) as advance:
        for k in ks:
            partition = method(rows, k, workers)
            sample = stratified_sample(partition.labels, seed)
            silhouette = sample.mean(
                sample.silhouettes(rows[sample.rows], partition.labels, workers)
            )
            candidates.append(candidate(rows, partition, silhouette))
            advance()
    return candidates


def best(candidates: list[Candidate]) -> Candidate:
    return max(candidates, key=lambda tried: (tried.splits_the_bulk, tried.silhouette))
