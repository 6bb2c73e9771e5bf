"""Scripts written for scikit-learn run after a change of imports."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import cluster as peer
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from bateia import InputError, LimitError, Limits
from bateia.estimators import AgglomerativeClustering, DivisiveClustering, KMeans, KMedoids
from bateia.metrics import adjusted_rand_score, silhouette_score
from tests.clustering import naive
from tests.clustering.tables import blobs

ROWS, TRUTH = blobs(300, features=3)
NOISE = np.random.default_rng(0).random((300, 3))
OTHERS = [
    KMedoids(3, n_init=2),
    AgglomerativeClustering(3),
    DivisiveClustering(3),
    DivisiveClustering(3, method="bisecting"),
]


def checks_that_cannot_hold(estimator):
    if not isinstance(estimator, KMeans):
        return {}
    reason = "Shuffled rows draw other random starts, as they do in scikit-learn's KMeans."
    return {
        f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")
    }


@pytest.mark.slow
@parametrize_with_checks(
    [KMeans(3, n_init=2), *OTHERS], expected_failed_checks=checks_that_cannot_hold
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_parameters_and_defaults_are_scikit_learns():
    assert KMeans().get_params() == peer.KMeans().get_params()
    theirs = peer.AgglomerativeClustering().get_params()
    assert theirs.items() <= AgglomerativeClustering().get_params().items()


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


@pytest.mark.parametrize("make", [DivisiveClustering, KMedoids])
def test_a_sample_warns_at_the_callers_line(make):
    with pytest.warns(UserWarning, match="sample of 50 of the 300") as caught:
        make(limits=Limits(pairwise_rows=50)).fit(ROWS)
    assert caught[0].filename == __file__


WITH_COPIES = np.vstack([NOISE[:120], NOISE[:4], NOISE[:1]])
LINKAGES = ["ward", "average", "complete", "single"]


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize(
    "cut",
    [{"n_clusters": k} for k in (4, 30)]
    + [{"n_clusters": None, "distance_threshold": at} for at in (0, 1e-300, 1, 2, 1000)],
    ids=str,
)
def test_ties_and_copies_fall_as_in_scikit_learn(linkage, cut):
    ratings = [np.random.default_rng(seed).integers(1, 6, (80, 3)) for seed in range(5)]
    for rows in [WITH_COPIES, *ratings]:
        ours = AgglomerativeClustering(linkage=linkage, **cut).fit(rows)
        theirs = peer.AgglomerativeClustering(linkage=linkage, **cut).fit(rows)
        assert naive.same_groups(ours.labels_, theirs.labels_)
        assert ours.n_clusters_ == theirs.n_clusters_
        assert ours.n_connected_components_ == theirs.n_connected_components_


@pytest.mark.slow
@pytest.mark.parametrize("estimator", OTHERS[1:], ids=repr)
def test_a_tree_can_part_copies(estimator):
    model = clone(estimator).set_params(n_clusters=None, distance_threshold=0).fit(WITH_COPIES)
    assert model.n_clusters_ == len(set(model.labels_)) == 125
    assert len(set(model.predict(WITH_COPIES))) == 120
    assert len(set(clone(estimator).set_params(n_clusters=123).fit_predict(WITH_COPIES))) == 123
    with pytest.raises(InputError, match="126, but the tree has only 125 rows"):
        clone(estimator).set_params(n_clusters=126).fit(WITH_COPIES)


def test_connectivity_is_refused_by_name():
    with pytest.raises(InputError, match="connectivity is not supported"):
        AgglomerativeClustering(connectivity=np.eye(300)).fit(ROWS)


@pytest.mark.parametrize("init", ["k-medoids++", "heuristic", "build"])
def test_the_arguments_of_scikit_learn_extra(init):
    labels = KMedoids(3, method="alternate", init=init, random_state=0).fit_predict(ROWS)
    assert naive.same_groups(labels, TRUTH)


DISTANCES = cdist(NOISE, NOISE)
BY_DISTANCES = [
    *(AgglomerativeClustering(5, linkage=linkage) for linkage in LINKAGES[1:]),
    DivisiveClustering(5),
    DivisiveClustering(None, distance_threshold=0.9),
    KMedoids(5, random_state=0),
    KMedoids(5, init="random", n_init=1, random_state=0),
    KMedoids(1, random_state=0),
]


def precomputed(estimator):
    return clone(estimator).set_params(metric="precomputed")


@pytest.mark.parametrize("estimator", BY_DISTANCES, ids=repr)
def test_a_matrix_of_distances_gives_the_answers_of_its_rows(estimator):
    by_rows = clone(estimator).fit(NOISE)
    model = pickle.loads(pickle.dumps(precomputed(estimator).fit(pd.DataFrame(DISTANCES))))
    new = np.random.default_rng(1).random((40, 3))
    assert_array_equal(model.labels_, by_rows.labels_)
    assert_array_equal(model.predict(cdist(new, NOISE)), by_rows.predict(new))
    if isinstance(model, KMedoids):
        assert_array_equal(model.medoid_indices_, by_rows.medoid_indices_)
        assert_allclose(model.transform(cdist(new, NOISE)), by_rows.transform(new))
        assert model.inertia_ == pytest.approx(by_rows.inertia_)
        assert model.cluster_centers_ is None
    else:
        assert_allclose(model.linkage_, by_rows.linkage_)


def arbitrary_distances(seed, rows=40):
    """They need not obey the triangle inequality."""
    upper = np.triu(np.random.default_rng(seed).random((rows, rows)), 1)
    return upper + upper.T


@pytest.mark.parametrize("linkage", LINKAGES[1:])
@pytest.mark.parametrize(
    "cut", [{"n_clusters": 4}, {"n_clusters": None, "distance_threshold": 0.1}]
)
def test_precomputed_linkages_are_scikit_learns(linkage, cut):
    options = {"metric": "precomputed", "linkage": linkage, "compute_distances": True, **cut}
    rounded = 1 - cosine_similarity(NOISE.astype(np.float32))
    for matrix in (arbitrary_distances(0), arbitrary_distances(1).round(1), rounded):
        ours = AgglomerativeClustering(**options).fit(matrix)
        theirs = peer.AgglomerativeClustering(**options).fit(matrix)
        assert naive.same_groups(ours.labels_, theirs.labels_)
        assert_allclose(ours.distances_, theirs.distances_)


@pytest.mark.parametrize("seed", range(5))
def test_precomputed_diana_and_medoids_follow_their_definitions(seed):
    matrix = arbitrary_distances(seed)
    splits = naive.diana(matrix)
    tree = DivisiveClustering(metric="precomputed").fit(matrix)
    assert_allclose(tree.distances_[::-1], [height for height, _, _ in splits])
    assert set(np.flatnonzero(tree.labels_)) in splits[0][1:]
    model = KMedoids(4, metric="precomputed", n_init=1, random_state=seed).fit(matrix)
    assert model.inertia_ == pytest.approx(matrix[model.medoid_indices_].min(axis=0).sum())
    assert model.inertia_ <= naive.loss_after_the_best_swap(matrix, model.medoid_indices_) + 1e-9


def test_cross_validation_takes_the_fitted_columns_of_a_matrix():
    def closeness(model, distances, _=None):
        return -model.transform(distances).min(axis=1).mean()

    model = KMedoids(metric="precomputed", n_init=1, random_state=0)
    search = GridSearchCV(model, {"n_clusters": [2, 6]}, scoring=closeness, cv=2)
    assert search.fit(DISTANCES).best_params_ == {"n_clusters": 6}


@pytest.mark.parametrize("estimator", [BY_DISTANCES[0], DivisiveClustering(), KMedoids()], ids=repr)
@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (NOISE, "square matrix of distances, but it is 300 by 3"),
        (np.exp(-DISTANCES), r"X\[0, 0\] is 1. If X holds similarities"),
        (np.tril(DISTANCES), r"X\[0, 1\] differs from X\[1, 0\]"),
        (-DISTANCES, "cannot be negative"),
        (np.where(DISTANCES > 1, np.nan, DISTANCES), "NaN"),
        (sparse.csr_array(DISTANCES), "must be dense"),
    ],
)
def test_a_matrix_that_is_not_of_distances_is_refused(estimator, matrix, cause):
    with pytest.raises(InputError, match=cause):
        precomputed(estimator).fit(matrix)


@pytest.mark.parametrize("estimator", [OTHERS[1], OTHERS[3]], ids=repr)
def test_methods_that_need_means_refuse_distances(estimator):
    with pytest.raises(InputError, match="Euclidean metric, not precomputed"):
        precomputed(estimator).fit(DISTANCES)


def test_medoids_at_distance_zero_are_not_two_groups():
    with pytest.raises(InputError, match="distinct"):
        KMedoids(3, metric="precomputed").fit([[0, 0, 1], [0, 0, 2], [1, 2, 0]])
