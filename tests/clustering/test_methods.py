"""The registry of methods, the predictors, and rows in no group."""

import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import silhouette_score

import bateia
from bateia.clustering.base import FitConfig, Method
from bateia.clustering.methods import METHODS, default_method, default_tree_method, rival_methods
from bateia.clustering.metric import METRICS, Metric
from bateia.clustering.partition import Partition, group_means, size_order, squared_errors
from bateia.clustering.predictors import Descent, Nearest
from bateia.runtime.arrays import frozen_floats
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.selection.candidates import Trials
from bateia.selection.choice import ModelSelector
from bateia.selection.structure.verdict import StructureTests
from bateia.store.codec import Decoder, Encoder
from bateia.text import in_language, say

WORKERS = Workers.inline()
# A small group, a large one, and rows far from both.
CENTERS = np.array([[0.0, 0.0], [20.0, 0.0], [10.0, 60.0]])
LABELS = np.repeat([0, 1, -1], [40, 70, 12]).astype(np.int32)
ROWS = frozen_floats(CENTERS[LABELS] + np.random.default_rng(0).normal(size=(len(LABELS), 2)))
GROUPED = LABELS >= 0
EVERY_ROW = np.arange(len(ROWS))
WITH_NOISE = Partition(LABELS, Nearest(CENTERS, np.array([0, 1, -1], np.int32)))
ALL_NOISE = Partition(np.full_like(LABELS, -1), Nearest(CENTERS, np.full(3, -1, np.int32)))


def structure_tests():
    return StructureTests(ROWS, EVERY_ROW, None, 0, 1, [], len(ROWS), EVERY_ROW, EVERY_ROW)


@pytest.mark.parametrize("method", METHODS.values(), ids=list(METHODS))
def test_a_record_tells_the_truth_about_its_method(method):
    limits = Limits(**{method.row_limit: 50} if method.row_limit else {})
    partition = method.fitter(FitConfig(limits=limits))(ROWS, 3, WORKERS)
    assert type(partition.predictor) is method.predictor
    assert (partition.hierarchy is not None) == method.makes_tree
    assert partition.searched_rows == (50 if method.row_limit else None)
    assert set(method.rival_for) <= set(method.metrics)
    for metric in set(METRICS) - set(method.metrics):
        with pytest.raises(bateia.InputError, match=method.name):
            method.fitter(FitConfig(metric=Metric(metric)))


@pytest.mark.parametrize("method", METHODS.values(), ids=list(METHODS))
def test_a_predictor_is_saved_checked_and_gives_the_fitted_labels(method):
    partition = method.fitter(FitConfig())(ROWS, 3, WORKERS)
    encoder = Encoder()
    encoded = encoder.encode(partition.predictor)
    loaded = Decoder(encoder.arrays.__getitem__).decode(encoded)
    np.testing.assert_array_equal(loaded.assign(ROWS, WORKERS), partition.labels)
    assert loaded.is_valid(width=2, k=3)
    assert not loaded.is_valid(width=3, k=3)
    assert not loaded.is_valid(width=2, k=2)
    assert not replace(loaded, labels=loaded.labels - 2).is_valid(width=2, k=1)


def test_a_saved_predictor_may_not_lack_its_labels():
    with pytest.raises(ValueError, match="do not fit"):
        Decoder(lambda _: CENTERS).decode({"nearest": {"points": {"array": 0}}})


@pytest.mark.parametrize(
    ("metric", "default", "tree", "rivals"),
    [
        ("euclidean", "kmeans", "ward", "kmeans kmedoids ward bisecting"),
        ("gower", "kmedoids", "average", "kmedoids average diana"),
    ],
)
def test_defaults_and_rivals_follow_the_metric(metric, default, tree, rivals):
    assert (default_method(metric).name, default_tree_method(metric).name) == (default, tree)
    assert [method.name for method in rival_methods(metric)] == rivals.split()


@pytest.mark.parametrize("language", ["en", "pt"])
def test_help_and_messages_list_the_methods_of_the_registry(language):
    def named_in(key):
        with in_language(language):
            words = re.findall(r"[\w-]+", say(key, method="", metric=""))
        return [word for word in words if word in METHODS]

    assert named_in("flag.method") == list(METHODS)
    assert named_in("groups.no_tree") == [one.name for one in METHODS.values() if one.makes_tree]
    any_metric = [one.name for one in METHODS.values() if one.metrics == METRICS]
    assert named_in("groups.needs_euclidean") == any_metric
    assert all(f'"{name}"' in bateia.cluster.__doc__ for name in METHODS)


def test_distances_add_up_by_column():
    row, units = np.array([3.0, 4.0]), np.array([1.0, 2.0])
    assert Nearest(CENTERS[:2]).distances(row, units).tolist() == [[9, 4], [289, 4]]
    manhattan = Nearest(CENTERS[:2], metric=Metric("manhattan"))
    assert manhattan.distances(row, units).tolist() == [[3, 2], [17, 2]]


def test_renumbering_leaves_rows_in_no_group():
    ordered = WITH_NOISE.by_size()
    assert (ordered.k, size_order(LABELS).tolist()) == (2, [1, 0])
    np.testing.assert_array_equal(ordered.labels, np.where(GROUPED, 1 - LABELS, -1))
    np.testing.assert_array_equal(ordered.predictor.assign(ROWS, WORKERS), ordered.labels)
    assert ordered.predictor.is_valid(width=2, k=2)


def test_a_descent_may_end_in_no_group():
    splits = np.array([CENTERS[[0, 2]], CENTERS[[0, 1]]])
    descent = Descent(np.zeros(2, np.int32), splits, np.array([0, -1, 1], np.int32))
    ordered = Partition(LABELS, descent).by_size()
    np.testing.assert_array_equal(ordered.predictor.assign(ROWS, WORKERS), ordered.labels)
    assert ordered.predictor.is_valid(width=2, k=2)
    means = [ROWS[ordered.labels == group].mean(axis=0) for group in range(2)]
    np.testing.assert_allclose(group_means(ROWS, ordered.labels, 2), means)


def test_rows_in_no_group_count_in_no_mean_and_no_error():
    means = np.array([ROWS[np.equal(LABELS, group)].mean(axis=0) for group in range(2)])
    np.testing.assert_allclose(group_means(ROWS, LABELS, 2), means)
    errors = np.square(ROWS - means[LABELS]).sum(axis=1)
    np.testing.assert_allclose(squared_errors(ROWS, LABELS), np.where(GROUPED, errors, 0))


def test_a_candidate_is_scored_on_its_grouped_rows():
    tried = Trials(ROWS, EVERY_ROW, Metric()).score("any", LABELS, WORKERS)
    assert (tried.k, tried.smallest, tried.splits_the_bulk) == (2, 40 / len(ROWS), True)
    assert tried.silhouette == pytest.approx(silhouette_score(ROWS[GROUPED], LABELS[GROUPED]))
    assert tried.inertia == pytest.approx(squared_errors(ROWS[GROUPED], LABELS[GROUPED]).sum())


def test_the_verdict_takes_rows_in_no_group():
    assert structure_tests().verdict(LABELS) == "clear"
    assert structure_tests().verdict(np.where(EVERY_ROW % 2, LABELS, -1)) == "weak"
    assert structure_tests().verdict(ALL_NOISE.labels) == "weak"


def test_every_row_may_be_in_no_group():
    assert ALL_NOISE.by_size().k == 0
    tried = Trials(ROWS, EVERY_ROW, Metric()).score("any", ALL_NOISE.labels, WORKERS)
    assert (tried.k, tried.silhouette, tried.inertia, tried.splits_the_bulk) == (0, 0, 0, False)


def test_a_method_that_takes_no_k_is_fitted_once():
    fits = []

    def fit(config, rows, k, workers):
        fits.append(len(rows))
        return WITH_NOISE

    dense = Method("dense", fit, takes_k=False)
    selector = ModelSelector(ROWS, None, [dense], FitConfig(), structure_tests())
    choice = selector.choose(WORKERS)
    assert [(one.method, one.k) for one in selector.candidates(choice, WORKERS)] == [("dense", 2)]
    assert fits == [len(ROWS)]
