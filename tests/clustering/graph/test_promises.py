"""What every graph method promises, on tables with ties and copies too."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from bateia.clustering.base import FitConfig
from bateia.clustering.methods import METHODS
from bateia.clustering.metric import METRICS, Metric
from bateia.clustering.rows import distinct_rows
from bateia.runtime.arrays import frozen_floats
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from tests.clustering.tables import blobs, tables

WORKERS = Workers.inline()


@pytest.mark.parametrize("method", ["spectral", "genie"])
@settings(max_examples=80)
@given(
    tables(),
    st.sampled_from([2**-20, 2, 16]),
    st.integers(1, 14),
    st.sampled_from(METRICS),
    st.sampled_from([20, 1000]),
)
def test_there_are_k_groups_and_the_predictor_repeats_them(method, rows, step, k, name, limit):
    rows, metric = frozen_floats(np.round(rows / step)), Metric(name)
    k = distinct_rows(metric.embed(rows), k)
    config = FitConfig(metric=metric, limits=Limits(**{METHODS[method].row_limit: limit}))
    partition = METHODS[method].fit(config, rows, k, WORKERS)
    assert set(partition.labels) == set(range(k))
    assert_array_equal(partition.predictor.assign(rows, WORKERS), partition.labels)


@pytest.mark.parametrize("method", ["spectral", "genie", "hdbscan"])
def test_threads_do_not_change_the_groups(method):
    rows = frozen_floats(np.round(blobs(5000, features=8, groups=9, deviation=5)[0] / 4))
    alone = METHODS[method].fit(FitConfig(), rows, 25, WORKERS)
    with Workers(3) as workers:
        assert_array_equal(METHODS[method].fit(FitConfig(), rows, 25, workers).labels, alone.labels)
