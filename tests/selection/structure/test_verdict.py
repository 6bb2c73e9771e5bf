import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr

import bateia
from bateia.runtime.workers import Workers
from bateia.selection.structure import blurring, depth, islands, projection, tightness, valley
from benchmarks.structureless import KINDS, structureless
from tests.clustering.tables import blobs, tables


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def workers():
    with Workers() as pool:
        yield pool


def two_bells(random, apart, rows=600, columns=2):
    table = random.normal(size=(rows, columns))
    table[::2, 0] += apart
    return table


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(300, 2), (800, 6)])
def test_data_without_groups_gets_none_and_usable_segments(kind, shape):
    found = bateia.cluster(structureless(kind, *shape, seed=100))
    assert (found.verdict, found.method) == ("none", "kmeans")
    assert 3 <= found.k <= 6
    assert repr(found).startswith("No natural groups found")


@pytest.mark.slow
@pytest.mark.parametrize(("apart", "verdict"), [(0, "none"), (8, "clear")])
@pytest.mark.parametrize("scale", ["auto", "none"])
def test_one_outlier_is_not_the_story(random, apart, verdict, scale):
    rows = two_bells(random, apart)
    rows[0] = 1e6
    found = bateia.cluster(rows, scale=scale)
    assert found.verdict == verdict
    assert found.sizes[1] > 30


def test_groups_cut_in_the_wrong_places_are_weak(random):
    rows = two_bells(random, 8)
    assert [bateia.cluster(rows, k=k, scale="none").verdict for k in (2, 6)] == ["clear", "weak"]


def test_categories_alone_are_weak_at_best(random):
    first, other = random.choice(list("abc"), (2, 400))
    echo = np.where(random.random(400) < 0.9, first, other)
    assert bateia.cluster(pl.DataFrame({"a": first, "b": echo})).verdict == "weak"
    assert bateia.cluster(pl.DataFrame({"a": first, "b": other})).verdict == "none"


def test_filled_blanks_make_no_group(random):
    rows = random.random((900, 3))
    rows[:300, :2] = np.nan
    found = bateia.cluster(rows)
    assert found.verdict == "none"
    assert "The verdict looks at the 600 rows with no blanks." in found.notes


def test_too_few_rows_to_tell():
    found = bateia.cluster(np.array([[0.0], [1], [2], [10], [11], [12]]))
    assert (found.k, found.verdict) == (2, "none")
    assert "at least 20 rows" in found.to_dict()["evidence"]


@pytest.mark.slow
@pytest.mark.parametrize(("apart", "verdict"), [(0, "none"), (20, "clear")])
def test_more_columns_than_rows(random, apart, verdict):
    found = bateia.cluster(two_bells(random, apart, rows=90, columns=150), k=2, scale="none")
    assert found.verdict == verdict
    assert any("principal components" in note for note in found.notes)


@pytest.mark.slow
def test_each_test_tells_two_bells_from_one(random, workers):
    one, two = two_bells(random, 0), two_bells(random, 9) @ [[1, 1], [-1, 1]]
    for score, threshold in (
        (lambda rows: valley.valley_score(rows, 0, workers), valley.THRESHOLD),
        (lambda rows: tightness.tightness_score(rows, None, 0, workers), tightness.THRESHOLD),
        (lambda rows: islands.find_islands(rows, 0, workers).score, islands.THRESHOLD),
    ):
        assert score(one) < threshold < score(two)


def test_halving_one_bell_in_many_columns_leaves_no_valley(random):
    rows = random.normal(size=(120, 80))
    labels = bateia.cluster(rows, k=2, method="kmeans").labels
    assert not depth.measure_boundaries(rows, labels, 0).are_deep


@given(st.lists(st.floats(-0.5, 1.5), max_size=60))
def test_the_dip_against_its_definition(positions):
    counts = [sum(abs(at - mark / 8) < 0.25 for at in positions) for mark in range(9)]
    peaks = [min(max(counts[: mark + 1]), max(counts[mark:])) for mark in range(9)]
    dips = [(p - c) / (p + c) ** 0.5 for p, c in zip(peaks, counts, strict=True) if p]
    assert valley.deepest_dip(np.array(positions)) == pytest.approx(max(dips, default=0))


@settings(max_examples=30)
@given(tables(most_rows=30))
def test_the_spanning_tree_equals_scipys(rows):
    distances = cdist(rows, rows)
    length = sum(distances[edge] for edge in projection.spanning_tree(rows))
    assert length == pytest.approx(minimum_spanning_tree(distances).sum())


def test_look_alikes_keep_values_and_rank_correlations(random):
    rows = structureless("Likert", 1000, 4, seed=0)
    drawn = tightness.gaussian_copula(rows, random)(random)
    assert np.array_equal(np.sort(drawn, axis=0), np.sort(rows, axis=0))
    assert spearmanr(drawn)[0] == pytest.approx(spearmanr(rows)[0], abs=0.06)


def test_blurring_touches_only_ties(random):
    rows = np.c_[blobs(500)[0][:, 0], random.integers(5, size=500), random.integers(40, size=500)]
    moves = blurring.blur(rows, random) - rows
    assert not moves[:, 0].any()
    assert moves[:, 1].std() == pytest.approx(0.7, abs=0.07)
    assert 0.45 < np.abs(moves[:, 2]).max() <= 0.5
