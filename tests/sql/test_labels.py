"""In each database, the query gives the labels that `predict` gives."""

from functools import cache

import numpy as np
import polars as pl
import pytest

import bateia

METHODS = {
    "kmeans": {"method": "kmeans"},
    "unscaled": {"method": "kmeans", "scale": "none", "weights": {"spend": 0.01}},
    "central-medoid": {"method": "central-medoid", "scale": "robust"},
    **{name: {"method": "kmedoids", "metric": name} for name in ("manhattan", "cosine", "gower")},
    "bisecting": {"method": "bisecting"},
    **{form: {"method": "mixture", "covariance": form} for form in ("tied", "diag", "full")},
    "latent classes": {"method": "mixture", "columns": ["plan", "member"]},
}


def customers(seed, rows=150):
    """A synthetic table with whole numbers, a long tail, flags, categories and blanks."""
    random = np.random.default_rng(seed)
    kind = random.integers(3, size=rows)
    table = pl.DataFrame(
        {
            "visits": random.poisson(3 + 4 * kind),
            "spend": random.lognormal(3 + kind, 1.2).round(2)
            * random.choice([1] * 19 + [-1], rows),
            "member": random.random(rows) < 0.1 + 0.4 * kind,
            "plan": np.array(["basic", "plus", "top"])[(kind + (random.random(rows) < 0.2)) % 3],
        }
    )
    return table.select(one.set(pl.Series(random.random(rows) < 0.08), None) for one in table)


@cache
def fitted(name):
    return bateia.cluster(customers(0), k=3, **METHODS[name])


def new_rows():
    odd = {
        "visits": [10**9, -5, None, 0, 3, 4],
        "spend": [1e-300, 1e139, None, float("nan"), -1e139, 5e-324],
        "member": [True, False, None, None, True, False],
        "plan": ["gold", "", None, " TOP ", "NA", "Plus"],
    }
    return pl.concat([customers(1), pl.DataFrame(odd)])


@pytest.mark.parametrize("name", METHODS)
def test_every_method(database, name):
    expected = fitted(name).predict(new_rows()).tolist()
    assert len(set(expected)) > 1
    assert database.labels(fitted(name), new_rows()) == expected


def test_the_tree_gives_its_own_predictions(database):
    tree = bateia.cluster(customers(0), k=5, method="ward").tree()
    assert database.labels(tree, new_rows()) == tree.predict(new_rows()).tolist()


@pytest.mark.parametrize("name", ["cosine", "bisecting", "full"])
def test_a_number_that_predict_refuses_gets_no_group(database, name):
    rows = customers(1).head(4).with_columns(spend=pl.Series([np.inf, -np.inf, 1e308, 20.0]))
    assert database.labels(fitted(name), rows) == [None] * 3 + [*fitted(name).predict(rows[3:])]


@pytest.mark.parametrize("method", ["kmeans", "bisecting"])
def test_a_tie_goes_where_predict_sends_it(database, method):
    rows = pl.DataFrame({"x": [1, 3, 2]})
    for values in ([0, 2, 2, 2, 4, 4], [4, 4, 4, 2, 2, 0]):
        found = bateia.cluster({"x": values}, k=3, method=method, scale="none")
        assert database.labels(found, rows) == found.predict(rows).tolist()


def test_one_group(database):
    found = bateia.cluster(customers(0), k=1, method="kmeans")
    assert database.labels(found, customers(1, 3)) == [0, 0, 0]
    assert database.labels(found.tree(), customers(1, 3)) == [0, 0, 0]


@pytest.mark.parametrize("name", ["kmedoids", "bisecting"])
def test_a_model_of_format_version_1(database, name, examples):
    found = bateia.load(examples.parent / f"tests/store/saved/version-1/{name}.bateia")
    rows = pl.read_csv(examples / "customers.csv").head(100)
    assert database.labels(found, rows) == found.predict(rows).tolist()


@pytest.mark.parametrize(("name", "method"), [("telco", "kmeans"), ("cc-general", "mixture")])
def test_every_row_of_a_public_table(database, data, name, method):
    path = data(f"tables/{name}.csv")
    found = fitted_on(path, method)
    rows = pl.read_csv(path, infer_schema_length=None)
    assert database.labels(found, rows) == found.predict(path).tolist()


@cache
def fitted_on(path, method):
    return bateia.cluster(
        path, k=4, method=method, exclude="Churn" if "telco" in path.name else None
    )
