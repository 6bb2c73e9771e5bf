import inspect
import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import metrics as peer

from bateia import InputError, metrics
from bateia.clustering.metric import Metric
from bateia.clustering.quality.joint_silhouettes import joint_silhouettes
from bateia.clustering.quality.sampling import silhouettes_in, stratified_sample
from bateia.metrics import adjusted_rand_score, silhouette_samples, silhouette_score
from bateia.runtime.workers import Workers
from tests.clustering.tables import blobs, tables

ROWS, LABELS = blobs(90, features=3, deviation=8)


def naive_silhouettes(distances, labels):
    values = []
    for row, label in enumerate(labels):
        mates = (labels == label) & (np.arange(len(labels)) != row)
        if not mates.any():
            values.append(0.0)
            continue
        own = distances[row, mates].mean()
        other = min(distances[row, labels == group].mean() for group in set(labels) - {label})
        values.append((other - own) / max(own, other) if own or other else 0.0)
    return np.array(values)


def naive_adjusted_rand(first, second):
    pairs = list(combinations(range(len(first)), 2))
    in_first = {(a, b) for a, b in pairs if first[a] == first[b]}
    in_second = {(a, b) for a, b in pairs if second[a] == second[b]}
    if in_first == in_second:
        return 1.0
    chance = len(in_first) * len(in_second) / len(pairs)
    return (len(in_first & in_second) - chance) / ((len(in_first) + len(in_second)) / 2 - chance)


@st.composite
def labelled_tables(draw):
    """Uneven groups, from lone rows to several strips of the kernel."""
    rows = draw(tables(least_rows=3, most_rows=400))
    groups = draw(st.integers(2, min(len(rows) - 1, 12)))
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    more = random.choice(groups, len(rows) - groups, p=random.dirichlet(np.full(groups, 0.5)))
    return rows, random.permutation([*range(groups), *more])


@pytest.mark.parametrize("name", metrics.__all__)
def test_signatures_are_scikit_learns(name):
    ours, theirs = (
        [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]
        for function in (getattr(metrics, name), getattr(peer, name))
    )
    assert ours == theirs


@given(labelled_tables(), st.sampled_from(["euclidean", "sqeuclidean", "cityblock"]), st.booleans())
def test_silhouettes_follow_the_definition(table, metric, with_ties):
    rows, labels = table
    rows = np.round(rows / 20) if with_ties else rows
    expected = naive_silhouettes(cdist(rows, rows, metric), labels)
    assert_allclose(silhouette_samples(rows, labels, metric=metric), expected, atol=1e-12)


@given(labelled_tables(), st.sampled_from(["euclidean", "manhattan"]), st.integers(0, 1000))
def test_joint_silhouettes_are_each_groupings_own(table, metric, seed):
    rows, labels = table
    moved = np.random.default_rng(seed).random(len(labels)) < 0.2
    groupings = np.stack(
        [labels, np.where(moved, 20, labels), np.where(moved, -1, labels), labels * 0]
    )
    distances = cdist(rows, rows, "cityblock" if metric == "manhattan" else metric)
    found = joint_silhouettes(rows, groupings, Workers.inline(), metric)
    for values, grouping in zip(found, groupings, strict=True):
        kept, expected = grouping >= 0, 0.0
        if len(set(grouping[kept])) > 1:
            expected = naive_silhouettes(distances[np.ix_(kept, kept)], grouping[kept])
        assert_allclose(values[kept], expected, atol=1e-12)
        assert np.isnan(values[~kept]).all()


@given(labelled_tables(), st.sampled_from(["euclidean", "l2", "manhattan", "l1", "cosine"]))
def test_silhouettes_match_scikit_learn(table, metric):
    expected = peer.silhouette_samples(*table, metric=metric)
    assert_allclose(silhouette_samples(*table, metric=metric), expected, atol=1e-6)
    assert silhouette_score(*table, metric=metric) == pytest.approx(expected.mean(), abs=1e-6)


@pytest.mark.parametrize(
    ("metric", "options"),
    [
        ("cosine", {}),
        ("chebyshev", {}),
        ("minkowski", {"p": 3}),
        ("seuclidean", {"V": ROWS.var(axis=0)}),
        (lambda first, second: abs(first - second).max() ** 0.5, {}),
    ],
)
def test_other_metrics_follow_the_definition(metric, options):
    expected = naive_silhouettes(cdist(ROWS, ROWS, metric, **options), LABELS)
    assert_allclose(silhouette_samples(ROWS, LABELS, metric=metric, n_jobs=1, **options), expected)


def test_cosine_ignores_the_length_of_each_row():
    lengths = np.logspace(-200, 200, len(ROWS))[:, None]
    expected = silhouette_samples(ROWS, LABELS, metric="cosine")
    assert_allclose(silhouette_samples(ROWS * lengths, LABELS, metric="cosine"), expected)


def test_cosine_puts_rows_of_zeros_at_one_from_all_others():
    rows = [[0, 0], [0, 0], [1, 0], [2, 0]]
    assert silhouette_samples(rows, [0, 0, 1, 1], metric="cosine").tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("sample_size", [None, 40])
def test_precomputed_distances(sample_size):
    sample = {"sample_size": sample_size, "random_state": 1}
    score = silhouette_score(cdist(ROWS, ROWS), LABELS, metric="precomputed", **sample)
    assert score == pytest.approx(silhouette_score(ROWS, LABELS, **sample))


@pytest.mark.parametrize(
    "container",
    [
        np.ndarray.tolist,
        pd.DataFrame,
        lambda rows: pd.DataFrame(rows, index=range(len(rows), 0, -1)).astype("Float64"),
        pl.DataFrame,
        lambda rows: pa.table(list(rows.T), names=["a", "b", "c"]),
        sparse.csr_matrix,
        sparse.coo_array,
    ],
)
@pytest.mark.parametrize("sample_size", [None, 40])
def test_any_kind_of_table(container, sample_size):
    sample = {"sample_size": sample_size, "random_state": 1}
    expected = peer.silhouette_score(ROWS, LABELS, **sample)
    assert silhouette_score(container(ROWS), LABELS, **sample) == pytest.approx(expected)


def test_a_sparse_matrix_is_never_made_dense():
    wide = sparse.hstack([sparse.csr_array(ROWS), sparse.csr_array((len(ROWS), 200_000))])
    expected = silhouette_score(ROWS, LABELS)
    assert peak_bytes(silhouette_score, wide, LABELS) < len(ROWS) * 200_000
    assert silhouette_score(wide, LABELS) == pytest.approx(expected)


NAMES = np.array(["sul", "norte", "leste"])[LABELS]


@pytest.mark.parametrize(
    "labels",
    [
        NAMES,
        NAMES.tolist(),
        pd.Series(NAMES, index=range(len(NAMES), 0, -1)),
        pd.Series(NAMES, dtype=pd.CategoricalDtype(["unused", "sul", "norte", "leste"])),
        pl.Series(NAMES),
        pd.DataFrame({"group": LABELS}),
        LABELS * 10**12 - 1,
        LABELS.astype(float),
    ],
)
def test_any_kind_of_labels(labels):
    assert_allclose(silhouette_samples(ROWS, labels), silhouette_samples(ROWS, LABELS))
    assert adjusted_rand_score(labels, LABELS) == 1


@pytest.mark.parametrize("size", [10, 89, 1000])
@pytest.mark.parametrize("state", [int, np.int64, np.random.RandomState, np.random.seed])
def test_sample_size_draws_the_rows_that_scikit_learn_draws(size, state):
    expected = peer.silhouette_score(ROWS, LABELS, sample_size=size, random_state=state(5))
    score = silhouette_score(ROWS, LABELS, sample_size=size, random_state=state(5))
    assert score == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
@pytest.mark.parametrize("seed", range(3))
def test_a_sample_that_misses_the_small_group_still_gives_an_estimate(metric, seed):
    rows = np.random.default_rng(0).normal(size=(1500, 2))
    labels = np.arange(1500) < 2
    rows[labels] += 3
    table = cdist(rows, rows) if metric == "precomputed" else rows
    options = {"metric": metric, "sample_size": 100, "random_state": seed}
    with pytest.raises(ValueError, match="Number of labels is 1"):
        peer.silhouette_score(table, labels, **options)
    exact = silhouette_score(rows, labels)
    assert silhouette_score(table, labels, **options) == pytest.approx(exact, abs=0.06)


def test_a_sample_of_lone_rows_still_gives_an_estimate():
    pairs = np.arange(400) // 2
    rows = (100 * pairs + np.arange(400) % 2)[:, None]
    estimate = silhouette_score(rows, pairs, sample_size=3, random_state=0)
    assert estimate == pytest.approx(silhouette_score(rows, pairs))


def test_a_lone_row_scores_zero():
    values = silhouette_samples([[0], [2], [20]], ["a", "a", "b"])
    assert values == pytest.approx([0.9, 0.8888889, 0])


TWO_TRIPLES = np.array([[0], [1], [2], [10], [11], [12]])


@pytest.mark.parametrize(
    "rows",
    [
        TWO_TRIPLES + 1.7e9,
        TWO_TRIPLES * 1e160,
        (TWO_TRIPLES + 1.7e9) * 1e160,
        TWO_TRIPLES * 1e-200,
        TWO_TRIPLES.astype(np.float32),
        TWO_TRIPLES.astype(np.uint8),
    ],
)
def test_offset_size_and_type_do_not_matter(rows):
    assert silhouette_score(rows, [0, 0, 0, 1, 1, 1]) == pytest.approx(0.8656566)


def peak_bytes(function, *arguments):
    tracemalloc.start()
    try:
        function(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.slow
@pytest.mark.parametrize("groups", [2, 3000])
def test_memory_holds_neither_all_pairs_nor_rows_by_groups(groups):
    rows, labels = blobs(12_000, groups=groups)
    silhouette_score(ROWS, LABELS)  # compiles
    assert peak_bytes(silhouette_score, rows, labels) < 100e6


@pytest.mark.parametrize(
    ("rows", "labels", "options", "cause"),
    [
        (ROWS, [0] * 90, {}, "1 group of 90 rows"),
        (ROWS, [0] * 90, {"sample_size": 10}, "1 group of 90 rows"),
        (ROWS, range(90), {}, "90 groups of 90 rows"),
        (ROWS, LABELS[1:], {}, "89 labels for 90 rows"),
        (ROWS, LABELS[1:], {"sample_size": 10}, "89 labels for 90 rows"),
        (ROWS[:, 0], LABELS, {}, "2-D"),
        (ROWS[:0], [], {}, "at least one row"),
        ([["a"], ["b"], ["c"]], [0, 0, 1], {}, "numbers"),
        ([[0], [np.nan], [1]], [0, 0, 1], {}, "NaN"),
        ([[0], [np.inf], [1]], [0, 0, 1], {}, "infinite"),
        (ROWS, LABELS, {"metric": "euclidian"}, "euclidian"),
        (ROWS, LABELS, {"metric": "precomputed", "sample_size": 10}, "square"),
        (np.ones((90, 90)), LABELS, {"metric": "precomputed"}, "diagonal"),
        (ROWS, LABELS, {"sample_size": 0.5}, "sample_size"),
        (ROWS, LABELS, {"sample_size": 10, "random_state": -1}, "random_state"),
    ],
)
def test_bad_input_names_the_cause(rows, labels, options, cause):
    with pytest.raises(InputError, match=cause):
        silhouette_score(rows, labels, **options)


@pytest.mark.parametrize(
    "labels",
    [
        [0, np.nan, 1],
        ["a", None, "b"],
        pd.Series([0, None, 1], dtype="Int64"),
        pd.Series(["a", None, "b"], dtype="string"),
        [[0], [0, 1], [1]],
        np.eye(3),
        "abc",
    ],
)
def test_missing_or_nested_labels_are_refused(labels):
    with pytest.raises(InputError, match="flat list"):
        adjusted_rand_score(labels, [0, 0, 1])


@given(st.data(), st.sampled_from([1, 3, 40]), st.sampled_from([0, 2, 40]))
def test_adjusted_rand_follows_the_definition_and_scikit_learn(data, one, another):
    pairs = data.draw(st.lists(st.tuples(st.integers(-1, one), st.integers(0, another))))
    first, second = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    score = adjusted_rand_score(first, second)
    assert score == pytest.approx(naive_adjusted_rand(first, second))
    assert score == pytest.approx(peer.adjusted_rand_score(first, second))
    assert score == adjusted_rand_score(second, first)


def test_adjusted_rand_does_not_overflow():
    rows = np.arange(400_000)
    assert adjusted_rand_score(rows % 2, rows // 200_000) == pytest.approx(-2.5000125e-06)
    assert adjusted_rand_score(rows // 2, rows[::-1] // 2) == 1


def sampled(rows, labels, **drawing):
    sample = stratified_sample(labels, **drawing)
    with Workers(1) as workers:
        return sample, silhouettes_in(Metric(), rows[sample.rows], sample.strata, workers)


def test_a_group_of_five_among_100_000_is_in_the_sample():
    rows, labels = blobs(100_000, groups=2)
    rows[:5], labels[:5] = rows[:5] + 100, 2
    sample, values = sampled(rows, labels.astype(np.int32), seed=0)
    assert set(range(5)) <= set(sample.rows)
    low, high = sample.interval(values)
    assert low < sample.mean(values) < high < low + 0.01


def _shapes():
    random = np.random.default_rng(0)
    uniform, skewed = random.random((6000, 4)), random.lognormal(size=(6000, 2))
    uneven = random.choice(3, 6000, p=[0.9, 0.09, 0.01])
    return {
        "apart": blobs(6000, 5, 4),
        "overlapping": blobs(6000, 2, 5, deviation=8),
        "sliced": (uniform, uniform[:, 0] > 0.5),
        "skewed": (skewed, skewed.sum(axis=1) > 5),
        "uneven": (random.normal(size=(6000, 3)) + 3 * uneven[:, None], uneven),
    }


@pytest.mark.slow
@pytest.mark.parametrize("shape", _shapes())
def test_the_95_percent_interval_covers_the_exact_silhouette(shape):
    rows, labels = _shapes()[shape]
    exact = silhouette_score(rows, labels)
    errors, margins = np.empty((2, 200))
    for seed in range(200):
        sample, values = sampled(rows, labels.astype(np.int32), seed=seed, size=600)
        low, high = sample.interval(values)
        errors[seed], margins[seed] = (low + high) / 2 - exact, (high - low) / 2
    print(shape, np.mean(abs(errors) <= margins), margins.mean() / np.quantile(abs(errors), 0.95))
    assert np.mean(abs(errors) <= margins) >= 0.9
    assert margins.mean() < 2.5 * np.quantile(abs(errors), 0.95), "wider than it needs to be"
