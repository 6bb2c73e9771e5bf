"""Lloyd's iterations from the same start (the first k rows) to the same labels."""

import sys
from collections import defaultdict
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from statistics import geometric_mean

import numpy as np

from benchmarks.harness import header, measure, row
from benchmarks.synthetic import blobs, uniform

SHAPES = [(1_000_000, 8, 8), (300_000, 20, 12), (100_000, 2, 100), (100_000, 64, 64)]
# Uniform data is the worst case for bounds, and would take many hundred iterations to settle.
KINDS = {
    "separate groups": (blobs, 300),
    "overlapping groups": (partial(blobs, deviation=6.0), 300),
    "uniform, 50 iterations": (uniform, 50),
}


ESTIMATORS = {"scikit-learn": "sklearn.cluster", "scikit-learn-intelex": "sklearnex.cluster"}


def fitted(module, k, max_iter, rows):
    return (
        import_module(module).KMeans(k, init=rows[:k], n_init=1, tol=0, max_iter=max_iter).fit(rows)
    )


def fit(module, k, max_iter, rows):
    return fitted(module, k, max_iter, rows).labels_


def fit_in_faiss(k, iterations, rows):
    """It works in single precision, so its labels drift from the others'."""
    import faiss

    rows = rows.astype(np.float32)
    model = faiss.Kmeans(rows.shape[1], k, niter=iterations, max_points_per_centroid=len(rows))
    model.train(rows, init_centroids=rows[:k])
    return model.assign(rows)[1]


def peers_for(make, k, max_iter):
    peers = {
        name: partial(fit, module, k, max_iter)
        for name, module in ESTIMATORS.items()
        if find_spec(module.partition(".")[0])
    }
    if find_spec("faiss"):
        iterations = fitted("bateia.estimators", k, max_iter, make()).n_iter_
        peers["faiss"] = partial(fit_in_faiss, k, iterations)
    return peers


def main():
    header("work", "Bateia, s", "Bateia, MB", "peers: speed-up, MB and the share of equal labels")
    for kind, (make, max_iter) in KINDS.items():
        ratios = defaultdict(list)
        for rows, features, k in SHAPES:
            table, cells = partial(make, rows, features, k), []
            peers = peers_for(table, k, max_iter)
            sides = [partial(fit, "bateia.estimators", k, max_iter), *peers.values()]
            ours, *others = measure(table, sides, repeats=3)
            for peer, theirs in zip(peers, others, strict=True):
                equal = np.mean(ours.answer == theirs.answer)
                if equal < 1 and peer in ESTIMATORS:
                    sys.exit(f"{peer} gives the same label to only {equal:.4%} of the rows.")
                ratios[peer].append(theirs.seconds / ours.seconds)
                cells.append(f"{peer} {ratios[peer][-1]:.1f}x, {theirs.megabytes:.0f}, {equal:.1%}")
            name = f"{rows:,} x {features}, k {k}, {kind}"
            row(name, f"{ours.seconds:.3f}", f"{ours.megabytes:.0f}", "; ".join(cells))
        means = (f"{peer} {geometric_mean(each):.1f}x" for peer, each in ratios.items())
        row(f"**geometric mean, {kind}**", "", "", "; ".join(means))
