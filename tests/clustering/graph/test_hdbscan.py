import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score

from bateia.clustering.base import FitConfig
from bateia.clustering.graph.hdbscan import dense_groups, hdbscan, least_group
from bateia.clustering.metric import METRICS, Metric
from bateia.clustering.tiles import EUCLIDEAN, MANHATTAN
from bateia.runtime.arrays import frozen_floats
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from tests.clustering.graph import naive
from tests.clustering.naive import same_groups
from tests.clustering.tables import blobs, tables

WORKERS = Workers.inline()


def labels_of(rows, min_size, core_rows=5, form=EUCLIDEAN):
    return dense_groups(frozen_floats(rows), form, min_size, WORKERS, core_rows).labels


def assert_same(labels, others):
    assert_array_equal(labels < 0, others < 0)
    assert same_groups(labels, others)


def with_strays(features):
    strays = np.random.default_rng(1).uniform(-30, 30, (150, features))
    return np.vstack([blobs(1200, features, groups=5, deviation=1.5)[0], strays])


@settings(max_examples=50)
@given(tables(most_rows=70), st.integers(2, 12), st.sampled_from([1, 2, 5]), st.booleans())
def test_the_groups_are_the_slow_twins(rows, min_size, core_rows, tied):
    rows = np.round(rows / 4) if tied else rows
    expected = naive.hdbscan(cdist(rows, rows), min_size, core_rows)
    assert_same(labels_of(rows, min_size, core_rows), expected)


@pytest.mark.parametrize(("form", "metric"), [(EUCLIDEAN, "euclidean"), (MANHATTAN, "manhattan")])
@pytest.mark.parametrize("features", [2, 6])
def test_the_groups_are_those_of_scikit_learn(features, form, metric):
    """Core distances make ties, which scikit-learn breaks by row order. One core row makes none."""
    rows = with_strays(features)
    plain, usual = (HDBSCAN(25, n, metric=metric, copy=True).fit_predict(rows) for n in (1, 5))
    assert_same(labels_of(rows, 25, 1, form), plain)
    ours = labels_of(rows, 25, 5, form)
    assert ours.max() == usual.max() > 0
    assert adjusted_rand_score(ours, usual) > 0.99


def test_the_order_of_tied_rows_does_not_matter():
    rows = np.round(with_strays(2))
    order = np.random.default_rng(0).permutation(len(rows))
    assert_same(labels_of(rows[order], 10), labels_of(rows, 10)[order])


@settings(max_examples=80)
@given(
    tables(),
    st.sampled_from([2**-20, 2, 16]),
    st.sampled_from(METRICS),
    st.sampled_from([1, 20, 1000]),
)
def test_the_predictor_repeats_the_groups_and_none_is_too_small(rows, step, name, limit):
    rows = frozen_floats(np.round(rows / step))
    config = FitConfig(metric=Metric(name), limits=Limits(linkage_rows=limit))
    found = hdbscan(config, rows, 1, WORKERS)
    assert found.predictor.is_valid(rows.shape[1], found.k)
    assert_array_equal(found.predictor.assign(rows, WORKERS), found.labels)
    if found.k > 1:
        assert np.sum(found.labels == found.k - 1) >= least_group(min(len(rows), limit))


def test_each_group_reaches_as_far_as_its_own_rows_are_apart():
    tight, loose = np.arange(20) / 10, 100 + np.arange(30.0)
    found = hdbscan(FitConfig(), frozen_floats(np.r_[tight, loose][:, None]), 1, WORKERS)
    new = frozen_floats(np.array([[-0.3], [-0.5], [97], [95]]))
    assert found.predictor.assign(new, WORKERS).tolist() == [1, -1, 0, -1]


def test_the_least_group_grows_with_the_rows():
    assert [least_group(rows) for rows in (10, 100, 1000, 50_000)] == [5, 7, 22, 500]
