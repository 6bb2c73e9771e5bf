"""`explain` for segments that already exist."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import silhouette_score

import bateia

TIERS = ["gold"] * 10 + ["basic"] * 28 + [None] * 2
X = np.r_[np.linspace(20, 25, 10), np.linspace(0, 5, 30)]
DATA = pl.DataFrame({"x": X, "tier": TIERS})


def test_a_column_is_described_under_its_own_names():
    found = bateia.explain(DATA, "tier")
    assert (found.names, found.sizes) == (["basic", "gold"], [28, 10])
    assert found.labels.tolist() == [1] * 10 + [0] * 28 + [-1] * 2
    assert found.profiles()["feature"].unique().to_list() == ["x"]
    assert found.silhouette == pytest.approx(silhouette_score(X[:38, None], TIERS[:38]), abs=0.02)
    assert found.tree().predict({"x": [1, 22]}).tolist() == [0, 1]
    assert found.why(0).cluster == 1


def test_what_takes_a_refit_is_said_to_be_unknown():
    found = bateia.explain(DATA, "tier")
    assert "cannot be fitted again" in found.notes[0]
    (row,) = found.importance().to_dicts()
    assert row["importance"] is None
    assert row["explained"] > 0.9
    with pytest.raises(bateia.InputError, match="without a refit"):
        found.stability()
    with pytest.raises(bateia.InputError, match=r"tree\(\).predict"):
        found.predict({"x": [1]})


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (TIERS, ["basic", "gold"]),
        (pd.Series(TIERS, dtype="category"), ["basic", "gold"]),
        (pd.Categorical(TIERS), ["basic", "gold"]),
        (pl.Series(TIERS), ["basic", "gold"]),
        (np.repeat([1, 0, -1], [10, 28, 2]), ["0", "1"]),
        (np.repeat([10, 9, np.nan], [10, 28, 2]), ["9", "10"]),
        (pd.array([10] * 10 + [9] * 28 + [None] * 2), ["9", "10"]),
    ],
)
def test_labels_of_any_kind(labels, names):
    found = bateia.explain({"x": X}, labels)
    assert (found.names, found.sizes) == (names, [28, 10])


def test_a_column_taken_from_the_table_does_not_explain_itself():
    assert bateia.explain(DATA, DATA["tier"]).importance()["feature"].to_list() == ["x"]


@pytest.mark.parametrize(
    ("given", "options", "said"),
    [
        ("teir", {}, "tier"),
        ("x", {}, "looks like an id"),
        (TIERS[1:], {}, "39 labels for 40 rows"),
        (["a"] * 40, {}, "at least two"),
        (np.ones((40, 2)), {}, "one label for each row"),
        ("tier", {"columns": "x,tier"}, "cannot also describe"),
    ],
)
def test_refusals(given, options, said):
    with pytest.raises(bateia.InputError, match=said):
        bateia.explain(DATA, given, **options)


def test_the_command(run, tmp_path):
    file, page = tmp_path / "t.csv", tmp_path / "t.html"
    DATA.with_columns(left=pl.col("x") < 2).write_csv(file)
    words = "explain", file, "--groups", "tier", "--outcome", "left"
    printed = json.loads(run(*words, "--json", "--report", page)[1])
    assert (printed["names"], printed["stability"]) == (["basic", "gold"], None)
    assert [row["value"] for row in printed["outcomes"]] == pytest.approx([12 / 28, 0])
    assert "Stability cannot be known without a refit" in page.read_text("utf-8")
    assert "42.9% in “basic”" in run(*words)[1]
    assert "2 segmentos já existentes" in " ".join(run(*words, "--lang", "pt")[1].split())
