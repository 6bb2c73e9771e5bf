from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import cluster as peer

from bateia import InputError
from bateia.clustering.kmeans import assignment
from bateia.clustering.kmeans.starts import kmeans_plus_plus
from bateia.estimators import KMeans
from bateia.runtime.arrays import frozen_floats
from bateia.runtime.workers import Workers
from tests.clustering import naive
from tests.clustering.tables import blobs, tables


def test_four_points_by_hand():
    rows = [[0, 0], [0, 2], [10, 0], [10, 2]]
    model = KMeans(2, init=np.array([[0, 0], [10, 2]])).fit(rows)
    assert model.labels_.tolist() == [0, 0, 1, 1]
    assert model.cluster_centers_.tolist() == [[0, 1], [10, 1]]
    assert (model.inertia_, model.score(rows)) == (4, -4)
    assert model.transform([[0, 1]]).tolist() == [[0, 10]]


@given(tables(most_rows=400), st.integers(1, 40), st.integers(1, 25))
def test_bounds_skip_nothing_that_a_full_search_finds(rows, k, max_iter):
    start = rows[:k]
    expected = naive.lloyd(rows, start, max_iter)
    assume(expected is not None)
    plain = KMeans(len(start), init=start, max_iter=max_iter, tol=0).fit(rows)
    with patch.object(assignment, "PLAIN_CELLS", 0):
        model = KMeans(len(start), init=start, max_iter=max_iter, tol=0).fit(rows)
    assert model.cluster_centers_.tolist() == plain.cluster_centers_.tolist()
    assert model.labels_.tolist() == plain.labels_.tolist()
    assert model.labels_.tolist() == expected[0].tolist()
    np.testing.assert_allclose(model.cluster_centers_, expected[1], atol=1e-9)
    assert model.inertia_ == pytest.approx(
        np.square(rows - expected[1][expected[0]]).sum(), abs=1e-9
    )


@pytest.mark.parametrize("tol", [0, 1e-4])
def test_equals_scikit_learn_from_the_same_start_over_several_blocks(tol):
    rows, _ = blobs(70_000, 3, 12, deviation=4)
    ours, theirs = (
        make(12, init=rows[:12] * 0.5, n_init=1, tol=tol).fit(rows)
        for make in (KMeans, peer.KMeans)
    )
    assert np.array_equal(ours.labels_, theirs.labels_)
    assert ours.inertia_ == pytest.approx(theirs.inertia_)


@given(
    st.integers(0, 10**6),
    st.integers(1, 9),
    st.integers(1, 4),
    st.sampled_from(["random", "k-means++"]),
)
def test_with_ties_and_repeats_no_group_is_empty_and_predict_agrees(seed, k, max_iter, init):
    rows = np.random.default_rng(seed).integers(0, 4, (40, 2)) ** 2
    assume(len(np.unique(rows, axis=0)) >= k)
    model = KMeans(k, init=init, n_init=1, max_iter=max_iter, random_state=seed).fit(rows)
    assert len(set(model.labels_)) == k
    assert model.labels_.tolist() == naive.nearest(rows, model.cluster_centers_).tolist()
    assert model.labels_.tolist() == model.predict(rows).tolist()


@pytest.mark.parametrize("features", [2, 8, 21, 300])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1e5), (1e-22, 0), (1e19, 0), (1e99, 0)])
def test_rows_too_near_a_border_for_single_precision(monkeypatch, features, scale, offset):
    monkeypatch.setattr(assignment, "PLAIN_CELLS", 0)
    random = np.random.default_rng(0)
    centers = random.normal(size=(37, features))
    first, second = centers[random.permuted(np.tile(np.arange(37), (600, 1)), axis=1).T[:2]]
    nudges = random.choice([-1, 1], (600, 1)) * 10 ** random.uniform(-9, -4, (600, 1))
    rows = (first + (second - first) * (0.5 + nudges)) * scale + offset
    centers = centers * scale + offset
    expected = naive.nearest(rows, centers).tolist()
    block = assignment.Assignment(frozen_floats(rows), len(centers))
    for spent in (0, 1e9 * scale):  # with no group yet, and then from each row's own
        block.update(centers, np.full(len(centers) + 1, float(spent)))
        assert block.labels.tolist() == expected


def test_an_empty_group_takes_the_farthest_row():
    model = KMeans(3, init=np.array([[1], [11], [500]])).fit([[0], [1], [2], [10], [11], [30]])
    assert model.labels_.tolist() == [0, 0, 0, 1, 1, 2]


def test_kmeans_plus_plus_draws_by_squared_distance():
    # Given a first centre at 0, the row at 3 is drawn with chance 9/10, and of the two trials
    # it wins unless neither drew it.
    rows = frozen_floats([[0]] * 98 + [[1], [3]])
    with Workers(1) as workers:
        starts = np.array(
            [
                kmeans_plus_plus(rows, 2, np.random.default_rng(seed), workers)
                for seed in range(3000)
            ]
        )
    seconds = starts[starts[:, 0, 0] == 0, 1, 0]
    assert set(seconds) == {1, 3}
    assert np.mean(seconds == 1) == pytest.approx(0.01, abs=0.006)


def test_more_restarts_are_never_worse():
    rows, _ = blobs(600, 2, 20)
    inertias = [
        KMeans(20, init="random", n_init=n, random_state=0).fit(rows).inertia_ for n in (1, 5, 25)
    ]
    assert inertias[0] >= inertias[1] >= inertias[2]
    assert inertias[2] < inertias[0]


@pytest.mark.parametrize(
    ("model", "rows", "cause"),
    [
        (KMeans(3), [[1], [1], [2], [2]], "k is 3.*only 2 distinct"),
        (KMeans(2), [[1], [np.inf], [2]], "infinity"),
        (KMeans(2), [[1e160], [2e160], [9e160]], "Column 0"),
        (KMeans(2, init=np.zeros((3, 1))), [[1], [2], [3]], "2 finite centres"),
        (KMeans(0), [[1], [2]], "n_clusters"),
    ],
)
def test_bad_input_names_its_cause(model, rows, cause):
    with pytest.raises(InputError, match=cause):
        model.fit(rows)
