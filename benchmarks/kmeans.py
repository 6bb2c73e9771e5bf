"""Lloyd's iterations from the same start (the first k rows) to the same labels."""

from functools import partial
from importlib import import_module

import numpy as np

from benchmarks.harness import Comparison
from benchmarks.synthetic import blobs, uniform

SHAPES = [(1_000_000, 8, 8), (300_000, 20, 12), (100_000, 2, 100), (100_000, 64, 64)]
# Uniform data is the worst case for bounds, and would take many hundred iterations to settle.
KINDS = {
    "separate groups": (blobs, 300),
    "overlapping groups": (partial(blobs, deviation=6.0), 300),
    "uniform, 50 iterations": (uniform, 50),
}


def fit(module, k, max_iter, rows):
    model = import_module(module).KMeans(k, init=rows[:k], n_init=1, tol=0, max_iter=max_iter)
    return model.fit(rows).labels_


def main():
    table = Comparison()
    for kind, (make, max_iter) in KINDS.items():
        for rows, features, k in SHAPES:
            table.add(
                f"{rows:,} x {features}, k {k}, {kind}",
                partial(make, rows, features, k),
                partial(fit, "bateia.estimators", k, max_iter),
                {"scikit-learn": partial(fit, "sklearn.cluster", k, max_iter)},
                same=np.array_equal,
                repeats=3,
            )
        table.add_mean(f"geometric mean, {kind}")
