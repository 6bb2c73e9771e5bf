from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import bateia
from tests.clustering.tables import blobs


@pytest.fixture
def customers():
    random, rich = np.random.default_rng(0), np.arange(300) % 3 == 0
    return pl.DataFrame(
        {
            "income": random.normal(3000 + 5000 * rich, 400),
            "spending": random.normal(70 - 50 * rich, 5),
            "churn": np.where(random.random(300) < 0.1 + 0.6 * rich, "yes", "no"),
        }
    ).with_columns(pl.when(pl.col("spending") < 78).then("spending"))


def test_profiles_in_the_users_units_with_a_column_left_out(customers):
    found = bateia.cluster(customers, k=2, exclude="churn")
    profiles, group = found.profiles().filter(cluster=1), customers.filter(found.labels == 1)
    spending, everyone = group["spending"], customers["spending"]
    effect = (spending.mean() - everyone.mean()) / everyone.std(ddof=0)
    assert profiles.filter(feature="spending").select("value", "overall", "effect").row(0) == (
        pytest.approx((spending.median(), everyone.median(), effect))
    )
    share, overall = ((table["churn"] == "yes").mean() for table in (group, customers))
    (churn,) = profiles.filter(feature="churn", category="yes").to_dicts()
    assert (churn["value"], churn["overall"], churn["used"]) == (share, overall, False)
    assert churn["effect"] == pytest.approx((share - overall) / (overall * (1 - overall)) ** 0.5)
    traits = [set(name.split(", ")) for name in found.names]
    assert traits == [{"low income", "high spending"}, {"high income", "low spending"}]


def test_a_faulty_column_can_be_left_out(customers):
    found = bateia.cluster(customers.with_columns(odd=pl.col("income") / 0), k=2, exclude="odd")
    assert "odd" not in found.profiles()["feature"]


@pytest.mark.parametrize(("features", "k"), [(1, 9), (2, 12), (6, 30)])
def test_names_differ(features, k):
    assert len(set(bateia.cluster(blobs(400, features, deviation=9)[0], k=k).names)) == k


def test_dates_are_spoken_of_as_dates(write, run):
    days = [date(2024, 1, 1) + timedelta(day + 300 * (day % 2)) for day in range(40)]
    found = bateia.cluster(pl.DataFrame({"joined": days}), k=2, columns="joined")
    assert found.names == ["early joined", "late joined"]
    assert found.tree().rules["rule"][0].startswith("joined ≤ 2024-")
    assert found.predict(found.why(0).counterfactual).tolist() == [1]
    path = write("joined\n" + "\n".join(map(str, days)))
    for flags in ([], ["--json"]):
        code, out, _ = run("cluster", path, "--k", 2, "--columns", "joined", "--why", 0, *flags)
        assert (code, "2024-" in out) == (0, True)


def test_an_outcome_known_for_few_rows_is_described(examples):
    found = bateia.cluster(examples / "neighbourhoods.csv", k=4, exclude="store_sales")
    sales = found.profiles().filter(feature="store_sales")
    assert (sales["value"].max(), sales["overall"][0]) == (257_000, 113_000)


def test_effects_are_on_the_scale_of_the_fit_and_medians_in_the_users_units():
    random = np.random.default_rng(0)
    size = random.normal(np.arange(600) % 2 * 3)
    table = pl.DataFrame({"people": np.exp(1.5 * size), "area": random.normal(size)})
    found = bateia.cluster(table, k=2)
    fitted, first = found._groups.inputs.table.rows[:, 0], found.labels == 0
    share = np.corrcoef(fitted, first)[0, 1] ** 2
    assert share > 3 * np.corrcoef(table["people"], first)[0, 1] ** 2
    assert found.importance()["explained"][0] == pytest.approx(share)
    profile = found.profiles().filter(feature="people", cluster=0).row(0, named=True)
    assert profile["effect"] == pytest.approx((fitted[first].mean() - fitted.mean()) / fitted.std())
    assert profile["value"] == table["people"].filter(first).median()
