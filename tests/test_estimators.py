"""Scripts written for scikit-learn run after a change of imports."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import cluster as peer
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from bateia import InputError, LimitError, Limits
from bateia.estimators import AgglomerativeClustering, DivisiveClustering, KMeans, KMedoids
from bateia.metrics import adjusted_rand_score, silhouette_score
from tests.clustering.tables import blobs

ROWS, TRUTH = blobs(300, features=3)
NOISE = np.random.default_rng(0).random((300, 3))
OTHERS = [
    KMedoids(3, n_init=2),
    AgglomerativeClustering(3),
    DivisiveClustering(3),
    DivisiveClustering(3, method="bisecting"),
]


@parametrize_with_checks([KMeans(n_init=2), *OTHERS])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_parameters_and_defaults_are_scikit_learns():
    assert KMeans().get_params() == peer.KMeans().get_params()


@pytest.mark.parametrize("container", [np.array, np.ndarray.tolist, pd.DataFrame])
def test_given_centres_lead_to_scikit_learns_answers(container):
    ours = KMeans(5, init=container(NOISE[:5])).fit(NOISE)
    theirs = peer.KMeans(5, init=NOISE[:5]).fit(NOISE)
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_array_equal(ours.predict(ROWS), theirs.predict(ROWS))
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_)
    assert_allclose(ours.transform(ROWS), theirs.transform(ROWS))
    assert ours.inertia_ == pytest.approx(theirs.inertia_)
    assert ours.score(ROWS) == pytest.approx(theirs.score(ROWS))


def test_a_function_gives_each_start_and_the_best_is_kept():
    def some_rows(rows, k, random_state):
        starts.append(rows[random_state.choice(len(rows), k, replace=False)])
        return starts[-1]

    starts = []
    model = KMeans(6, init=some_rows, n_init=4, random_state=0).fit(NOISE)
    inertias = {KMeans(6, init=start).fit(NOISE).inertia_ for start in starts}
    assert len(inertias) == 4
    assert model.inertia_ == min(inertias)


@pytest.mark.parametrize(
    "state", [int, np.int64, np.random.RandomState, np.random.default_rng, np.random.seed]
)
@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_every_kind_of_random_state_decides_the_answer(state, init):
    first, again, other = (
        KMeans(8, init=init, n_init=1, random_state=state(seed)).fit(NOISE).inertia_
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_auto_means_ten_starts():
    auto, ten, one = (
        KMeans(12, n_init=n_init, random_state=0).fit(NOISE).inertia_ for n_init in ("auto", 10, 1)
    )
    assert auto == ten < one


@pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])
def test_frames_in_a_pipeline(library):
    frame = library.DataFrame(dict(zip("abc", ROWS.T, strict=True)))
    pipeline = make_pipeline(StandardScaler(), KMeans(3, random_state=0))
    pipeline.set_output(transform=library.__name__)
    labels = pipeline.fit_predict(frame)
    assert adjusted_rand_score(labels, TRUTH) == 1
    assert list(pipeline[-1].feature_names_in_) == ["a", "b", "c"]
    assert list(pipeline.transform(frame).columns) == ["kmeans0", "kmeans1", "kmeans2"]
    assert pipeline.score(frame) == pytest.approx(-pipeline[-1].inertia_)
    assert_array_equal(pickle.loads(pickle.dumps(pipeline)).predict(frame), labels)


def test_columns_in_another_order_are_refused():
    frame = pd.DataFrame(ROWS, columns=["a", "b", "c"])
    with pytest.raises(InputError, match="same order"):
        KMeans(3).fit(frame).predict(frame[["c", "b", "a"]])


def test_the_sparse_output_of_an_encoder():
    frame = pd.DataFrame({"spend": ROWS[:, 0], "city": np.arange(300) % 20})
    encoder = make_column_transformer((OneHotEncoder(), ["city"]), remainder="passthrough")
    encoded = encoder.fit_transform(frame)
    assert sparse.issparse(encoded)
    labels = make_pipeline(encoder, KMeans(3, random_state=0)).fit(frame).predict(frame)
    assert_array_equal(labels, KMeans(3, random_state=0).fit_predict(encoded.toarray()))


def test_a_sparse_matrix_too_large_to_make_dense_is_refused():
    with pytest.raises(LimitError, match="100,000 by 100,000"):
        KMeans(3).fit(sparse.eye_array(100_000))


def test_a_grid_search_finds_the_number_of_groups():
    search = GridSearchCV(
        KMeans(random_state=0),
        {"n_clusters": np.arange(2, 6)},
        scoring=lambda model, rows, _=None: silhouette_score(rows, model.predict(rows)),
        cv=2,
    )
    assert search.fit(ROWS).best_params_ == {"n_clusters": 3}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_clusters", 0),
        ("n_clusters", 2.5),
        ("init", "kmeans++"),
        ("init", np.zeros((2, 3))),
        ("init", np.full((8, 3), np.nan)),
        ("init", [[1], [1, 2]]),
        ("init", None),
        ("n_init", "warn"),
        ("max_iter", 0),
        ("tol", -1),
        ("random_state", "0"),
        ("random_state", -1),
        ("algorithm", "full"),
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(InputError, match=name):
        KMeans(**{name: value}).fit(ROWS)


@pytest.mark.parametrize("estimator", OTHERS, ids=repr)
def test_the_other_estimators_in_a_pipeline(estimator):
    pipeline = make_pipeline(StandardScaler(), estimator)
    assert adjusted_rand_score(pipeline.fit_predict(ROWS), TRUTH) == 1
    assert_array_equal(pickle.loads(pickle.dumps(pipeline)).predict(ROWS), estimator.labels_)


@pytest.mark.parametrize("linkage", ["ward", "average", "complete", "single"])
@pytest.mark.parametrize(
    "cut", [{"n_clusters": 5}, {"n_clusters": None, "distance_threshold": 0.15}]
)
def test_agglomerative_answers_are_scikit_learns(linkage, cut):
    options = {"linkage": linkage, "compute_distances": True, **cut}
    ours = AgglomerativeClustering(**options).fit(NOISE)
    theirs = peer.AgglomerativeClustering(**options).fit(NOISE)
    assert adjusted_rand_score(ours.labels_, theirs.labels_) == 1
    assert ours.n_clusters_ == theirs.n_clusters_
    assert_array_equal(ours.children_, np.sort(theirs.children_, axis=1))
    assert_allclose(ours.distances_, theirs.distances_)


def test_medoids_and_their_distances():
    model = KMedoids(4, metric="cityblock", random_state=0).fit(NOISE)
    distances = np.abs(NOISE[:, None] - NOISE[model.medoid_indices_]).sum(axis=2)
    assert_allclose(model.transform(NOISE), distances)
    assert model.inertia_ == pytest.approx(distances.min(axis=1).sum())


def test_a_sampled_tree_warns():
    with pytest.warns(UserWarning, match="sample of 50 of the 300"):
        DivisiveClustering(limits=Limits(pairwise_rows=50)).fit(ROWS)
