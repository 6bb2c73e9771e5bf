"""On planted data, each figure says what was planted."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, silhouette_score

import bateia
from bateia.explanation.stability import best_jaccards
from tests.clustering.tables import blobs


@pytest.fixture
def planted():
    random = np.random.default_rng(0)
    signal = random.normal(np.arange(600) % 2 * 6)
    return pl.DataFrame(
        {"static": random.normal(size=600), "signal": signal, "hum": random.random(600)}
    )


def by_feature(found):
    return {row["feature"]: row for row in found.importance().to_dicts()}


def test_the_informative_feature_leads_and_noise_lies_under_the_floor(planted):
    figures = by_feature(bateia.cluster(planted, k=2))
    assert figures["signal"]["importance"] > 0.9
    assert figures["signal"]["reading"] == "drives the groups"
    for name in ("static", "hum"):
        assert figures[name]["importance"] <= figures[name]["noise"] + 0.01
        assert figures[name]["impact"] < 0
        assert figures[name]["reading"] == "adds noise"


def test_two_copies_cover_for_each_other(planted):
    figures = by_feature(bateia.cluster(planted.with_columns(copy=-3 * pl.col("signal")), k=2))
    assert figures["signal"]["group"] == figures["copy"]["group"] != figures["hum"]["group"]
    for name in ("signal", "copy"):
        assert figures[name]["importance"] < 0.05 < 0.9 < figures[name]["group_importance"]
        assert figures[name]["reading"] == "covered by others"
    assert figures["hum"]["group_importance"] == figures["hum"]["importance"]


def test_nothing_is_left_without_all_the_copies(planted):
    table = planted.select("signal", copy="signal")
    assert bateia.cluster(table, k=2).importance()["group_importance"].to_list() == [None, None]


def test_one_gaussian_has_a_high_floor_and_unstable_groups(planted):
    found = bateia.cluster(np.random.default_rng(0).normal(size=(500, 5)), k=4)
    assert found.importance()["noise"].min() > 0.4
    assert found.stability()["jaccard"].max() < 0.65
    assert bateia.cluster(planted, k=2).stability()["reading"].to_list() == ["very stable"] * 2


def test_the_figures_against_their_definitions():
    rows = blobs(240, features=3, groups=4, deviation=4)[0]
    options = {"k": 4, "method": "ward", "scale": "none"}
    found = bateia.cluster(rows, **options)
    for column, row in enumerate(found.importance().to_dicts()):
        rest = np.delete(rows, column, axis=1)
        labels = bateia.cluster(rest, **options).labels
        means = np.array([rows[found.labels == group, column].mean() for group in found.labels])
        assert [row[name] for name in ("importance", "impact", "impact_full", "explained")] == (
            pytest.approx(
                [
                    1 - adjusted_rand_score(found.labels, labels),
                    found.silhouette - silhouette_score(rest, labels),
                    found.silhouette - silhouette_score(rows, labels),
                    means.var() / rows[:, column].var(),
                ]
            )
        )


@given(st.lists(st.tuples(st.integers(-1, 3), st.integers(-1, 4)), min_size=1, max_size=30))
def test_jaccards_against_sets(pairs):
    before, after = np.array(pairs, np.int32).T
    old, new = ([set(np.flatnonzero(side == c)) for c in range(5)] for side in (before, after))
    expected = [max(len(a & b) / len(a | b) for b in new) if a else np.nan for a in old]
    assert best_jaccards(before, after, 5) == pytest.approx(expected, nan_ok=True)


def test_the_students_split_is_just_health(data, run):
    columns = "age,health,absences,G1,G2,G3"
    path = data("tables/student-por.csv")
    _, out, err = run("cluster", path, "--columns", columns, "--scale", "minmax", "--k", 2)
    assert "The split is just health" in err
    assert "health ≤ 3 " in out
    figures = by_feature(bateia.cluster(path, columns=columns, scale="minmax", k=2))
    assert figures["age"]["impact_full"] == 0
    assert figures["health"]["impact_full"] == pytest.approx(0.192, abs=1e-3)
    assert figures["G1"]["group"] == figures["G2"]["group"] == figures["G3"]["group"]
