import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_score

import bateia
from tests.clustering import naive
from tests.clustering.tables import blobs, tables

SCIPY_NAMES = {"euclidean": "euclidean", "manhattan": "cityblock", "cosine": "cosine"}


def assert_no_swap_helps(found, distances):
    to_medoids = distances[:, found.medoids]
    own = to_medoids[np.arange(len(distances)), found.labels]
    assert own == pytest.approx(to_medoids.min(axis=1), abs=1e-12)
    assert own.sum() <= naive.loss_after_the_best_swap(distances, found.medoids) + 1e-9


@settings(max_examples=40)
@given(rows=tables(least_rows=6), k=st.integers(1, 5), metric=st.sampled_from(list(SCIPY_NAMES)))
def test_no_swap_lowers_the_loss(rows, k, metric):
    rows = np.c_[rows, np.arange(len(rows)) + 0.5]
    found = bateia.cluster(rows, k=k, method="kmedoids", metric=metric, scale="none", restarts=2)
    assert_no_swap_helps(found, cdist(rows, rows, SCIPY_NAMES[metric]))


def test_gower_on_a_mixed_table():
    random = np.random.default_rng(0)
    age, spend = random.normal(40, 9, 90), random.lognormal(3, 2, 90)
    city = random.choice(list("abc"), 90)
    table = pl.DataFrame({"age": age, "spend": spend, "city": city})
    gaps = [np.abs(column - column[:, None]) / np.ptp(column) for column in (age, spend)]
    distances = (2 * gaps[0] + gaps[1] + (city != city[:, None])) / 4
    options = {"k": 4, "metric": "gower", "weights": {"age": 2}}
    found = bateia.cluster(table, **options)
    assert found.method == "kmedoids"
    assert_no_swap_helps(found, distances)
    expected = silhouette_score(distances, found.labels, metric="precomputed")
    assert found.silhouette == pytest.approx(expected)
    assert found.to_dict()["medoid_rows"] == table[found.medoids].to_dicts()
    last_merge = bateia.cluster(table, method="complete", **options).linkage[-1, 2]
    assert last_merge == pytest.approx(distances.max())


def test_pam_on_ruspini_as_in_r(data):
    rows = np.loadtxt(data("reference/ruspini.tab"), skiprows=1, usecols=(1, 2))
    found = bateia.cluster(rows, k=4, method="kmedoids", scale="none")
    assert sorted(found.medoids + 1) == [10, 32, 52, 70]
    assert cdist(rows, rows[found.medoids]).min(axis=1).mean() == pytest.approx(11.48637)
    assert found.silhouette == pytest.approx(0.737657)


@pytest.mark.parametrize("seed", range(5))
def test_central_medoids_are_the_rows_nearest_the_means(seed):
    rows = blobs(300, deviation=8, seed=seed)[0]
    found = bateia.cluster(rows, k=4, method="central-medoid", scale="none")
    assert found.labels.tolist() == naive.nearest(rows, rows[found.medoids]).tolist()
    for group, medoid in enumerate(found.medoids):
        members = np.flatnonzero(found.labels == group)
        assert medoid == members[naive.nearest(rows[members].mean(axis=0)[None], rows[members])]


@pytest.mark.parametrize("method", ["kmeans", "ward", "bisecting", "central-medoid"])
def test_methods_of_means_refuse_other_metrics(method):
    with pytest.raises(bateia.InputError, match="Euclidean"):
        bateia.cluster(blobs(30)[0], method=method, metric="manhattan")
