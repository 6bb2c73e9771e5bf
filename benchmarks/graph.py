"""HDBSCAN, Genie and spectral clustering against their peers."""

from functools import partial

from benchmarks.harness import Comparison
from benchmarks.synthetic import blobs

GROUPS = 8


def ours(method, rows):
    from bateia.clustering.base import FitConfig
    from bateia.clustering.methods import METHODS
    from bateia.runtime.arrays import frozen_floats
    from bateia.runtime.workers import Workers

    with Workers() as workers:
        return METHODS[method].fit(FitConfig(), frozen_floats(rows), GROUPS, workers).labels


def their_hdbscan(rows):
    from sklearn.cluster import HDBSCAN

    from bateia.clustering.graph.hdbscan import CORE_ROWS, least_group

    return HDBSCAN(least_group(len(rows)), CORE_ROWS, n_jobs=2, copy=True).fit_predict(rows)


def their_genie(rows):
    from genieclust import Genie

    return Genie(GROUPS, gini_threshold=0.3).fit_predict(rows)


def their_spectral(rows):
    from sklearn.cluster import SpectralClustering

    peer = SpectralClustering(
        GROUPS, affinity="nearest_neighbors", n_neighbors=15, random_state=0, n_jobs=2
    )
    return peer.fit_predict(rows)


def agree(least, labels, others):
    """Whether there are as many groups, and the adjusted Rand index reaches `least`."""
    from sklearn.metrics import adjusted_rand_score

    return labels.max() == others.max() and adjusted_rand_score(labels, others) >= least


# The least agreement is under 1 where scikit-learn breaks ties by row order (HDBSCAN), or gives
# every link the same weight (spectral).
JOBS = (
    ("hdbscan", 50_000, 5, "scikit-learn", their_hdbscan, 0.999),
    ("genie", 50_000, 2, "genieclust", their_genie, 1),
    ("genie", 50_000, 5, "genieclust", their_genie, 1),
    ("genie", 10_000, 30, "genieclust", their_genie, 1),
    ("spectral", 10_000, 5, "scikit-learn", their_spectral, 0.97),
)


def main():
    table = Comparison()
    for method, rows, features, peer, theirs, least in JOBS:
        table.add(
            f"{method}, {rows:,} x {features}",
            partial(blobs, rows, features, GROUPS, 1.5),
            partial(ours, method),
            {peer: theirs},
            same=partial(agree, least),
            repeats=3,
        )
