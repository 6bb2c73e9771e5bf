import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import bateia
from bateia.clustering.hierarchy.linkage import from_merges
from bateia.clustering.hierarchy.ward import ward_linkage
from bateia.clustering.tiles import EUCLIDEAN
from bateia.runtime.workers import Workers
from tests.clustering import naive
from tests.clustering.tables import blobs, tables

LINKAGES = ["ward", "single", "average", "complete"]
TREES = [*LINKAGES, "diana", "bisecting"]
SCIPY_NAMES = {"euclidean": "euclidean", "manhattan": "cityblock", "cosine": "cosine"}


def tree(rows, method, k=2, **options):
    return bateia.cluster(rows, k=k, method=method, scale="none", **options)


def coefficient(linkage):
    """Kaufman and Rousseeuw's: the mean of 1 - each row's own merge height over the last."""
    leaves = (linkage[:, :2] <= len(linkage)).sum(axis=1)
    return np.average(1 - linkage[:, 2] / linkage[-1, 2], weights=leaves)


@pytest.mark.parametrize("method", LINKAGES)
@settings(max_examples=40)
@given(rows=tables(most_rows=300))
def test_linkages_equal_scipys(method, rows):
    assert_allclose(tree(rows, method).linkage, hierarchy.linkage(rows, method), rtol=1e-9)


@pytest.mark.parametrize(("features", "offset"), [(2, 0), (8, 1e9)])
def test_ward_equals_scipys_across_many_boxes(features, offset):
    rows = blobs(2500, features, 5, deviation=3)[0] + offset
    assert_allclose(tree(rows, "ward").linkage, hierarchy.linkage(rows, "ward"), rtol=1e-9)


def test_ward_on_many_rows_equals_scipys_on_each_distant_part():
    random = np.random.default_rng(0)
    parts = random.random((150, 300, 2)) + random.uniform(0, 1e5, (150, 1, 2))
    expected = np.sort([hierarchy.linkage(part, "ward")[:, 2] for part in parts], axis=None)
    found = ward_linkage(random.permutation(np.vstack(parts)), EUCLIDEAN, Workers.inline())
    assert_allclose(found[: len(expected), 2], expected, atol=1e-9)


@pytest.mark.parametrize("values", [4, 700])
def test_ward_settles_ties_as_a_scan_of_every_group_does(values):
    # In one column there is no sum of squares for a processor to round in its own way.
    rows = np.random.default_rng(0).integers(values, size=(1200, 1)).astype(float)
    assert tree(rows, "ward").linkage.tolist() == from_merges(*naive.ward_chain(rows)).tolist()


@pytest.mark.parametrize("method", LINKAGES[1:])
@pytest.mark.parametrize("metric", ["manhattan", "cosine"])
def test_other_metrics_equal_scipys(method, metric):
    rows = blobs(120, features=4, deviation=9)[0]
    expected = hierarchy.linkage(rows, method, SCIPY_NAMES[metric])
    assert_allclose(tree(rows, method, metric=metric).linkage, expected, rtol=1e-7)


@pytest.mark.parametrize(
    ("method", "gap"), [("ward", naive.ward_gap), ("single", naive.single_gap)]
)
@settings(max_examples=20)
@given(rows=tables(most_rows=20))
def test_heights_equal_the_slow_twins(method, gap, rows):
    assert_allclose(tree(rows, method).linkage[:, 2], naive.agglomerate(rows, gap))


@settings(max_examples=40)
@given(rows=tables(least_rows=3, most_rows=80), metric=st.sampled_from(["euclidean", "manhattan"]))
def test_diana_equals_its_slow_twin(rows, metric):
    found = tree(rows, "diana", metric=metric)
    splits = naive.diana(squareform(pdist(rows, SCIPY_NAMES[metric])))
    assert_allclose(found.linkage[::-1, 2], [height for height, _, _ in splits])
    assert set(np.flatnonzero(found.labels)) in splits[0][1:]


@pytest.mark.slow
@settings(max_examples=20)
@given(rows=tables(least_rows=6, most_rows=200))
def test_bisecting_splits_the_loosest_group_by_two_means(rows):
    found = tree(rows, "bisecting")
    for k in range(2, 6):
        before, after = found.cut(k - 1).labels, found.cut(k).labels
        spreads = [naive.inertia(rows[before == c], before[before == c]) for c in range(k - 1)]
        split = before == np.argmax(spreads)
        assert found.linkage[1 - k, 2] == pytest.approx(np.sqrt(2 * max(spreads)))
        halves = np.unique(after[split])
        assert len(halves) == 2
        means = np.array([rows[after == half].mean(axis=0) for half in halves])
        assert naive.same_groups(naive.nearest(rows[split], means), after[split])


def test_late_bisections_are_two_means_too():
    rows = blobs(1500, deviation=9)[0]
    found = tree(rows, "bisecting")
    for k in range(110, 125):
        before, after = found.cut(k - 1).labels, found.cut(k).labels
        (split,) = (before == c for c in range(k - 1) if len(set(after[before == c])) == 2)
        means = np.array([rows[after == half].mean(axis=0) for half in set(after[split])])
        assert naive.same_groups(naive.nearest(rows[split], means), after[split])


@pytest.mark.parametrize(
    ("name", "method", "expected"),
    [
        ("agriculture", "average", 0.781893),
        ("ruspini", "average", 0.947954),
        ("agriculture", "diana", 0.871106),
        ("ruspini", "diana", 0.960566),
    ],
)
def test_coefficients_of_rs_cluster_package(data, name, method, expected):
    rows = np.loadtxt(data(f"reference/{name}.tab"), skiprows=1, usecols=(1, 2))
    assert coefficient(tree(rows, method).linkage) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("method", TREES)
def test_cuts_agree_with_the_linkage_and_with_a_new_fit(method):
    rows = blobs(200, deviation=5)[0]
    found = tree(rows, method)
    linkage = found.linkage
    assert hierarchy.is_valid_linkage(linkage)
    assert hierarchy.is_monotonic(linkage)
    five = found.cut(5)
    assert five.labels.tolist() == tree(rows, method, 5).labels.tolist()
    assert five.labels.tolist() == five.predict(rows).tolist()
    assert naive.same_groups(five.labels, hierarchy.fcluster(linkage, 5, "maxclust"))
    for height in (0, linkage[-7, 2], linkage[-3:-1, 2].mean(), 1e9):
        expected = hierarchy.fcluster(linkage, height, "distance")
        assert naive.same_groups(found.cut(height=height).labels, expected)
    assert found.k == 2


@pytest.mark.parametrize("method", TREES)
@pytest.mark.parametrize("copies", [1, 3])
def test_tied_heights_still_give_k_groups(method, copies):
    rows = np.repeat(np.arange(12.0), copies)[:, None]
    found = tree(rows, method)
    for k in range(1, 13):
        cut = found.cut(k)
        assert len(set(cut.labels)) == k
        assert cut.predict(rows).tolist() == cut.labels.tolist()


def test_a_chain_of_5000_rows():
    found = tree(np.cumsum(np.arange(5000.0))[:, None], "single", 3)
    assert found.sizes == [4998, 1, 1]
    assert found.cut(4000).sizes[0] == 1001


@pytest.mark.parametrize("method", [*LINKAGES, "diana", "kmedoids"])
def test_past_its_limit_a_method_samples_and_says_so(method):
    rows, truth = blobs(900)
    limits = bateia.Limits(linkage_rows=100, matrix_rows=100, pairwise_rows=100)
    found = tree(rows, method, 3, limits=limits)
    assert naive.same_groups(found.labels, truth)
    assert any("sample of 100 of the 900 rows" in note for note in found.notes)


@pytest.mark.parametrize(
    ("method", "arguments", "cause"),
    [
        ("kmeans", {"k": 3}, "no tree"),
        ("ward", {}, "either k or height"),
        ("ward", {"k": 2, "height": 1}, "either k or height"),
        ("ward", {"height": -1}, "height"),
        ("ward", {"k": 0}, "at least 1"),
        ("bisecting", {"k": 31}, "only 30 distinct"),
    ],
)
def test_a_bad_cut(method, arguments, cause):
    with pytest.raises(bateia.InputError, match=cause):
        tree(blobs(30)[0], method).cut(**arguments)


def test_a_cut_finer_than_the_sample_blames_the_sample():
    rows = np.random.default_rng(0).normal(size=(60, 2))
    limits = bateia.Limits(linkage_rows=20)
    with pytest.raises(bateia.InputError, match="sample of 20 rows"):
        bateia.cluster(rows, k=2, method="ward", limits=limits).cut(30)
