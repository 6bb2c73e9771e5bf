import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from bateia.clustering.boxes import boxes_of
from bateia.clustering.graph.neighbours import nearest_neighbours
from bateia.clustering.tiles import EUCLIDEAN, MANHATTAN, SQUARED
from bateia.runtime.lanes import LANES
from bateia.runtime.workers import Workers
from tests.clustering.graph import naive
from tests.clustering.tables import blobs, tables

NAMES = {EUCLIDEAN: "euclidean", SQUARED: "sqeuclidean", MANHATTAN: "cityblock"}


@given(tables(least_rows=1, most_rows=500), st.sampled_from([2**-20, 8]))
def test_boxes_cut_the_only_column_that_varies_into_sorted_runs(rows, step):
    values = np.round(rows[:, 0] / step)
    order = boxes_of(np.column_stack([np.ones(len(rows)), values])).order
    assert sorted(order) == list(range(len(rows)))
    runs = np.split(values[order], range(LANES, len(rows), LANES))
    assert_array_equal(np.concatenate([np.sort(run) for run in runs]), np.sort(values))


@settings(max_examples=60)
@given(tables(least_rows=1), st.sampled_from(list(NAMES)), st.integers(1, 40), st.booleans())
def test_neighbours_are_the_nearest_and_ties_go_by_position(rows, form, count, tied):
    rows = np.round(rows / 8) if tied else rows
    distances = cdist(rows, rows, NAMES[form])
    found = nearest_neighbours(rows, count, form, Workers.inline())
    assert_array_equal(found.positions, naive.neighbours(distances, count))
    assert_allclose(found.distances, np.take_along_axis(distances, found.positions, axis=1))


@pytest.mark.parametrize("features", [2, 30])
def test_many_boxes_on_several_threads_agree_with_scikit_learn(features):
    rows = blobs(3100, features, deviation=5)[0]
    with Workers(3) as workers:
        found = nearest_neighbours(rows, 15, EUCLIDEAN, workers)
    distances, positions = NearestNeighbors(n_neighbors=15).fit(rows).kneighbors()
    assert_array_equal(found.positions, positions)
    assert_allclose(found.distances, distances)
