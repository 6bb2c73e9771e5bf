"""`outcome=` and `value=`: the figures, the sentences and the refusals."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import bateia
from bateia.text import in_language

IS_SMALL = np.arange(200) >= 190
REVENUE = np.where(IS_SMALL, 171.0, 11.0) + np.tile([-1, 1], 100)


def table(**more):
    """Two plain groups, of 190 rows and of 10."""
    x = 50 * IS_SMALL + np.random.default_rng(0).normal(size=200)
    return pl.DataFrame({"x": x, **more}, strict=False, nan_to_null=True)


def fit(data, **options):
    return bateia.cluster(data, **{"k": 2, "method": "kmeans", "columns": "x"} | options)


def churn(yes="Yes", no="No"):
    return [yes] * 19 + [no] * 171 + [yes] * 9 + [no]


def test_a_rate_has_wilsons_interval_and_leads_the_headline():
    found = fit(table(churn=churn()), outcome="churn", columns=None)
    for row, (hits, rows) in zip(found.outcomes().to_dicts(), [(19, 190), (9, 10)], strict=True):
        interval = stats.binomtest(hits, rows).proportion_ci(method="wilson")
        assert (row["value"], row["low"], row["high"]) == pytest.approx((hits / rows, *interval))
        assert (row["category"], row["overall"], row["rows"]) == ("Yes", 0.14, rows)
    assert repr(found).startswith("The rate of churn = Yes runs from 90.0% in group 1 (95% inter")
    assert "chance" not in repr(found)
    assert found.centers.columns == ["x"]
    assert found.predict({"x": [0, 50]}).tolist() == [0, 1]
    with in_language("pt"):
        assert repr(found).startswith("A taxa de churn = Yes vai de 90,0%")


@pytest.mark.parametrize(
    ("rare", "common", "counted"),
    [
        (0, 1, "1"),
        (0.0, 1.0, "1"),
        (False, True, "true"),
        ("Não", "Sim", "Sim"),
        ("N", "S", "S"),
        ("L", "S", "L"),
        ("left", "stayed", "left"),
    ],
)
def test_of_two_values_yes_is_counted_or_else_the_rarer(rare, common, counted):
    found = fit(table(y=churn(rare, common)), outcome="y")
    assert found.outcomes()["category"].to_list() == [counted] * 2


def test_many_values_have_a_row_each_and_pandas_comes_back():
    data = pd.DataFrame(table(plan=list("abcde") * 40, y=churn()).to_dict(as_series=False))
    found = fit(data, outcome=["plan", "y"])
    rates = found.outcomes().groupby("column")["value"].agg(["size", "sum"])
    assert rates.loc["plan"].tolist() == pytest.approx([10, 2])
    assert "That difference may be chance." in repr(found)


def test_a_mean_has_students_interval_and_leaves_blanks_out():
    spend = np.random.default_rng(1).normal(size=200)
    spend[:5] = np.nan
    found = fit(table(spend=spend), outcome="spend")
    row = found.outcomes().row(0, named=True)
    interval = stats.ttest_1samp(spend[5:190], 0).confidence_interval()
    assert (row["low"], row["high"], row["rows"]) == pytest.approx((*interval, 185))
    assert any("blank in 5 of the 200 rows" in note for note in found.notes)


def test_rows_with_nothing_usable_still_bring_their_value():
    data = table(revenue=REVENUE)
    data[3, "x"] = None
    found = fit(data, value="revenue")
    assert found.outcomes()["total"].to_list() == [2090, 1710]
    assert repr(found).startswith("5% of the rows bring 45% of revenue (group 1).")
    assert found.candidates["separation"][0] > 0.99


def test_weights_weigh_the_rate_and_widen_its_interval():
    # Weights of 3 on half of the rows and 0 on the rest are as good as that half alone.
    weights = np.tile([3.0, 0.0], 100)
    data = table(y=churn(), revenue=REVENUE, w=weights)
    weighted = fit(data, outcome="y", value="revenue", row_weights="w").outcomes()
    half = fit(data[::2], outcome="y", value="revenue").outcomes()
    figures = ["value", "low", "high", "overall", "share"]
    np.testing.assert_allclose(weighted[figures], half[figures])
    np.testing.assert_allclose(weighted["total"], 3 * half["total"])


@pytest.mark.parametrize(
    ("profit", "said"),
    [
        (REVENUE - 20, "total of 1,510"),
        (-REVENUE, "total of -2,090"),
        (0 * REVENUE, "adds up to zero"),
    ],
)
def test_totals_that_are_negative_or_zero_have_no_shares(profit, said):
    found = fit(table(profit=profit), value="profit")
    assert found.outcomes()["share"].to_list() == [None, None]
    assert said in repr(found)


def test_small_rates_keep_their_digits():
    x = np.repeat([0, 9], [3000, 2000])
    found = fit({"x": x, "y": np.isin(np.arange(5000), [0, 4998, 4999])}, outcome="y")
    assert "from 0.100% in group 1" in repr(found)
    assert "to 0.033% in group 0" in repr(found)


def test_separation_is_shown_and_chooses_nothing():
    data = table(y=churn(1, 0))
    found, plain = fit(data, k=range(2, 5), outcome="y"), fit(data, k=range(2, 5))
    assert found.candidates.drop("separation").equals(plain.candidates)
    assert found.labels.tolist() == plain.labels.tolist()
    expected = np.corrcoef(data["y"], IS_SMALL)[0, 1] ** 2
    assert found.candidates["separation"][0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"outcome": "chrun"}, "churn"),
        ({"value": "churn"}, "does not hold numbers"),
        ({"value": ["x", "same"]}, "takes one column"),
        ({"outcome": "x"}, "cannot also be in columns"),
        ({"outcome": "same"}, "only one value"),
        ({"outcome": "name"}, "looks like an id"),
        ({"outcome": "customer_id"}, "looks like an id"),
        ({"outcome": "same", "row_weights": "same"}, "both an outcome and"),
    ],
)
def test_refusals(options, said):
    names = [f"c{at}" for at in range(200)]
    data = table(churn=churn(), same=[1] * 200, name=names, customer_id=range(200))
    with pytest.raises(bateia.InputError, match=said):
        fit(data, **options)


def test_with_no_outcome_there_is_no_table():
    with pytest.raises(bateia.InputError, match="No outcome or value"):
        fit(table()).outcomes()


def test_the_command_the_page_and_the_model_agree(run, tmp_path):
    file, page, model = (tmp_path / name for name in ("t.csv", "t.html", "t.bateia"))
    table(churn=churn("<b>left", "stayed"), revenue=REVENUE).write_csv(file)
    words = ["cluster", file, "--k", "2-3", "--method", "kmeans", "--min-size", "5%"]
    words += ["--outcome", "churn", "--value", "revenue"]
    printed = json.loads(run(*words, "--json", "--report", page, "--save", model)[1])
    assert (printed["outcome"], printed["value"]) == (["churn"], "revenue")
    assert bateia.load(model).outcomes().to_dicts() == printed["outcomes"]
    shown, html = " ".join(run(*words)[1].split()), page.read_text("utf-8")
    assert shown.startswith(repr(bateia.load(model)))
    assert all("How far each k separates churn" in text for text in (shown, html))
    assert html.count('class="outcome"') == 4
    assert "<b>left" not in html


def test_the_headline_uses_names_that_were_given():
    found = fit(table(churn=churn()), outcome="churn").rename({1: "Leavers"})
    assert "90.0% in “Leavers”" in repr(found)
