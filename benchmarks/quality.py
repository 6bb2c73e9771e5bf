"""With no options: agreement with known classes, steadiness over seeds, and false alarms.

Each public table is grouped with weights that were fitted without it, or any part of it.
"""

import itertools
from unittest.mock import patch

import numpy as np
import polars as pl
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

import bateia
from bateia.metrics import adjusted_rand_score, silhouette_score
from bateia.selection.consensus import vote
from benchmarks import shapes
from benchmarks.chooser.tasks import Task, all_tasks, source_of
from benchmarks.chooser.weights import FOLDS, examples_of, fit_weights, fold_of, match
from benchmarks.harness import data_file, header, on_both_cores, row
from benchmarks.structureless import KINDS, structureless

SHAPES = list(itertools.product((40, 100, 300, 1000, 3000), (2, 3, 5, 10, 20)))
NULL_SEEDS = range(4)
SEEDS = range(8)
TABLES = "mall wholesale penguins cc-general telco bfi student-por coffee-survey municipios"


def tutorial(rows, _):
    fits = (KMeans(k, n_init=10, random_state=0).fit_predict(rows) for k in range(2, 11))
    return max(fits, key=lambda labels: silhouette_score(rows, labels))


def mixture(rows, _):
    fits = (GaussianMixture(k, random_state=0).fit(rows) for k in range(1, 11))
    return min(fits, key=lambda fit: fit.bic(rows)).predict(rows)


PEERS = {
    "z-score, k-means, best silhouette": tutorial,
    "Gaussian mixture by BIC": mixture,
    "HDBSCAN": lambda rows, _: HDBSCAN(copy=True).fit_predict(rows),
    "k-means, told k": lambda rows, k: KMeans(k, n_init=10, random_state=0).fit_predict(rows),
}


def as_tutorials_do(table):
    """Z-scores of the numbers, with blanks at the median, and of the categories' dummies."""
    table = table.to_dummies(pl.selectors.string()).cast(pl.Float64)
    return scale(table.select(pl.all().fill_null(pl.all().median())).to_numpy())


def scores(task, weights):
    with patch.object(vote, "_weights_file", lambda: weights):
        found = bateia.cluster(task.table, threads=1)
    rows, k = as_tutorials_do(task.table), len(set(task.truth) - {-1})
    labelings = [found.labels, *(peer(rows, k) for peer in PEERS.values())]
    return [match(task.truth, labels) for labels in labelings]


def textbook_sets():
    for path in sorted(data_file("labelled").glob("*.data.gz")):
        if (name := path.name.split(".")[0]) != "birch1":
            truth = np.loadtxt(path.with_name(f"{name}.labels0.gz"), int)
            yield Task("textbook", name, source_of(name), pl.DataFrame(np.loadtxt(path)), truth)


def fresh_draws():
    for (name, make), seed in itertools.product(shapes.SHAPES.items(), range(10, 13)):
        rows, truth = make(np.random.default_rng(seed))
        yield Task("fresh", name, name, pl.DataFrame(rows), np.asarray(truth))


def known_classes():
    tasks = all_tasks()
    examples = examples_of(tasks)
    folds = [
        fit_weights([one for one in examples if fold_of(one.source) != fold])
        for fold in range(FOLDS)
    ]
    header("mean ARI", "tables", "Bateia", *PEERS)
    for name, some in {
        "real tables": [task for task in tasks if task.kind == "real"],
        "shapes": [task for task in tasks if task.kind == "shapes"],
        "textbook sets": list(textbook_sets()),
        "synthetic, of other kinds": list(fresh_draws()),
    }.items():
        each = on_both_cores(scores, some, [folds[fold_of(task.source)] for task in some])
        row(name, len(some), *(f"{mean:.3f}" for mean in np.mean(each, axis=0)))


def over_seeds(name):
    table = bateia.read(data_file(f"tables/{name}.csv"))
    fits = [bateia.cluster(table, seed=seed, threads=1) for seed in SEEDS]
    pairs = itertools.combinations([found.labels for found in fits], 2)
    first = fits[0]
    return (
        f"{first.method}, {first.k}, {first.verdict}",
        f"{np.mean([adjusted_rand_score(*pair) for pair in pairs]):.2f}",
        sum(found.close_call for found in fits),
        ", ".join(map(str, sorted({found.k for found in fits}))),
    )


def steadiness():
    header("table", "choice at seed 0", "mean ARI between 8 seeds", "close calls", "values of k")
    names = TABLES.split()
    for name, figures in zip(names, on_both_cores(over_seeds, names), strict=True):
        row(name, *figures)


def verdicts(kind):
    tables = (structureless(kind, *shape, seed) for shape in SHAPES for seed in NULL_SEEDS)
    # Whether groups are found depends on neither method nor k, and naming them saves the search.
    return [bateia.cluster(rows, k=2, method="kmeans", threads=1).verdict for rows in tables]


def false_alarms():
    header("no groups", "tables", "false alarms", "of them clear")
    for kind, said in zip(KINDS, on_both_cores(verdicts, KINDS), strict=True):
        row(kind, len(said), len(said) - said.count("none"), said.count("clear"))


def main():
    for part in (known_classes, steadiness, false_alarms):
        part()
        print()
