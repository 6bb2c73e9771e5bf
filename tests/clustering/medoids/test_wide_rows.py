import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples

import bateia
from bateia.clustering import precomputed
from bateia.clustering.quality.silhouette import stored_silhouettes
from bateia.clustering.tiles import EUCLIDEAN


@pytest.fixture
def rows():
    """Two groups far from each other and from the origin, with copies and a near copy."""
    rows = np.random.default_rng(0).normal(size=(90, 70)) + 1e9
    rows[:30] += 1e6
    rows[[50, 60, 70]] = rows[40]
    rows[70, 0] += 1e-3
    return rows


@pytest.mark.parametrize("first", [0, 30])
def test_distances_and_silhouettes_against_their_definitions(rows, first):
    rows = rows[first:]
    matrix, exact = precomputed.wide_distances(rows, EUCLIDEAN), cdist(rows, rows)
    np.testing.assert_allclose(matrix, exact, rtol=1e-10)
    assert np.array_equal(matrix[40 - first], matrix[60 - first])
    labels = np.r_[3, np.arange(len(rows) - 1) % 3]
    expected = silhouette_samples(exact, labels, metric="precomputed")
    assert stored_silhouettes(matrix, labels) == pytest.approx(expected)


def test_stored_distances_give_the_same_medoids(rows, monkeypatch):
    stored = bateia.cluster(rows, k=4, method="kmedoids", scale="none")
    monkeypatch.setattr(precomputed, "_WIDE_COLUMNS", 70)
    measured = bateia.cluster(rows, k=4, method="kmedoids", scale="none")
    assert np.array_equal(stored.labels, measured.labels)
