import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import bateia
from bateia import InputError
from tests.clustering import naive
from tests.clustering.tables import blobs

SIX = np.array([[0.0], [1], [2], [10], [11], [12]])


@pytest.mark.parametrize("rows", [SIX + 1.7e9, SIX.astype(np.float32)])
def test_offsets_and_single_precision_lose_nothing(rows):
    found = bateia.cluster(rows, k=2, scale="none")
    assert found.labels.tolist() == found.predict(rows).tolist() == [0, 0, 0, 1, 1, 1]
    assert found.inertia == pytest.approx(4)
    assert found.silhouette == pytest.approx(0.8656566, abs=1e-7)


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ({"huge": SIX[:, 0] * 1e160}, {"k": 2}, "huge"),
        ({"a": [1.5, 1.5, 2.5, 2.5]}, {"k": 3}, "k is 3.*only 2 distinct"),
        ({"a": [1.5]}, {}, "one row"),
        ({"a": []}, {}, "no rows"),
        ({"a": [1.5, 1.5, 1.5]}, {}, r"No usable column.*a \(constant"),
        ({"a": [1.5, np.inf, 2]}, {}, "a has an infinite value on row 2"),
        ({"a": SIX[:, 0]}, {"k": 2.5}, "k must be a whole number"),
        ({"a": SIX[:, 0]}, {"k": range(1, 4)}, "range for k"),
        ({"a": SIX[:, 0]}, {"scale": "zscore"}, "scale must be one of"),
        ({"a": SIX[:, 0]}, {"init": "first"}, "init must be k-means"),
        ({"a": SIX[:, 0]}, {"method": "kmeans", "metric": "cosine"}, "metric"),
        ({"a": SIX[:, 0]}, {"threads": 0}, "threads"),
    ],
)
def test_bad_input_names_its_cause(table, options, cause):
    with pytest.raises(InputError, match=cause):
        bateia.cluster(pl.DataFrame(table), **options)


def test_groups_are_numbered_by_size_with_centres_in_the_users_units():
    table = pd.DataFrame({"age": [70, 20, 72, 21, 22], "pay": [9e3, 1e3, 9.2e3, 1.1e3, 1.2e3]})
    before = table.copy()
    found = bateia.cluster(table, k=2)
    assert found.labels.tolist() == [1, 0, 1, 0, 0]
    assert found.centers.to_dict("list") == {"age": [21, 71], "pay": [1100, 9100]}
    assert isinstance(found.importance(), pd.DataFrame)
    assert table.equals(before)


@pytest.mark.parametrize("k", ["auto", range(3, 8)])
def test_k_is_chosen_by_silhouette(k):
    rows, truth = blobs(300, 4, 5)
    found = bateia.cluster(rows, k=k, method="kmeans")
    assert naive.same_groups(found.labels, truth)
    assert found.candidates.sort("silhouette")["k"][-1] == 5


def test_automatic_k_stays_below_the_distinct_rows():
    assert bateia.cluster(np.tile([[0.0], [1], [10], [11]], (25, 1))).k < 4


@pytest.mark.parametrize("scale", ["auto", "standard"])
def test_one_outlier_is_not_the_whole_story(scale):
    rows, truth = blobs(300, 3, 3)
    rows[0, 0] = 1e7
    found = bateia.cluster(rows, scale=scale)
    assert bateia.metrics.adjusted_rand_score(found.labels, truth) > 0.5


def test_a_weight_decides_which_column_splits():
    rows = np.array([[x, y] for x in (0, 0.1, 1, 1.1) for y in (0, 0.1, 1, 1.1)])
    for column in (0, 1):
        found = bateia.cluster(rows, k=2, weights={f"x{column}": 3})
        assert naive.same_groups(found.labels, rows[:, column] > 0.5)


def test_one_feature_leaves_nothing_to_refit():
    found = bateia.cluster(SIX, k=2)
    assert found.importance().select("impact", "importance").rows() == [(None, None)]
    assert any("nothing left to refit" in note for note in found.notes)
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["sizes"] == [3, 3]


def test_a_constant_that_was_asked_for_has_no_importance():
    table = pl.DataFrame({"a": SIX[:, 0], "b": SIX[:, 0] ** 2, "flat": [0.3, 0.1 + 0.2] * 3})
    found = bateia.cluster(table, k=2, columns=["a", "b", "flat"])
    assert found.importance().row(2)[:3] == ("flat", 0, 0)
    assert any("flat: constant" in note for note in found.notes)


def test_a_refit_with_fewer_distinct_rows_than_groups():
    rows = np.array([[0.0, 0], [0, 1], [5, 0], [9, 1]] * 3)
    assert bateia.cluster(rows, k=4).importance()["importance"].min() > 0


@pytest.mark.slow
def test_a_sampled_silhouette_keeps_a_small_group_and_covers_the_exact_value():
    rows, _ = blobs(40_000, 2, 2, deviation=6)
    rows[:5] += 3000
    found = bateia.cluster(rows, k=3, method="kmeans", scale="none")
    assert found.sizes[2] == 5
    assert set(range(5)) <= set(found._groups.sample.rows)
    low, high = found.silhouette_interval
    assert low < bateia.metrics.silhouette_score(rows, found.labels) < high < low + 0.02
    assert any("sample of" in note for note in found.notes)
    table = found.importance()
    assert (
        (table["impact_low"] < table["impact"]) & (table["impact"] < table["impact_high"])
    ).all()
