"""Fit the weights, so that a table's groupings score in the order of their match to its classes."""

import zlib
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from bateia.clustering.base import FitConfig
from bateia.clustering.layout import MatrixLayout
from bateia.clustering.rows import distinct_rows, standard_order
from bateia.metrics import adjusted_rand_score
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.selection.candidates import Trials
from bateia.selection.consensus.measures import Measured, measure_entries
from bateia.selection.consensus.pool import Entry, Pool, pool_ks, pool_rows
from bateia.selection.consensus.vote import NARROW_COLUMNS
from bateia.tables.options import Reading
from bateia.workflows.steps.preparing import ColumnOptions, prepare
from benchmarks.harness import on_both_cores

FOLDS = 5
# Real tables are few, and matter most.
IMPORTANCE = {"real": 3, "shapes": 1.5, "subsets": 1, "synthetic": 0.7, "drawn": 0.5}
# A grouping whose adjusted Rand index is this much higher should have e times the say.
TEMPERATURE = 0.06
RIDGES = {"wide": 0.01, "narrow": 0.005}
# Too few tasks have such boundaries to fit this. From -0.25 to -2 it changes none of their scores
# by more than 0.01.
JUDGED = {"category_boundaries": {"wide": -1.0, "narrow": -1.0, "deviation": 1.0}}


class Example(NamedTuple):
    """A task's groupings, their measures, and each one's adjusted Rand index to the classes."""

    kind: str
    name: str
    source: str
    columns: int
    classes: int
    entries: list[Entry]
    measured: Measured
    matches: np.ndarray


def match(truth, labels):
    """The adjusted Rand index on the rows that have a class."""
    return adjusted_rand_score(truth[truth >= 0], labels[truth >= 0])


def example(task):
    workers = Workers.inline()
    table = prepare(task.table, Reading(), ColumnOptions(), Limits(), workers)
    rows, columns = table.rows, table.rows.shape[1]
    config = FitConfig(restarts=3, layout=MatrixLayout.of(table.preparation.features))
    ks = [k for k in pool_ks(len(rows)) if distinct_rows(rows, k + 1) > k]
    trials = Trials.draw(rows, standard_order(rows), pool_rows(columns), ks[-1], config)
    pool = Pool(trials.rows, config, workers)
    entries = pool.entries(ks)
    truth = task.truth[trials.positions]
    matches = np.array([match(truth, entry.labels) for entry in entries])
    classes = len(set(truth) - {-1})
    measured = measure_entries(pool, entries)
    return Example(task.kind, task.name, task.source, columns, classes, entries, measured, matches)


def examples_of(tasks):
    """Measure the tasks. A shape with more classes than a pool has groups teaches nothing."""
    made = on_both_cores(example, tasks)
    return [one for one in made if one.kind != "shapes" or one.classes <= pool_ks(10**6)[-1]]


def fold_of(source):
    return zlib.crc32(source.encode()) % FOLDS


def fit_weights(examples):
    """For each measure, its deviation within a table, and its weights for one deviation."""
    names = [name for name in examples[0].measured.measures if name not in JUDGED]
    tables = [np.column_stack([one.measured.measures[name] for name in names]) for one in examples]
    tables = [table - table.mean(axis=0) for table in tables]
    deviations = np.vstack(tables).std(axis=0)
    scaled = [(one, table / deviations) for one, table in zip(examples, tables, strict=True)]
    fitted = {
        "wide": _softmax_regression(scaled, RIDGES["wide"]),
        "narrow": _softmax_regression(
            [(one, table) for one, table in scaled if one.columns <= NARROW_COLUMNS],
            RIDGES["narrow"],
        ),
        "deviation": deviations,
    }
    weights = {name: {key: one[at] for key, one in fitted.items()} for at, name in enumerate(names)}
    return weights | JUDGED


def _softmax_regression(scaled, ridge):
    """Minimise the cross-entropy between the groupings' says and those that their matches earn."""
    total = sum(IMPORTANCE[one.kind] for one, _ in scaled)
    targets = [softmax(one.matches / TEMPERATURE) for one, _ in scaled]

    def loss(weights):
        value, slope = ridge * weights @ weights / 2, ridge * weights
        for (one, table), target in zip(scaled, targets, strict=True):
            logs, share = log_softmax(table @ weights), IMPORTANCE[one.kind] / total
            value -= share * target @ logs
            slope += share * (np.exp(logs) - target) @ table
        return value, slope

    return minimize(loss, np.zeros(scaled[0][1].shape[1]), jac=True, method="L-BFGS-B").x
