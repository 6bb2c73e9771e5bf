import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import subspace_angles
from scipy.spatial.distance import cdist
from sklearn import manifold
from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import bateia
from bateia.clustering.graph.neighbours import nearest_neighbours
from bateia.clustering.graph.spectral import NEIGHBOURS, spectral_embedding
from bateia.clustering.tiles import EUCLIDEAN
from bateia.runtime.arrays import frozen_floats
from bateia.runtime.workers import Workers
from tests.clustering.graph import naive
from tests.clustering.naive import same_groups
from tests.clustering.tables import blobs, tables

WORKERS = Workers.inline()


def embed(rows, most_k):
    points = frozen_floats(rows)
    near = nearest_neighbours(points, NEIGHBOURS, EUCLIDEAN, WORKERS)
    return spectral_embedding(points, near, most_k, EUCLIDEAN, WORKERS)


def assert_leading_eigenvectors(rows, k):
    matrix = naive.normalised(naive.affinities(cdist(rows, rows)))
    values = np.linalg.eigvalsh(matrix)[::-1][:k]
    vectors = embed(rows, k).vectors
    if vectors.size:
        assert_allclose(vectors.T @ vectors, np.eye(k), atol=1e-9)
        assert_allclose(matrix @ vectors, vectors * values, atol=1e-7)
    else:
        assert_allclose(values, 1)


@settings(max_examples=60)
@given(tables(), st.integers(1, 40))
def test_the_vectors_are_those_of_the_dense_matrix(rows, k):
    assert_leading_eigenvectors(rows, min(k, len(rows)))


def test_repeated_eigenvalues_are_all_found():
    cube = (np.arange(256)[:, None] >> np.arange(8)) & 1
    assert_leading_eigenvectors(cube.astype(float), 12)
    twin = np.round(blobs(100, groups=1)[0] * 2**20)
    assert_leading_eigenvectors(np.vstack([twin + 2**30 * copy for copy in range(4)]), 12)


def test_clumps_that_are_barely_linked_are_all_found():
    cloud = blobs(400, features=5, groups=1)[0]
    clumps = blobs(80, features=5, groups=8, deviation=0.01, seed=1)[0]
    assert_leading_eigenvectors(np.vstack([cloud, clumps]), 12)


def test_the_embedding_spans_that_of_scikit_learn():
    rows = blobs(400, features=3, deviation=12)[0]
    graph = naive.affinities(cdist(rows, rows))
    theirs = manifold.spectral_embedding(graph, n_components=5, drop_first=False, random_state=0)
    ours = embed(rows, 5).vectors / np.sqrt(graph.sum(axis=1))[:, None]
    assert subspace_angles(ours, theirs).max() < 1e-5


def test_the_groups_are_those_of_scikit_learn_on_the_same_graph():
    """Scikit-learn does not scale the embedded rows to length 1, so a few at the borders differ."""
    rows = blobs(600, features=3, groups=4, deviation=4)[0]
    graph = naive.affinities(cdist(rows, rows))
    peer = SpectralClustering(4, affinity="precomputed", random_state=0)
    ours = embed(rows, 4).labels(4, 0, WORKERS)
    assert adjusted_rand_score(ours, peer.fit_predict(graph)) > 0.97


def test_with_more_components_than_k_the_nearest_are_joined():
    island = np.arange(120) % 4
    rows = blobs(120, groups=1)[0] + np.array([0, 50, 500, 600])[island, None]
    embedding = embed(rows, 6)
    assert same_groups(embedding.labels(2, 0, WORKERS), island // 2)
    assert same_groups(embedding.labels(3, 0, WORKERS), np.maximum(island, 1))
    assert same_groups(embedding.labels(4, 0, WORKERS), island)
    assert len(set(zip(embedding.labels(6, 0, WORKERS), island, strict=True))) == 6


@pytest.mark.parametrize("copies", [1, 20])
@pytest.mark.parametrize(
    "shape",
    [
        make_moons(300, noise=0.05, random_state=0),
        make_circles(300, noise=0.05, factor=0.4, random_state=0),
    ],
)
def test_shapes_are_found_even_if_every_row_has_copies(shape, copies):
    rows, truth = (np.repeat(part, copies, axis=0) for part in shape)
    assert same_groups(bateia.cluster(rows, k=2, method="spectral", scale="none").labels, truth)
