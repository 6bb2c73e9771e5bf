"""Fitting a chosen method to all the rows, so that their order does not matter."""

from dataclasses import replace

import numpy as np

from bateia.clustering.base import FitConfig, Fitter, Method
from bateia.clustering.hierarchy.trees import Tree
from bateia.clustering.partition import Partition
from bateia.clustering.rows import rows_at, standard_order
from bateia.runtime.arrays import Floats
from bateia.runtime.workers import Workers
from bateia.selection.candidates import Trials
from bateia.text import Message


def fit_in_standard_order(fit: Fitter, rows: Floats, k: int, workers: Workers) -> Partition:
    """Fit a method that makes no tree to the rows in their standard order."""
    order = standard_order(rows)
    found = fit(rows_at(rows, order), k, workers)
    labels = np.empty_like(found.labels)
    labels[order] = found.labels
    medoids = None if found.medoids is None else order[found.medoids]
    return replace(found, labels=labels, medoids=medoids)


def fit_on_trials(
    method: Method, config: FitConfig, rows: Floats, trials: Trials, k: int, workers: Workers
) -> tuple[Fitter, Partition]:
    """Fit a chaining method to the trial rows alone, and give the others to their nearest one.

    On more rows its chains would run elsewhere than those that won the vote. Also gives a fitter
    that keeps to as many rows.
    """
    assert method.row_limit
    size = min(len(trials.rows), getattr(config.limits, method.row_limit))
    fit = method.fitter(replace(config, limits=replace(config.limits, **{method.row_limit: size})))
    found = fit(trials.rows, k, workers)
    if isinstance(tree := found.hierarchy, Tree):
        found = tree.within(rows, trials.positions).cut(k, workers)
        if tree.least_group > 1:
            found = found.with_note(Message("groups.islands", least=tree.least_group))
    else:
        found = replace(found, labels=found.predictor.assign(rows, workers))
    if size < len(rows):
        found = found.with_note(Message("groups.chains_sampled", method=method.name, sample=size))
    return fit, replace(found, searched_rows=None)
