"""The exact silhouette, and a fit with leave-one-out importance."""

from functools import partial
from importlib import import_module

import numpy as np

from benchmarks.harness import Comparison, data_file, header, measure, row
from benchmarks.synthetic import blobs

TABLE = partial(blobs, 20_000, 10, 4, 3.0)


def silhouette(module, rows):
    return import_module(module).silhouette_score(rows, (rows[:, 0] > 0) + 2 * (rows[:, 1] > 0))


def our_importance(rows):
    import bateia

    table = bateia.cluster(rows, k=4, method="kmeans", scale="none", restarts=10).importance()
    return table.select("impact", "importance").to_numpy()


def loop_in_scikit_learn(rows):
    from sklearn.cluster import KMeans
    from sklearn.metrics import adjusted_rand_score, silhouette_score

    def fit(table):
        labels = KMeans(4, n_init=10, random_state=0).fit_predict(table)
        return labels, silhouette_score(table, labels)

    labels, score = fit(rows)
    refits = [fit(np.delete(rows, column, axis=1)) for column in range(rows.shape[1])]
    return np.array(
        [(score - other, 1 - adjusted_rand_score(labels, new)) for new, other in refits]
    )


def all_explanations(path):
    import bateia

    found = bateia.cluster(path)
    found.to_dict()
    return [found.why(position).cluster for position in range(20)]


def wide_importance(rows):
    import bateia

    return len(bateia.cluster(rows, k=4).importance())


def against_scikit_learn():
    table = Comparison()
    table.add(
        "exact silhouette, 20,000 x 10",
        TABLE,
        partial(silhouette, "bateia.metrics"),
        {"scikit-learn": partial(silhouette, "sklearn.metrics")},
        same=partial(np.allclose, atol=1e-9),
        repeats=3,
    )
    table.add(
        "fit and importance, 20,000 x 10, k 4, 10 restarts",
        TABLE,
        our_importance,
        {"scikit-learn": loop_in_scikit_learn},
        same=partial(np.allclose, atol=1e-3),
        repeats=1,
    )


def main():
    against_scikit_learn()
    print()
    header("work", "seconds", "peak MB")
    for columns in (20, 200):
        (ours,) = measure(partial(blobs, 5_000, columns, 4, 3.0), [wide_importance], repeats=1)
        row(
            f"fit and importance, 5,000 x {columns}", f"{ours.seconds:.1f}", f"{ours.megabytes:.0f}"
        )
    (ours,) = measure(partial(data_file, "tables/cc-general.csv"), [all_explanations], repeats=1)
    row(
        "cc-general.csv: fit, every figure, 20 rows' why",
        f"{ours.seconds:.1f}",
        f"{ours.megabytes:.0f}",
    )
