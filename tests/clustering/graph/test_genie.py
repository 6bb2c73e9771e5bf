import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import is_monotonic, is_valid_linkage
from scipy.spatial.distance import cdist

import bateia
from bateia.clustering.graph.genie import genie_linkage
from bateia.clustering.graph.merging import merge_along
from bateia.clustering.graph.spanning import spanning_tree
from bateia.clustering.hierarchy.linkage import cut
from bateia.clustering.tiles import EUCLIDEAN
from bateia.runtime.arrays import frozen_floats
from bateia.runtime.workers import Workers
from tests.clustering.graph import naive
from tests.clustering.naive import same_groups
from tests.clustering.tables import blobs, tables

WORKERS = Workers.inline()


@settings(max_examples=50)
@given(tables(most_rows=90), st.sampled_from([0.0, 0.1, 0.3, 0.5, 1.0]))
def test_every_cut_is_the_slow_twins(rows, threshold):
    merges = merge_along(spanning_tree(frozen_floats(rows), EUCLIDEAN, WORKERS), threshold)
    assert is_valid_linkage(merges)
    assert is_monotonic(merges)
    for k, labels in naive.genie(cdist(rows, rows), threshold).items():
        assert same_groups(cut(merges, k), labels)


@pytest.mark.parametrize("features", [2, 12])
def test_cuts_are_those_of_genieclust(features):
    peer = pytest.importorskip("genieclust", reason="genieclust is only in the bench extra")
    rows = frozen_floats(blobs(1500, features, groups=6, deviation=6)[0])
    merges = genie_linkage(rows, EUCLIDEAN, WORKERS)
    for k in (2, 3, 6, 20):
        assert same_groups(cut(merges, k), peer.Genie(k, gini_threshold=0.3).fit_predict(rows))


def test_outliers_do_not_become_groups_and_no_tie_is_claimed():
    rows, truth = blobs(300, groups=3)
    rows[:2] = [[300, 0], [0, -400]]
    found = bateia.cluster(rows, k=3, method="genie", scale="none")
    assert same_groups(found.labels[2:], truth[2:])
    assert np.bincount(found.labels).min() >= 99
    for k in range(2, 8):
        assert not any("equal height" in note for note in found.cut(k).notes)
