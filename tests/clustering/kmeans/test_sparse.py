import numpy as np
import pytest

from bateia.clustering.base import FitConfig
from bateia.clustering.kmeans import sparse
from bateia.clustering.kmeans.fitting import best_of_restarts
from bateia.runtime.arrays import frozen_floats
from bateia.runtime.workers import Workers


@pytest.fixture
def rows():
    random = np.random.default_rng(0)
    rows = random.uniform(0.5, 1, (200, 120)) * (random.random((200, 120)) < 0.04)
    rows[7] = 0
    return rows


@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_sparse_rows_get_the_groups_of_dense_ones(rows, init, monkeypatch):
    arguments = frozen_floats(rows), 6, FitConfig(init=init, restarts=3), Workers.inline()
    assert sparse.sparse_blocks(rows)
    quick = best_of_restarts(*arguments)
    monkeypatch.setattr(sparse, "_LEAST_COLUMNS", 121)
    plain = best_of_restarts(*arguments)
    assert np.array_equal(quick.labels, plain.labels)
    assert quick.inertias == pytest.approx(plain.inertias)


@pytest.mark.parametrize("far", [slice(None), slice(100)])
def test_rows_far_from_the_origin_stay_dense(rows, far):
    rows[far, 0] += 1e9
    assert sparse.sparse_blocks(rows) is None
