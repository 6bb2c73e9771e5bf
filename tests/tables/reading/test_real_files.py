"""Public files, read with no flags."""

import json

import polars as pl
import pytest

import bateia
from bateia.metrics import adjusted_rand_score


@pytest.fixture
def inspect(run, data):
    def look(name, *flags):
        code, out, _ = run("inspect", data(name), "--json", *flags)
        assert code == 0
        return json.loads(out)

    return look


def having(role, found):
    return [column["column"] for column in found["columns"] if column["role"] == role]


@pytest.mark.parametrize(
    ("name", "rows", "ignored"),
    [
        ("messy/BaskinRobbins.xlsx", 70, ["Flavour", "Sugar Alcohol (g)"]),
        ("tables/municipios.csv", 5507, ["cod", "municipio"]),
        ("tables/telco.csv", 7043, ["customerID"]),
        ("tables/penguins.csv", 344, []),
        ("tables/mall.csv", 200, ["CustomerID"]),
        ("tables/wholesale.csv", 440, []),
    ],
)
def test_rows_and_ignored_columns(inspect, name, rows, ignored):
    found = inspect(name)
    assert (found["rows"], having("ignored", found)) == (rows, ignored)


def test_datasus(data):
    table = bateia.read(data("messy/datasus-a.csv"), dash="zero")
    numbers = table.select(pl.selectors.numeric())
    assert numbers.shape == (27, 153)
    assert "Rondônia" in table[0, 0]
    sums = numbers[:, :-1].sum_horizontal().to_numpy()
    assert sums == pytest.approx(numbers[:, -1].to_numpy(), rel=1e-4)


def test_ibge(inspect, data):
    found = inspect("messy/ibge-estimativa.xls")
    assert found["rows"] == 5570
    assert "sheet Municípios" in found["read_as"]
    population = bateia.read(data("messy/ibge-estimativa.xls"))[:, -1]
    assert population.null_count() == 0
    assert 500 < population.min() < 1000 < 11e6 < population.max() < 13e6


def test_numbers_and_blanks(inspect, data):
    assert len(having("numeric", inspect("tables/municipios.csv"))) == 23
    assert bateia.read(data("tables/telco.csv"))["TotalCharges"].null_count() == 11
    assert bateia.read(data("tables/penguins.csv"))["body_mass_g"].null_count() == 2


def test_online_retail(inspect):
    flags = "--basket", "InvoiceNo", "--item", "StockCode", "--quantity", "Quantity"
    assert inspect("baskets/online-retail.csv.gz", *flags)["baskets"] == 20_728


@pytest.mark.parametrize(
    "name",
    [
        *("cc-general.csv", "diamonds.csv.gz", "letters.csv", "mall.csv", "municipios.csv"),
        *("penguins.csv", "student-por.csv", "telco.csv", "wholesale.csv"),
    ],
)
def test_no_id_outlier_or_gender_makes_the_groups(data, name):
    found = bateia.cluster(data(f"tables/{name}"))
    table = bateia.read(data(f"tables/{name}"))
    assert sum(found.sizes[1:]) > 0.05 * len(table)
    for column, role, _ in found.preparation.rows():
        if column.lower() in ("sex", "gender"):
            assert adjusted_rand_score(table[column].fill_null(""), found.labels) < 0.5
        if column.lower() in ("cust_id", "customerid", "cod"):
            assert role == "ignored"
