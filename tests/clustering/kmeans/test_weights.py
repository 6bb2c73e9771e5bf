"""In k-means, a row of weight 3 counts as three rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster as peer
from sklearn.pipeline import make_pipeline

from bateia import InputError
from bateia.clustering.kmeans.starts import kmeans_plus_plus, random_rows
from bateia.estimators import KMeans
from bateia.runtime.arrays import frozen_floats
from bateia.runtime.workers import Workers
from tests.clustering import naive
from tests.clustering.tables import blobs

ROWS = np.random.default_rng(0).random((200, 3))
COUNTS = np.random.default_rng(1).integers(0, 6, 200)


@pytest.mark.parametrize("max_iter", [1, 3, 100])
def test_whole_weights_are_repeated_rows(max_iter):
    repeated = np.repeat(ROWS, COUNTS, axis=0)
    labels, centers = naive.lloyd(repeated, ROWS[:6], max_iter)
    model = KMeans(6, init=ROWS[:6], max_iter=max_iter, tol=0).fit(ROWS, sample_weight=COUNTS)
    assert_array_equal(np.repeat(model.labels_, COUNTS), labels)
    assert_allclose(model.cluster_centers_, centers)
    assert model.inertia_ == pytest.approx(np.square(repeated - centers[labels]).sum())
    assert model.score(ROWS, sample_weight=COUNTS) == pytest.approx(model.score(repeated))


@pytest.mark.parametrize("size", [300, 40_000])
@pytest.mark.parametrize("empty_group", [False, True])
@pytest.mark.parametrize("max_iter", [2, 300])
def test_equals_scikit_learn_from_the_same_start(size, empty_group, max_iter):
    rows, _ = blobs(size, 3, 6, deviation=4)
    weights = np.random.default_rng(0).lognormal(size=size)
    start = rows[:6].copy()
    start[0] += 1000 * empty_group
    ours, theirs = (make(6, init=start, max_iter=max_iter) for make in (KMeans, peer.KMeans))
    for method in ("fit_predict", "fit_transform", "score"):
        assert_allclose(*(getattr(model, method)(rows, None, weights) for model in (ours, theirs)))
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_)
    assert ours.inertia_ == pytest.approx(theirs.inertia_)


@pytest.mark.parametrize("init", ["k-means++", "random", np.full((4, 3), 0.5)])
def test_rows_of_weight_zero_are_only_labelled(init):
    rows = np.vstack([ROWS, ROWS[:50] + 1e6])
    model = KMeans(4, init=init, random_state=0).fit(rows, sample_weight=np.arange(250) < 200)
    without = KMeans(4, init=init, random_state=0).fit(ROWS)
    assert_array_equal(model.cluster_centers_, without.cluster_centers_)
    assert_array_equal(model.labels_, without.predict(rows))
    assert model.inertia_ == pytest.approx(without.inertia_)


@pytest.mark.parametrize("unit", [2.0**-900, 2.0**400])
def test_the_unit_of_the_weights_changes_only_the_inertia(unit):
    plain = KMeans(9, random_state=0).fit(ROWS, sample_weight=COUNTS)
    scaled = KMeans(9, random_state=0).fit(ROWS, sample_weight=COUNTS * unit)
    assert_array_equal(scaled.cluster_centers_, plain.cluster_centers_)
    assert scaled.inertia_ / unit == pytest.approx(plain.inertia_)


def test_one_number_weighs_every_row():
    plain = KMeans(5, random_state=0).fit(ROWS)
    tripled = KMeans(5, random_state=0).fit(ROWS, sample_weight=3)
    assert_array_equal(tripled.labels_, plain.labels_)
    assert tripled.inertia_ == pytest.approx(3 * plain.inertia_)


def test_a_heavy_row_that_leaves_a_group_leaves_no_trace():
    # The second centre takes the row at 4 once the first has moved to 2.
    rows = [[0.1], [0.2], [0], [4], [5]]
    weights = [1, 1, 1e20, 1e20, 1]
    model = KMeans(2, init=[[0], [9]], tol=0).fit(rows, sample_weight=weights)
    assert model.labels_.tolist() == [0, 0, 0, 1, 1]
    assert model.cluster_centers_[0, 0] * 1e20 == pytest.approx(0.3)


def test_the_weights_decide_which_groups_are_worth_a_centre():
    rows = [[0], [1], [100], [110]]
    assert len(set(KMeans(3, random_state=0).fit_predict(rows)[:2])) == 1
    pipeline = make_pipeline(KMeans(3, random_state=0))
    labels = pipeline.fit_predict(rows, kmeans__sample_weight=pd.Series([500, 500, 1, 1]))
    assert naive.same_groups(labels, [0, 1, 2, 2])


def starts(draw, rows, k, weights=None):
    rows = frozen_floats(rows)
    randoms = map(np.random.default_rng, range(1500))
    workers = Workers.inline()
    return np.array([draw(rows, k, random, workers, weights).ravel() for random in randoms])


@pytest.mark.parametrize(("draw", "k"), [(random_rows, 1), (kmeans_plus_plus, 2)])
def test_starts_are_drawn_as_from_repeated_rows(draw, k):
    rows = np.array([[0], [1], [2], [5]])
    counts = np.array([30, 12, 5, 1])
    weighted = starts(draw, rows, k, counts.astype(float))
    repeated = starts(draw, np.repeat(rows, counts, axis=0), k)
    for row in rows.ravel():
        assert_allclose((weighted == row).mean(axis=0), (repeated == row).mean(axis=0), atol=0.05)


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1, 1, 1], r"each of the 4 rows, but its shape is \(3,\)"),
        (np.ones((4, 1)), r"its shape is \(4, 1\)"),
        ([1, -2, 1, 1], "has -2 at position 1"),
        ([1, 1, np.nan, 1], "has nan at position 2"),
        ([1, 1, 1, np.inf], "has inf at position 3"),
        ([1, 1, 1, pd.NA], "none missing"),
        ("heavy", "list of numbers"),
        ([0, 0, 0, 0], "zero for every row"),
        ([1, 1, 0, 0], "only 1 distinct row has a sample_weight over 0"),
    ],
)
def test_bad_weights_name_their_cause(weights, cause):
    with pytest.raises(InputError, match=cause):
        KMeans(2).fit([[0], [0], [1], [2]], sample_weight=weights)
