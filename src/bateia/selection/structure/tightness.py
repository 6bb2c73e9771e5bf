"""The tightness test: does k-means fit these rows better than reference tables with no groups?"""

from collections.abc import Callable

import numpy as np

from bateia.clustering.kmeans.fitting import rough_kmeans
from bateia.runtime.arrays import Floats, frozen_floats
from bateia.runtime.workers import Workers
from bateia.selection.structure.blurring import normal_scores
from bateia.text import Message

# The constants of this file were found by experiment: see `verdict.py`. This threshold gave about
# 3% false alarms on tables of 30 to 60 rows.
THRESHOLD = 0.05

_MOST_ROWS = 1_000
_TAIL_SHARE = 0.01
_DRAWS = 10
_KS = range(2, 7)
_STARTS = 3
_CORRECTIONS = 3
_FLOOR = 1e-6

# Draws a reference table, which is like the real one but has no groups.
Reference = Callable[[np.random.Generator], Floats]


def tightness_score(
    rows: Floats, categories: list[range] | None, seed: int, workers: Workers
) -> float:
    """How far the log inertia lies below the references', past 3 deviations, at the best k.

    `categories` are the dummy columns of each input column, for a table with no numbers.
    """
    random = np.random.default_rng(seed)
    rows = random.permutation(rows)[:_MOST_ROWS]
    if categories:
        draw = shuffled_columns(rows, categories)
    else:
        ranked, tail = np.sort(rows, axis=0), max(1, int(_TAIL_SHARE * len(rows)))
        rows = np.clip(rows, ranked[tail], ranked[-1 - tail])
        draw = gaussian_copula(rows, random)
    floor = _FLOOR * len(rows) * (rows.var(axis=0).mean() or 1)

    def log_inertias(number: int) -> Floats:
        random = np.random.default_rng([seed, number])
        table = frozen_floats(draw(random) if number else rows)
        inertias = [rough_kmeans(table, k, _STARTS, random, workers).inertia for k in _KS]
        return np.asarray(np.log(np.add(inertias, floor)))

    real, *drawn = workers.map(log_inertias, range(1 + _DRAWS), Message("progress.verdict"))
    return float((np.mean(drawn, axis=0) - real - 3 * np.std(drawn, axis=0, ddof=1)).max())


def shuffled_columns(rows: Floats, categories: list[range]) -> Reference:
    """Make references in which each input column is shuffled on its own."""
    return lambda random: np.hstack([random.permutation(rows[:, span]) for span in categories])


def gaussian_copula(rows: Floats, random: np.random.Generator) -> Reference:
    """Make references with each column's own values and the columns' rank correlations alone."""
    ranked = np.sort(rows, axis=0)
    scores = np.column_stack([_unit_scores(column) for column in rows.T])
    ranked_scores, target = np.sort(scores, axis=0), scores.T @ scores

    def draw(values: Floats, root: Floats, random: np.random.Generator) -> Floats:
        noise = random.normal(size=rows.shape)
        left, _, right = np.linalg.svd(noise - noise.mean(axis=0), full_matrices=False)
        drawn = np.empty(rows.shape)
        np.put_along_axis(drawn, np.argsort(left @ right @ root, axis=0), values, axis=0)
        return drawn

    # Ties weaken a correlation, so the one to draw from is raised until the draws match.
    correlation = target.copy()
    for _ in range(_CORRECTIONS):
        trials = [draw(ranked_scores, _root(correlation), random) for _ in range(3)]
        correlation += target - np.mean([trial.T @ trial for trial in trials], axis=0)
    root = _root(correlation)
    return lambda random: draw(ranked, root, random)


def _unit_scores(column: Floats) -> Floats:
    """Normal scores of length 1, equal for equal values."""
    _, which, counts = np.unique(column, return_inverse=True, return_counts=True)
    if len(counts) == 1:
        return np.zeros(len(column))
    means = np.add.reduceat(normal_scores(len(column)), np.cumsum(counts) - counts) / counts
    return np.asarray(means[which] / np.linalg.norm(means[which]))


def _root(correlation: Floats) -> Floats:
    """The symmetric square root of a matrix, with negative eigenvalues taken as 0."""
    values, vectors = np.linalg.eigh(correlation)
    return np.asarray(vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T)
