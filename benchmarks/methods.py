"""The linkages and k-medoids, and default k-means on sets whose best inertia is known."""

from functools import partial

import numpy as np

from benchmarks.harness import Comparison, data_file, header, measure, row
from benchmarks.synthetic import blobs

BEST_KNOWN = {
    "s1": (15, 8.91765e12),
    "s3": (15, 1.68896e13),
    "a1": (20, 1.214626e10),
    "unbalance": (8, 2.144921e11),
    "a3": (50, 2.893742e10),
    "birch1": (100, 9.277286e13),
}


def our_linkage(method, rows):
    from bateia.estimators import AgglomerativeClustering

    return AgglomerativeClustering(linkage=method).fit(rows).linkage_


def fastcluster_linkage(method, rows):
    from fastcluster import linkage_vector

    return linkage_vector(rows, method)


def our_medoids(rows):
    from bateia.estimators import KMedoids

    return KMedoids(10, random_state=0).fit(rows).inertia_


def fasterpam(rows):
    import kmedoids
    from sklearn.metrics import euclidean_distances

    return kmedoids.fasterpam(euclidean_distances(rows), 10, random_state=0, n_cpu=2).loss


def our_kmeans(k, rows):
    import bateia

    return bateia.cluster(rows, k=k, method="kmeans", scale="none").inertia


def ten_starts(k, rows):
    from sklearn.cluster import KMeans

    return KMeans(k, n_init=10, random_state=0).fit(rows).inertia_


def linkages():
    table = Comparison()
    for method in ("ward", "single"):
        table.add(
            f"{method}, 25,000 x 8",
            partial(blobs, 25_000, 8, 10, 3.0),
            partial(our_linkage, method),
            {"fastcluster": partial(fastcluster_linkage, method)},
            same=partial(np.allclose, rtol=1e-9),
            repeats=3,
        )
    return table


def leaves_of_whole_ward(rows):
    from bateia import Limits
    from bateia.estimators import AgglomerativeClustering

    return AgglomerativeClustering(limits=Limits(linkage_rows=len(rows))).fit(rows).linkage_[-1, 3]


def large_ward(rows=1_000_000):
    """Ward's whole tree, at a size that would take fastcluster over an hour."""
    header("work", "leaves", "seconds", "peak MB")
    for features in (2, 8):
        (ours,) = measure(
            partial(blobs, rows, features, 10, 3.0), [leaves_of_whole_ward], repeats=1
        )
        cells = f"{ours.answer:,.0f}", f"{ours.seconds:.1f}", f"{ours.megabytes:.0f}"
        row(f"ward, {rows:,} x {features}", *cells)


def main():
    table = linkages()
    table.add(
        "k-medoids, 10,000 x 8, k 10",
        partial(blobs, 10_000, 8, 10, 3.0),
        our_medoids,
        {"kmedoids.fasterpam": fasterpam},
        same=lambda ours, theirs: ours <= 1.005 * theirs,
        repeats=3,
    )
    print()
    large_ward()
    print()
    header("set", "k", "Bateia, over the best", "s", "scikit-learn's 10 starts, over the best", "s")
    for name, (k, best) in BEST_KNOWN.items():
        rows = partial(np.loadtxt, data_file(f"labelled/{name}.data.gz"))
        sides = measure(rows, [partial(our_kmeans, k), partial(ten_starts, k)], repeats=3)
        cells = ((f"{side.answer / best - 1:+.3%}", f"{side.seconds:.3f}") for side in sides)
        row(name, k, *(cell for pair in cells for cell in pair))
