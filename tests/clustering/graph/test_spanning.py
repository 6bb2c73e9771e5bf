import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial.distance import cdist

from bateia.clustering.graph import spanning
from bateia.clustering.tiles import EUCLIDEAN, MANHATTAN, SQUARED
from bateia.runtime.arrays import frozen_floats
from bateia.runtime.workers import Workers
from tests.clustering.graph import naive
from tests.clustering.tables import blobs, tables

NAMES = {EUCLIDEAN: "euclidean", SQUARED: "sqeuclidean", MANHATTAN: "cityblock"}


def tree_by(algorithm, rows, form, core_rows):
    with pytest.MonkeyPatch.context() as patch, Workers(2) as workers:
        patch.setattr(spanning, "_LEAST_ROWS_FOR_BOXES", 0 if algorithm == "boruvka" else np.inf)
        return spanning.spanning_tree(frozen_floats(rows), form, workers, core_rows)


@pytest.mark.parametrize("algorithm", ["prim", "boruvka"])
@settings(max_examples=40)
@given(tables(), st.sampled_from(list(NAMES)), st.sampled_from([1, 2, 5, 9]), st.booleans())
def test_the_tree_spans_and_is_as_short_as_kruskals(algorithm, rows, form, core_rows, tied):
    rows = np.round(rows / 8) if tied else rows
    links = naive.reachabilities(cdist(rows, rows, NAMES[form]), core_rows)
    ends, lengths = tree_by(algorithm, rows, form, core_rows)
    joined = DisjointSet(range(len(rows)))
    assert all(joined.merge(*pair) for pair in ends)
    assert_allclose(lengths, links[tuple(ends.T)])
    assert_allclose(lengths, [edge[0] for edge in naive.spanning_edges(links)])


@pytest.mark.parametrize("core_rows", [1, 5])
@pytest.mark.parametrize(("features", "step"), [(2, 2**-20), (3, 1), (9, 2**-20)])
def test_boruvka_agrees_with_prim_on_many_boxes(features, step, core_rows):
    rows = np.round(blobs(4001, features, groups=7, deviation=2)[0] / step)
    fast, plain = (tree_by(one, rows, EUCLIDEAN, core_rows) for one in ("boruvka", "prim"))
    assert_allclose(fast.lengths, plain.lengths)
