"""`bateia.explain` with scikit-learn's models."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import DBSCAN, HDBSCAN, AgglomerativeClustering, KMeans
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, StandardScaler

import bateia


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    signal = random.normal(np.arange(240) % 3 * 15)
    return pd.DataFrame({"static": random.normal(size=240), "signal": signal})


@pytest.mark.parametrize(
    "model",
    [
        KMeans(3, n_init=3),
        GaussianMixture(3),
        AgglomerativeClustering(3),
        HDBSCAN(min_cluster_size=30, copy=True),
        make_pipeline(PCA(2), KMeans(3, n_init=3)),
    ],
    ids=lambda model: type(model).__name__,
)
def test_any_clusterer_is_explained_and_left_untouched(table, model):
    before = repr(model)
    found = bateia.explain(table, model)
    assert found.sizes == [80, 80, 80]
    assert found.silhouette == pytest.approx(silhouette_score(table, found.labels))
    assert found.importance()["importance"].tolist() == pytest.approx([0, 1], abs=0.05)
    assert found.tree().agreement == 1
    assert found.stability()["jaccard"].min() > 0.95
    assert json.dumps(found.to_dict(), allow_nan=False)
    why = found.why(0)
    assert next(iter(why.contributions)) == "signal"
    if hasattr(model, "predict"):
        assert found.predict(table[:1].assign(**why.counterfactual)).tolist() == [why.runner_up]
    else:
        assert why.counterfactual is None
        with pytest.raises(bateia.InputError, match="no predict method"):
            found.predict(table)
    assert repr(model) == before
    assert not hasattr(model, "n_features_in_")


def test_noise_is_not_a_group(table):
    table.loc[:4, "static"] = [30, -30, 60, -60, 90]
    found = bateia.explain(table, DBSCAN(eps=4))
    assert (found.k, sum(found.sizes), found.labels[:5].tolist()) == (3, 235, [-1] * 5)
    assert found.silhouette == pytest.approx(silhouette_score(table[5:], found.labels[5:]))
    assert set(found.profiles()["cluster"]) == set(found.tree().rules["cluster"]) == {0, 1, 2}
    assert found.tree().agreement == 1
    assert any("5 rows noise" in note for note in found.notes)
    with pytest.raises(bateia.InputError, match="noise"):
        found.why(0)


def test_a_pipeline_is_measured_where_it_clusters(data):
    model = make_pipeline(MinMaxScaler(), KMeans(2, n_init=10))
    found = bateia.explain(
        data("tables/student-por.csv"), model, columns="age,health,absences,G1,G2,G3"
    )
    assert found.silhouette == pytest.approx(0.3642465)
    health = found.importance().filter(feature="health")
    assert health.select("impact", "importance").row(0) == pytest.approx(
        (0.0604674, 0.9995376), abs=1e-3
    )


def test_a_pipeline_that_names_its_columns(table):
    table["city"] = ["Natal", "Recife"] * 120
    columns = make_column_transformer(
        ("passthrough", ["signal"]), (StandardScaler(), ["static"]), (OneHotEncoder(), ["city"])
    )
    found = bateia.explain(table, make_pipeline(columns, KMeans(3, n_init=3)))
    assert found.importance()["importance"].tolist() == pytest.approx([0, 1, 0], abs=0.05)
    assert found.predict(table).tolist() == found.labels.tolist()
    assert any("held constant" in note for note in found.notes)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("kmeans", "There is no column"),
        (KMeans, "Expected a scikit-learn"),
        (PCA(), "Expected a scikit-learn"),
        (LinearRegression(), "could not be fitted"),
        (DBSCAN(eps=1e-6), "every row noise"),
    ],
)
def test_what_cannot_be_explained_says_why(table, model, cause):
    with pytest.raises(bateia.InputError, match=cause):
        bateia.explain(table, model)


def test_a_step_that_counts_on_its_columns_gets_them_held_constant(table):
    model = make_pipeline(FunctionTransformer(lambda rows: rows[:, [0, 1]]), KMeans(3, n_init=3))
    found = bateia.explain(table, model)
    assert found.importance()["importance"][1] > 0.9
    assert any("held constant" in note for note in found.notes)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(KMeans(3), "passthrough"),
        make_pipeline(FunctionTransformer(lambda rows: rows[["signal"]]), KMeans(3)),
        LocalOutlierFactor(),
    ],
)
def test_a_model_that_finds_no_groups_is_refused_in_words(table, model):
    with pytest.raises(bateia.InputError):
        bateia.explain(table, model)


@pytest.mark.filterwarnings("error")
def test_resampling_raises_no_warning_about_its_own_repeated_rows(table):
    assert len(bateia.explain(table[:12], KMeans(11)).stability()) == 11


@pytest.fixture
def cloud():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=list("abc"))


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", [lambda table: table, np.asarray], ids=["frame", "array"])
@pytest.mark.parametrize(
    "model",
    [
        KMeans(5, n_init=1, random_state=None),
        GaussianMixture(4),
        AgglomerativeClustering(4),
        make_pipeline(StandardScaler(), KMeans(5, n_init=1)),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_fitted_model_keeps_its_groups_and_numbers(cloud, model, form):
    given = form(cloud.assign(constant=1.0))
    labels = model.fit_predict(given).tolist()
    found = bateia.explain(given, model)
    model.fit(given[:50])
    assert found.labels.tolist() == labels
    assert found.to_dict()["sizes"] == np.bincount(labels).tolist()
    if hasattr(model, "predict"):
        assert found.predict(given).tolist() == labels


def test_a_model_fitted_on_other_rows_places_these(cloud):
    model = KMeans(4, random_state=0).fit(cloud[:100])
    labels = model.predict(cloud)
    assert bateia.explain(cloud[100:].assign(d=cloud.a), model).labels.tolist() == [*labels[100:]]
    found = bateia.explain(cloud[labels != 1], model)
    assert found.labels.tolist() == [max(label - 1, 0) for label in labels[labels != 1]]
    assert any("groups 0, 2, 3," in note for note in found.notes)


@pytest.mark.parametrize("rows", [np.s_[:100], np.s_[::-1]], ids=["fewer", "reordered"])
def test_stored_labels_of_other_rows_are_refused(cloud, rows):
    with pytest.raises(bateia.InputError, match="fitted on other rows"):
        bateia.explain(cloud[rows], AgglomerativeClustering(3).fit(cloud))


def test_a_model_fitted_on_scaled_rows_keeps_its_groups(cloud):
    model = KMeans(4, random_state=0).fit(cloud.to_numpy())
    found = bateia.explain(cloud * [1, 50, 900] + 70, model)
    assert found.labels.tolist() == model.labels_.tolist()
    assert any("scaled or recoded" in note for note in found.notes)


def test_a_fitted_pipeline_gets_the_columns_that_it_names(cloud):
    table = cloud.assign(id=range(200), city=["Natal", "Recife"] * 100)
    columns = make_column_transformer((StandardScaler(), ["a", "b"]), (OneHotEncoder(), ["city"]))
    model = make_pipeline(columns, KMeans(4, n_init=1)).fit(table)
    found = bateia.explain(table, model)
    assert found.labels.tolist() == found.predict(table).tolist() == model[-1].labels_.tolist()
