"""The scores of one method at several values of k."""

import numpy as np

from bateia.analysis.fit import FitAnalysis
from bateia.clustering.rows import distinct_rows
from bateia.facts.pictures import Elbow, scored_elbow
from bateia.runtime.arrays import frozen_floats
from bateia.runtime.workers import Workers
from bateia.selection.candidates import Trials, fit_each

# Judgements: enough values of k to show a bend, and how near to k another would crowd it.
_POINTS = 10
_NEAR = 0.15


def elbow_of(fit: FitAnalysis) -> Elbow:
    """Give the scores that k was chosen from or, if it was given, score others around it."""
    positions = fit.selector.compared_rows
    if found := scored_elbow(fit.candidates, fit.method, len(positions)):
        return found
    k, metric = fit.partition.k, fit.config.metric
    trials = Trials(frozen_floats(fit.table.rows[positions]), positions, metric)
    most = distinct_rows(metric.embed(trials.rows), max(_POINTS, k + k // 2))
    others = _around(k, most)
    with Workers(fit.threads) as workers:
        fits = fit_each(fit.choice.fit, trials.rows, others, workers)
        labels = {at: found.labels for at, found in zip(others, fits, strict=True)}
        labels[k] = fit.partition.labels[positions]
        scored = {at: trials.score(fit.method, labels[at], workers) for at in sorted(labels)}
    scores = [
        {"method": one.method, "k": at, "inertia": one.inertia, "silhouette": one.silhouette}
        for at, one in scored.items()
    ]
    return Elbow(scores, len(positions))


def _around(k: int, most: int) -> list[int]:
    """Choose other values of k, from 1 to `most`: all if they are few, or else by equal ratios."""
    if most < 1.5 * _POINTS:
        return [other for other in range(1, most + 1) if other != k]
    spread = np.unique(np.geomspace(1, most, _POINTS).round().astype(int))
    return [other for other in spread.tolist() if abs(other - k) > _NEAR * k]
