"""Each row's probability, runner-up and oddness."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.stats import multivariate_normal

import bateia
from bateia.analysis.scores.oddness import ranks_of
from bateia.models.scores.gaussians import coefficients_of, quadratic_terms
from bateia.results.segmentation import model_of, scorer_of
from bateia.runtime.workers import Workers
from bateia.tables.parts import chunks

COLUMNS = ["cluster", "name", "probability", "runner_up", "outlier_score", "odd_column"]


def people(rows=240, seed=0):
    random = np.random.default_rng(seed)
    kind = random.integers(3, size=rows)
    return pl.DataFrame(
        {
            "born": (1955 + 14 * kind + random.normal(0, 4, rows)).round(),
            "income": random.lognormal(10.4 + 0.5 * (kind == 1), 0.2).round(),
            "visits": random.normal(8 + 6 * (kind == 2), 1.5),
            "plan": np.where(random.random(rows) < 0.2 + 0.3 * kind, "gold", "basic"),
            "complained": (random.random(rows) < 0.02).astype(int),
        }
    )


@pytest.fixture(scope="module")
def found():
    return bateia.cluster(people(), method="kmeans", k=3)


@pytest.fixture(scope="module")
def saved(found, tmp_path_factory):
    found.save(path := tmp_path_factory.mktemp("scores") / "model.bateia")
    return path


@pytest.mark.parametrize(
    "options",
    [
        {"method": "kmeans", "k": 1},
        {"method": "bisecting", "k": 3},
        {"method": "ward", "k": 3},
        {"method": "hdbscan"},
        {"method": "kmedoids", "k": 3, "metric": "gower"},
        {"method": "kmedoids", "k": 3, "metric": "cosine"},
        {"method": "mixture", "k": 3, "covariance": "full"},
        {"method": "mixture", "k": 3, "covariance": "diag"},
        {"method": "mixture", "k": 2, "columns": ["plan", "complained"]},
        {"method": "kmeans", "k": 2, "columns": ["plan", "complained"]},
    ],
    ids=str,
)
def test_scores_agree_with_the_labels_with_why_and_with_a_loaded_model(options, tmp_path):
    table = people(120)
    found = bateia.cluster(table, **options)
    scores = found.scores()
    assert scores.columns == COLUMNS
    assert scores["cluster"].to_list() == found.labels.tolist()
    assert scores["name"].to_list() == [[*found.names, None][group] for group in found.labels]
    placed = scores.with_row_index().filter(pl.col("cluster") >= 0)
    assert placed["probability"].is_between(1 / found.k, 1).all()
    for at, runner_up in placed.select("index", "runner_up").rows()[:3]:
        assert runner_up == found.why(at).runner_up
    found.save(tmp_path / "model.bateia")
    assert_frame_equal(bateia.load(tmp_path / "model.bateia").scores(table), scores)


def test_a_row_in_no_group_has_no_name_and_the_nearest_group_as_runner_up():
    found = bateia.cluster({"x": [*range(30), *range(100, 120)]}, method="hdbscan")
    assert found.scores({"x": 150}).row(0) == (-1, None, 0.0, 1, 1.0, "x")


def test_a_mixture_gives_its_own_probabilities():
    found = bateia.cluster(table := people(), method="mixture", k=3, covariance="tied")
    model = model_of(found)
    rows = model.place(model.read(table, {})[0])[0]
    memberships = model.predictor.memberships(rows, Workers.inline())
    assert found.scores()["probability"].to_numpy() == pytest.approx(memberships.max(axis=1))
    weights = np.exp(model.predictor.log_weights(rows))
    assert weights / weights.sum(axis=1, keepdims=True) == pytest.approx(memberships, abs=1e-9)


def test_rows_given_80_percent_are_right_about_that_often():
    random = np.random.default_rng(7)
    truth = random.choice(3, 12_000, p=[0.45, 0.35, 0.2])
    centers = np.array([[0, 0, 0], [2.6, 0, 0], [1.3, 2.4, 0]])
    rows = centers[truth] + random.normal(size=(len(truth), 3))
    found = bateia.cluster(rows[:3000], method="kmeans", k=3, scale="none")
    meant = np.array([np.bincount(truth[:3000][found.labels == g]).argmax() for g in range(3)])
    scores = found.scores(rows[3000:])
    is_right, given = meant[scores["cluster"]] == truth[3000:], scores["probability"].to_numpy()
    assert is_right[abs(given - 0.8) < 0.05].mean() == pytest.approx(0.8, abs=0.05)
    assert is_right.mean() == pytest.approx(given.mean(), abs=0.02)


def test_rings_that_stand_apart_leave_no_doubt():
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    ring = np.c_[np.cos(angles), np.sin(angles)]
    found = bateia.cluster(np.r_[ring, 2 * ring], method="single", k=2)
    assert found.scores()["probability"].min() > 0.95


def test_quadratic_terms_give_the_normal_density():
    points, covariance = np.array([[0.0, 1], [3, -2]]), np.array([[2.0, 0.7], [0.7, 1]])
    coefficients = coefficients_of(np.array([0.3]), np.array([[1.0, 2]]), covariance[None])
    expected = multivariate_normal([1, 2], covariance).logpdf(points) + np.log(0.3 * 2 * np.pi)
    assert (quadratic_terms(points) @ coefficients)[:, 0] == pytest.approx(expected)


@pytest.mark.parametrize("scale", ["auto", "standard"])
def test_wild_values_are_the_oddest_though_the_fit_clips_them(scale):
    table = people()
    table[5, "income"], table[9, "born"] = 666_666, 1893
    found = bateia.cluster(table, method="kmeans", k=3, scale=scale)
    oddest = found.scores().with_row_index().top_k(2, by="outlier_score").sort("index")
    assert oddest.select("index", "odd_column").rows() == [(5, "income"), (9, "born")]
    counts = found.to_dict()["score_counts"]
    assert counts["odd_columns"] == [{"column": name, "rows": 1} for name in ("born", "income")]


@pytest.mark.parametrize(
    ("column", "value"), [("plan", "platinum"), ("complained", 7), ("visits", -1e90)]
)
def test_a_value_never_met_is_odder_than_every_fitted_row(found, column, value):
    scores = found.scores(people().row(0, named=True) | {column: value})
    assert scores.select("outlier_score", "odd_column").row(0) == (1.0, column)
    assert 0 < scores["probability"][0] <= 1


@pytest.mark.parametrize("digits", [0, 9])
def test_ranks_are_the_share_of_rows_that_are_less_odd(digits):
    surprises = np.random.default_rng(0).exponential(3, 2000).round(digits)
    exact = (surprises < surprises[:, None]).mean(axis=1)
    assert ranks_of(surprises).shares_below(surprises) == pytest.approx(exact, abs=0.005)


def test_a_row_with_nothing_usable_gets_its_groups_share():
    table = people(60).drop("plan", "complained")
    table = pl.concat([table[:2], table.clear(1), table[2:]])
    found = bateia.cluster(table, method="kmeans", k=2)
    scores = found.scores()
    group = scores["cluster"][2]
    assert scores["probability"][2] == pytest.approx(found.sizes[group] / 61)
    assert scores.select("outlier_score", "odd_column").row(2) == (None, None)
    assert "1 row has nothing usable" in found.notes[-1]
    assert_frame_equal(found.scores(table), scores)


def test_a_loaded_model_needs_rows_and_checks_what_it_holds(saved):
    loaded = bateia.load(saved)
    with pytest.raises(bateia.InputError, match="keeps no rows"):
        loaded.scores()
    basis, preparation = scorer_of(loaded).basis, model_of(loaded).preparation
    assert not basis.is_valid(preparation, 4)
    assert not replace(basis, usual=basis.usual[::-1]).is_valid(preparation, 3)


def test_a_version_1_model_gives_what_it_can(examples):
    folder = Path(__file__).parents[1] / "store/saved"
    old = bateia.load(next(folder.rglob("*kmeans*.bateia")))
    table = pl.read_csv(examples / "customers.csv")[:5]
    table[1, "age"] = 900
    scores = old.scores(table)
    assert scores["odd_column"].to_list() == [None, "age", None, None, None]
    assert scores["outlier_score"].is_null().all()
    assert scores["probability"].min() > 0.9
    assert "before Bateia had scores" in old.notes[-1]


def test_predict_scores_in_batches(run, found, saved, tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 4000)
    table = people(seed=1).with_columns(name=pl.lit("Ana"))
    table[200, "income"] = 666_666
    table.write_csv(path := tmp_path / "new.csv")
    code, printed, _ = run(
        "predict", saved, path, "--scores", "--json", "--out", tmp_path / "o.csv"
    )
    expected, facts = found.scores(table), json.loads(printed)
    assert code == 0
    assert_frame_equal(pl.DataFrame(facts["scores"]), expected)
    assert facts["score_counts"]["between_groups"] == (expected["probability"] < 0.7).sum()
    assert facts["score_counts"]["odd_columns"] == [{"column": "income", "rows": 1}]
    written = pl.read_csv(tmp_path / "o.csv").drop(table.columns)
    assert_frame_equal(written, expected.rename({"name": "name_2"}))
    assert "1 row is very odd" in run("predict", saved, path, "--scores")[1]


def test_cluster_writes_scores_and_reports_their_counts(run, found, tmp_path):
    people().write_csv(path := tmp_path / "people.csv")
    out, page = tmp_path / "out.parquet", tmp_path / "page.html"
    flags = "--method", "kmeans", "--k", 3, "--scores", "--out", out, "--report", page
    code, printed, notes = run("cluster", path, *flags)
    assert code == 0
    assert_frame_equal(pl.read_parquet(out).select(COLUMNS), found.scores())
    assert "normal distributions" in notes
    assert "No row is very odd." in printed
    assert "No row is very odd." in page.read_text(encoding="utf-8")


def test_the_server_gives_names_and_on_request_scores(found):
    from fastapi.testclient import TestClient

    from bateia.server import application

    rows, expected = people(3).to_dicts(), found.scores(people(3))
    with TestClient(application(found, bateia.Limits(), None)) as client:
        plain = client.post("/predict", json={"rows": rows}).json()
        scored = client.post("/predict", json={"rows": rows, "scores": True}).json()
        refused = client.post("/predict", json={"rows": rows, "scores": "yes"})
    assert plain == {"labels": expected["cluster"].to_list(), "names": expected["name"].to_list()}
    assert scored["scores"] == expected.to_dicts()
    assert refused.status_code == 422
    assert "true or false" in refused.json()["detail"]
