"""Rules by group find what was planted, and nothing where tastes are alike."""

import json
from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy.special import ndtr
from scipy.stats import hypergeom

import bateia
from bateia.association.orders.groups.dealing import dealt_deviate
from bateia.results.baskets.rules import by_group_of
from benchmarks.by_group import COLUMNS, findings, product, rule, shop

OPTIONS = COLUMNS | {"customer": "customer", "max_size": 2}


def made(seed=0, customers=1200, **options):
    return shop(np.random.default_rng(seed), customers, **options)


def two_shops(north="north", south="south"):
    lines = {"order": range(80), "item": ["tea", "coffee"] * 40, "group": [north, south] * 40}
    return pl.DataFrame(lines)


@pytest.fixture(scope="module")
def lines():
    return made(plant=rule(0.7))


@pytest.fixture(scope="module")
def found(lines):
    return bateia.rules(lines, **OPTIONS)


@pytest.mark.parametrize(("buyers", "members", "both"), [(60, 200, 32), (30, 20, 7), (8, 100, 8)])
def test_the_tail_is_close_to_the_exact_one(buyers, members, both):
    scores, inside = np.arange(1000) < buyers, np.zeros(1000, bool)
    inside[buyers - both : buyers - both + members] = True
    tail = ndtr(-dealt_deviate(scores - scores.mean(), inside))
    # The scores of real customers are not on a lattice, so the last step counts by half.
    exact = hypergeom(1000, buyers, members)
    middle = exact.sf(both) + exact.pmf(both) / 2
    assert 0.5 < tail / middle < (100 if both == buyers else 2)


@pytest.mark.parametrize(
    "options", [{"larger": 5}, {"habits": 2}, {"habits": 2, "loyal": 8}], ids=str
)
def test_groups_with_the_same_tastes_seldom_give_a_finding(options):
    assert sum(bool(findings(made(seed, 300, **options))) for seed in range(6)) <= 1


def test_a_range_of_its_own_does_not_make_the_other_groups_stand_out():
    assert {(group, item >= 80) for group, _, item in findings(made(filler=4))} == {(0, True)}


def test_one_wholesale_customer_carries_nothing():
    orders = np.arange(10_000, 10_400).repeat(2)
    more = {"order": orders, "item": [40, 41] * 400, "customer": 9999, "group": 0}
    lines = pl.concat([made(), pl.DataFrame(more)], how="vertical_relaxed")
    assert findings(lines) == []
    assert (0, None, 40) in findings(lines, customer=None)
    assert findings(lines.with_columns(pl.col("customer").replace(9999, None))) == []


def test_a_product_does_not_bring_the_rules_that_lead_to_it():
    assert findings(made(plant=product(0.4, item=20))) == [(0, None, 20)]


def test_a_planted_rule_has_the_figures_of_the_lines(lines, found):
    table = found.by_group()
    assert table.columns == [
        "group",
        "antecedent",
        "consequent",
        "confidence",
        "elsewhere",
        "p_value",
    ]
    (row,) = table.filter(pl.col("antecedent") == [5], pl.col("consequent") == [30]).to_dicts()
    baskets = lines.group_by("order", "group").agg("item").filter(pl.col("item").list.contains(5))
    shares = baskets.group_by(pl.col("group") == 0).agg(pl.col("item").list.contains(30).mean())
    assert dict(shares.rows()) == pytest.approx({True: row["confidence"], False: row["elsewhere"]})
    assert row["group"] == 0
    assert row["p_value"] < 1e-6


def test_the_other_direction_comes_last_and_is_no_highlight(found):
    assert found.by_group().select("antecedent", "consequent").row(-1) == ([30], [5])
    (group,) = [group for group in by_group_of(found).highlights() if group.findings]
    assert [(one.antecedent, one.consequent) for one in group.rules] == [([5], [30])]


@pytest.mark.parametrize(
    "values", [(False, True), (1.5, 2.5), (7, 10), ("01", "02"), (date(2025, 1, 1), date.max)]
)
def test_groups_keep_their_values_in_a_saved_model(values, tmp_path):
    found = bateia.rules(two_shops(*values), **COLUMNS)
    assert found.by_group()["group"].to_list() == list(values)
    found.save(tmp_path / "rules.bateia")
    loaded = bateia.load(tmp_path / "rules.bateia")
    assert loaded.by_group().equals(found.by_group())
    assert json.dumps(loaded.to_dict()["by_group"]) == json.dumps(found.to_dict()["by_group"])


def test_pandas_gives_pandas():
    pandas = pytest.importorskip("pandas")
    table = bateia.rules(pandas.DataFrame(two_shops().to_dict(as_series=False)), **COLUMNS)
    assert table.by_group()["antecedent"].tolist() == [[], []]


def test_small_groups_and_blanks_are_noted():
    more = pl.DataFrame({"order": [90, 91], "item": "tea", "group": ["east", None]})
    notes = " ".join(bateia.rules(pl.concat([two_shops(), more]), **COLUMNS).notes)
    assert "need 10 baskets: east." in notes
    assert "1 basket has no group" in notes
    tiny = bateia.rules(two_shops().head(6), **COLUMNS)
    assert tiny.by_group().is_empty()
    assert "too small" in by_group_of(tiny).headline


def test_refusals_name_their_cause(lines):
    for data, options, words in [
        (two_shops("north", "north"), COLUMNS, "at least two groups"),
        (lines, COLUMNS | {"by": "customer"}, "at most 100 groups"),
        (lines, {"layout": "table", "by": "group"}, r"\(--by\) names a column"),
        (lines, COLUMNS | {"scheduler": "local"}, "by.*Dask"),
    ]:
        with pytest.raises(bateia.InputError, match=words):
            bateia.rules(data, **options)
    with pytest.raises(bateia.InputError, match="no groups to compare"):
        bateia.rules([["tea"]]).by_group()


def test_the_command_shows_the_groups_as_text(run, tmp_path):
    two_shops("<b>north").write_csv(path := tmp_path / "orders.csv")
    flags = [word for name, column in COLUMNS.items() for word in (f"--{name}", column)]
    code, out, _ = run("rules", path, *flags, "--report", page := tmp_path / "page.html")
    assert code == 0
    assert "<b>north (40 baskets)" in out
    assert "&lt;b&gt;north" in page.read_text(encoding="utf-8")
    shown = json.loads(run("rules", path, *flags, "--json")[1])["by_group"]
    assert [group["products"][0]["consequent"] for group in shown["groups"]] == [
        ["tea"],
        ["coffee"],
    ]
