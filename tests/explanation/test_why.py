import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bateia
from bateia.clustering.methods import METHODS
from tests.clustering.tables import blobs

TAKING_K = [name for name, method in METHODS.items() if method.takes_k]


def mixed_table(seed):
    random = np.random.default_rng(seed)
    return pl.DataFrame(
        {
            "visits": random.poisson(4, 80),
            "spend": random.lognormal(3, 1.5, 80),
            "score": np.where(random.random(80) < 0.1, np.nan, random.normal(size=80)),
            "member": random.integers(2, size=80),
            "city": random.choice(["Natal", "Recife", "Belém"], 80),
        }
    ).fill_nan(None)


@pytest.mark.slow
@settings(max_examples=30)
@given(seed=st.integers(0, 999), method=st.sampled_from(TAKING_K), k=st.integers(2, 6))
def test_every_counterfactual_moves_its_row_and_is_a_possible_value(seed, method, k):
    table = mixed_table(seed)
    found = bateia.cluster(table, k=k, method=method, restarts=1)
    for position in range(4):
        why, row = found.why(position), table.row(position, named=True)
        assert why == found.why(row)
        assert found.labels[position] == why.cluster != why.runner_up
        if why.counterfactual is not None:
            assert found.predict([row | why.counterfactual]).tolist() == [why.runner_up]
        for column, value in (why.counterfactual or {}).items():
            assert table[column].min() <= value <= table[column].max()
            assert value != row[column]
            if column != "spend" and column != "score":
                assert value in table[column] or isinstance(value, int)


@pytest.mark.parametrize("name", ["wholesale.csv", "cc-general.csv", "municipios.csv"])
def test_nearly_every_row_gets_a_counterfactual(data, name):
    found = bateia.cluster(data(f"tables/{name}"), k=6, method="kmeans")
    changes = [found.why(row).counterfactual for row in range(0, 400, 10)]
    assert changes.count(None) <= 2
    assert np.median([len(change) for change in changes if change]) <= 3


@pytest.mark.parametrize(
    ("method", "metric", "power"), [("kmeans", "euclidean", 2), ("kmedoids", "manhattan", 1)]
)
def test_contributions_add_up_to_the_margin(method, metric, power):
    rows = blobs(200, features=3, deviation=6)[0]
    found = bateia.cluster(rows, k=4, method=method, metric=metric, scale="none")
    centers = found.centers.to_numpy() if found.medoids is None else rows[found.medoids]
    for position in range(10):
        why, terms = found.why(position), np.abs(rows[position] - centers) ** power
        own, runner_up = np.argsort(terms.sum(axis=1))[:2]
        assert (why.cluster, why.runner_up) == (own, runner_up)
        shares = [why.contributions[f"x{column}"] for column in range(3)]
        assert shares == pytest.approx(terms[runner_up] - terms[own])
        assert why.margin == pytest.approx(sum(shares))


def test_the_change_is_small():
    found = bateia.cluster(pl.DataFrame({"age": [20, 21, 22, 60, 61, 62] * 3}), k=2)
    assert found.why({"age": 39}).counterfactual["age"] in (41, 42)


@pytest.mark.parametrize("row", [80, -81, 1.5, "3", {"visits": 1}])
def test_no_such_row(row):
    with pytest.raises(bateia.InputError):
        bateia.cluster(mixed_table(0), k=2).why(row)


def test_one_group_has_no_runner_up():
    why = bateia.cluster(mixed_table(0), k=1).why(0)
    assert (why.runner_up, why.counterfactual) == (None, None)


def test_the_command(run, examples):
    words = "cluster", examples / "customers.csv", "--k", 3, "--why", 7
    assert "Why row 7 is in group" in run(*words)[1]
    facts = json.loads(run(*words, "--json")[1])
    assert facts["why"]["counterfactual"]
    assert len(facts["names"]) == len(facts["stability"]) == 3


@pytest.mark.parametrize("method", ["kmeans", "ward"])
def test_a_counterfactual_moves_towards_its_group_and_not_past_it(method):
    random = np.random.default_rng(0)
    rows = np.exp(random.normal(size=(400, 1)) + random.normal(0, 0.7, (400, 3)))
    found = bateia.cluster(rows, k=5, method=method, scale="standard")
    centers, changes = found.centers, 0
    for position in np.argsort(-rows[:, 0])[::8]:
        why = found.why(position)
        for column, value in (why.counterfactual or {}).items():
            old, center = rows[position, int(column[1])], centers[column][why.runner_up]
            assert min(old, center - 0.06) < value < max(old, center + 0.06)  # but for rounding
            changes += 1
    assert changes >= 45
