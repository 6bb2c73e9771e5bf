"""Mixtures as a user meets them: the fit, its explanations, and what it must withstand."""

import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score

import bateia
from bateia.clustering.methods import METHODS
from bateia.clustering.mixture.forms import COVARIANCE_FORMS
from bateia.results.segmentation import model_of
from tests.clustering.tables import blobs

each_form = pytest.mark.parametrize("form", COVARIANCE_FORMS)


def mixture(table, **options):
    return bateia.cluster(table, method="mixture", **options)


def notes_with(words, found):
    return [note for note in found.notes if words in note]


def slanted(turn, rows=600):
    """Two long groups side by side, the second turned by an angle, and each row's group."""
    truth = np.arange(rows) % 2
    along, across = np.random.default_rng(0).normal(0, [[2.0], [0.4]], (2, rows))
    points = (along + 1j * across) * np.exp(1j * turn * truth) + (3 + 3j) * truth
    points *= np.exp(0.6j)
    return np.c_[points.real, points.imag], truth


def answers(rows=600):
    """Six questions, which each of three classes mostly answers in its own way."""
    random, truth = np.random.default_rng(0), np.arange(rows) % 3
    codes = np.where(random.random((6, rows)) < 0.8, truth, random.integers(3, size=(6, rows)))
    return pl.DataFrame(np.array(["no", "maybe", "yes"])[codes.T]), truth


@pytest.mark.parametrize("form", ["tied", "diag", "full"])
def test_auto_takes_the_form_that_made_the_rows(form):
    random = np.random.default_rng(0)
    shapes = np.eye(8) * random.uniform(0.5, 2, (3, 8, 1))
    if form != "diag":
        shapes += random.normal(0, 0.15, shapes.shape)
    if form == "tied":
        shapes[:] = shapes[0]
    groups = [random.normal(size=(300, 8)) @ shape + 5 * at for at, shape in enumerate(shapes)]
    assert mixture(np.vstack(groups), k=3, scale="standard").covariance == form


@pytest.mark.parametrize("turn", [0, 0.4])
def test_it_finds_slanted_groups_that_kmeans_cuts_across(turn):
    rows, truth = slanted(turn)
    assert adjusted_rand_score(truth, mixture(rows, k=2).labels) > 0.95
    assert adjusted_rand_score(truth, bateia.cluster(rows, k=2, method="kmeans").labels) < 0.8


@pytest.mark.slow
@pytest.mark.parametrize("k", ["auto", range(2, 7)], ids=str)
def test_it_chooses_k(k):
    rows, truth = blobs(200, features=3, groups=4)
    assert adjusted_rand_score(truth, mixture(rows, k=k).labels) == 1


@pytest.mark.slow
def test_categories_alone_get_latent_classes():
    table, truth = answers()
    found = mixture(table)
    assert (found.k, found.covariance) == (3, None)
    assert adjusted_rand_score(truth, found.labels) > 0.95
    row, why = table.row(0, named=True), found.why(0)
    assert found.predict([row | why.counterfactual]).tolist() == [why.runner_up]


@each_form
@pytest.mark.parametrize("kind", ["ratings", "zeros", "copies"])
def test_repeated_values_do_not_become_a_group(form, kind):
    random, truth = np.random.default_rng(0), np.arange(600) % 2
    rows = random.normal(2 + 2 * truth[:, None], 0.7, (600, 5))
    if kind == "ratings":
        rows = rows.round().clip(1, 5)
    elif kind == "zeros":
        rows[:, 0] = random.exponential(size=600) * (random.random(600) < 0.3)
    else:
        rows[:100:2] = rows[0]
    found = mixture(rows, k=2, covariance=form)
    assert adjusted_rand_score(truth, found.labels) > 0.9


@each_form
def test_every_distinct_row_may_be_a_group(form):
    rows = np.repeat(blobs(6, features=3)[0], 5, axis=0)
    found = mixture(rows, k=6, covariance=form)
    assert found.sizes == [5] * 6
    assert found.predict(rows).tolist() == found.labels.tolist()


@pytest.mark.parametrize(
    ("counts", "note"), [([60] * 5, "was stopped early"), ([100, 2, 100], "the k-means groups")]
)
def test_a_group_that_em_would_lose_is_kept_with_a_note(counts, note, tmp_path):
    table = {"rating": np.repeat(np.arange(len(counts)), counts)}
    found = mixture(table, k=len(counts))
    assert found.sizes == sorted(counts, reverse=True)
    assert notes_with(note, found)
    found.save(tmp_path / "model.bateia")
    assert bateia.load(tmp_path / "model.bateia").predict(table).tolist() == found.labels.tolist()


def test_past_the_row_limit_it_samples_and_says_so():
    rows, truth = slanted(0)
    found = mixture(rows, k=2, limits=bateia.Limits(mixture_rows=200))
    assert notes_with("mixture ran on a random sample of 200 of the 600 rows", found)
    assert adjusted_rand_score(truth, found.labels) > 0.95
    assert found.predict(rows).tolist() == found.labels.tolist()


def test_a_wide_table_gets_no_correlations_or_is_refused():
    rows, limits = blobs(60, features=6)[0], bateia.Limits(covariance_columns=5)
    assert mixture(rows, k=3, limits=limits).covariance == "diag"
    for form in ("tied", "full"):
        with pytest.raises(bateia.LimitError, match="covariance_columns"):
            mixture(rows, k=3, covariance=form, limits=limits)


@pytest.mark.parametrize("covariance", ["spherical", "", None, 3])
def test_a_bad_covariance_is_refused_before_the_file_is_read(covariance):
    with pytest.raises(bateia.InputError, match=r"covariance .*tied.*diag.*full"):
        mixture("no such file.csv", covariance=covariance)


@each_form
def test_the_margin_is_the_log_of_the_odds(form):
    rows = blobs(300, features=3, deviation=8)[0]
    found = mixture(rows, k=3, covariance=form, scale="none")
    fitted, shape = model_of(found).predictor, COVARIANCE_FORMS[form]
    left, right = shape.pairs(3)
    covariances = np.zeros((3, 3, 3))
    covariances[:, left, right] = covariances[:, right, left] = fitted.covariances
    scores = np.empty((len(rows), 3))
    for group, share, mean, covariance in zip(
        fitted.labels, fitted.shares, fitted.means, covariances, strict=True
    ):
        density = multivariate_normal(mean, covariance).logpdf(fitted.encoding.numbers(rows))
        scores[:, group] = np.log(share) + density
    for position in range(10):
        why, (own, runner_up, _) = found.why(position), np.argsort(-scores[position])
        assert (why.cluster, why.runner_up) == (own, runner_up)
        assert why.margin == pytest.approx(scores[position, own] - scores[position, runner_up])


def test_a_counterfactual_moves_towards_its_group(examples):
    table = bateia.read(examples / "customers.csv").select("age", "visits", "spend")
    found = mixture(table, k=4, covariance="full")
    for position in range(20):
        why, row = found.why(position), table.row(position, named=True)
        assert found.predict([row | why.counterfactual]).tolist() == [why.runner_up]
        for column, value in why.counterfactual.items():
            center = found.centers[column][why.runner_up]
            assert abs(value - center) < abs(row[column] - center)


def test_a_group_that_differs_only_in_spread_gets_a_note():
    deviations = np.repeat([1, 5], [400, 200])[:, None]
    rows = np.random.default_rng(0).normal(0, deviations, (600, 4))
    assert notes_with("Group 1 is set apart more by how widely", mixture(rows, k=2))
    assert not notes_with("set apart", mixture(rows, k=2, covariance="tied"))
    assert not notes_with("set apart", mixture(slanted(0.4)[0], k=2))


def test_refits_keep_the_form_and_know_the_columns_that_are_left(monkeypatch):
    method, seen = METHODS["mixture"], set()

    def spy(config, *others):
        seen.add((config.covariance, *(one.width for one in config.layout.variables)))
        return method.fit(config, *others)

    table = pl.DataFrame(slanted(0)[0]).insert_column(1, answers()[0].to_series().alias("answer"))
    monkeypatch.setitem(METHODS, "mixture", replace(method, fit=spy))
    found = mixture(table, k=2)
    seen.clear()
    found.importance()
    widths = (1, 3, 1), (3, 1), (1, 1), (1, 3)
    assert seen == {(found.covariance, *left) for left in widths}


def test_plain_rows_get_the_groups_that_a_file_gets(examples):
    table = bateia.read(examples / "customers.csv").drop_nulls()
    found = mixture(table, k=5)
    model, rows = model_of(found), table.drop("customer_id").to_dicts()
    assert model.plain_rows.matrix(rows[:1]) is not None
    assert [model.predict([row], {})[0].item() for row in rows] == found.labels.tolist()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "sentence"), [("en", "The covariance is diag"), ("pt", "A covariância é diag")]
)
def test_the_command_names_the_form_in_every_view(run, examples, tmp_path, language, sentence):
    words = "cluster", examples / "customers.csv", "--k", 4, "--lang", language
    words += "--method", "mixture", "--covariance", "diag"
    page, model = tmp_path / "page.html", tmp_path / "model.bateia"
    assert sentence in run(*words, "--report", page, "--save", model)[1]
    assert sentence in page.read_text("utf-8")
    assert json.loads(run(*words, "--json")[1])["covariance"] == "diag"
    assert bateia.load(model).covariance == "diag"
