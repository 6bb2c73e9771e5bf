"""The mixture: EM's speed against scikit-learn, and how well each form finds known classes."""

import warnings
from functools import partial

import numpy as np

from benchmarks.harness import Comparison, data_file, header, row
from benchmarks.synthetic import blobs

FORMS = ("tied", "diag", "full")
GROUPS = 8
ITERATIONS = 50


def table_and_start():
    """Overlapping groups, and labels to start from: the nearest of the first rows."""
    rows = blobs(100_000, 10, GROUPS, 5.0)
    gaps = [np.square(rows - center).sum(axis=1) for center in rows[:GROUPS]]
    return rows, np.argmin(gaps, axis=0).astype(np.int32)


def our_em(form, given):
    from bateia.clustering.layout import MatrixLayout
    from bateia.clustering.mixture.em import MixtureRows
    from bateia.runtime.workers import Workers

    rows, labels = given
    with Workers() as workers:
        ready = MixtureRows(rows, MatrixLayout(), regularised=False)
        # Our count includes the first estimate, which scikit-learn is given.
        return ready.fit(labels, form, ITERATIONS + 1, tolerance=0, workers=workers).labels


def their_em(form, given):
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    rows, labels = given
    groups = [rows[labels == group] for group in range(GROUPS)]
    shares = np.bincount(labels) / len(rows)
    full = np.array([np.cov(group.T, bias=True) for group in groups])
    precisions = {
        "tied": np.linalg.inv(np.tensordot(shares, full, 1)),
        "diag": 1 / np.diagonal(full, axis1=1, axis2=2),
        "full": np.linalg.inv(full),
    }
    peer = GaussianMixture(
        GROUPS,
        covariance_type=form,
        reg_covar=0,
        tol=0,
        max_iter=ITERATIONS,
        init_params="random_from_data",
        weights_init=shares,
        means_init=[group.mean(axis=0) for group in groups],
        precisions_init=precisions[form],
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return peer.fit_predict(rows)


def agreements(path):
    """The adjusted Rand index of k-means, and of the mixture with each form, told the true k."""
    import polars as pl

    import bateia
    from bateia.metrics import adjusted_rand_score

    table = pl.read_csv(path, infer_schema_length=None)
    truth = table["label"].to_numpy()
    scored = truth != 0 if path.parent.name == "shapes" else np.ones(len(truth), bool)
    fit = partial(bateia.cluster, table.drop("label"), k=len(set(truth[scored])))
    fits = [fit(method="kmeans")]
    fits += [fit(method="mixture", covariance=form) for form in (*FORMS, "auto")]
    return [adjusted_rand_score(truth[scored], found.labels[scored]) for found in fits]


def main():
    table = Comparison()
    for form in FORMS:
        table.add(
            f"{form}, 100,000 x 10, k {GROUPS}, {ITERATIONS} iterations",
            table_and_start,
            partial(our_em, form),
            {"scikit-learn": partial(their_em, form)},
            same=np.array_equal,
            repeats=3,
        )
    print()
    header("mean ARI, told k", "tables", "k-means", *FORMS, "auto")
    for kind in ("real", "shapes"):
        scores = [agreements(path) for path in sorted(data_file(f"known-groups/{kind}").iterdir())]
        row(kind, len(scores), *(f"{mean:.3f}" for mean in np.mean(scores, axis=0)))
