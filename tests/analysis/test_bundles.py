"""Bundles and cross-sells, on synthetic orders with planted families."""

import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import bateia

COLUMNS = {"basket": "order", "item": "item", "quantity": "units", "price": "price"}
COLUMNS |= {"customer": "customer", "time": "day"}
TEA, JAM = ["green tea", "black tea", "mint tea"], ["fig jam", "plum jam"]
ORDERS = 3000


def export(planted, seed=0):
    """Make a year of orders of unrelated items, plus what `planted` adds to each."""
    random, lines = np.random.default_rng(seed), []
    for order in range(ORDERS):
        day, customer = order * 364 // ORDERS, int(random.integers(400))
        items = [f"x{n}" for n in random.choice(60, random.integers(2, 7), replace=False)]
        items += planted(random, day, customer)
        when = date(2025, 1, 1) + timedelta(day)
        lines += [(order, item, 1, float(len(item)), f"c{customer}", when) for item in items]
    return pl.DataFrame(lines, list(COLUMNS.values()), orient="row")


def some(random, items, chance=0.75):
    return [item for item in items if random.random() < chance]


def tea_and_jam(random, day, customer):
    has_tea = random.random() < 0.15
    items = some(random, [*TEA, "POSTAGE"]) if has_tea else []
    return items + (some(random, JAM) if random.random() < (0.3 if has_tea else 0.08) else [])


@pytest.fixture(scope="module")
def orders():
    return export(tea_and_jam)


@pytest.fixture(scope="module")
def found(orders):
    return bateia.rules(orders, **COLUMNS)


def holding(orders, items, least=1):
    return orders.filter(pl.col("item").is_in(items)).filter(pl.len().over("order") >= least)


def test_bundles_are_the_planted_families_with_their_revenue(orders, found):
    rows = found.bundles().to_dicts()
    assert [(row["name"], set(row["items"])) for row in rows] == [("tea", {*TEA}), ("jam", {*JAM})]
    for row in rows:
        lines = holding(orders, row["items"], least=2)
        assert row["baskets"] == lines["order"].n_unique()
        assert row["value"] == lines["price"].sum()
        assert (row["customers"], row["trend"]) == (lines["customer"].n_unique(), "steady")
    assert any("POSTAGE" in note and "no bundle" in note for note in found.notes)


def test_a_cross_sell_is_worth_its_excess_baskets(orders, found):
    (row,) = found.cross_sells().to_dicts()
    assert {row["antecedent_name"], row["consequent_name"]} == {"tea", "jam"}
    left = holding(orders, row["antecedent"])
    both = holding(orders, row["consequent"]).join(left, on="order", how="semi")
    spend = both.group_by("order").agg(pl.col("price").sum())["price"]
    assert row["count"] == len(spend)
    assert row["value"] == pytest.approx((len(spend) - row["expected"]) * spend.median())


def test_a_return_nets_off_and_a_repeated_line_is_no_second_product(orders, found):
    sent_back = holding(orders, TEA, least=2).head(1).with_columns(order=-1, units=-1)
    twice = holding(orders, TEA).filter(pl.len().over("order") == 1)
    changed = pl.concat([orders, sent_back, twice], how="vertical_relaxed")
    before, after = found.bundles()[0], bateia.rules(changed, **COLUMNS).bundles()[0]
    assert after["baskets"].item() == before["baskets"].item()
    assert after["value"].item() == before["value"].item() - sent_back["price"].item()


def test_without_prices_baskets_set_the_order(examples):
    found = bateia.rules(examples / "bakery.csv")
    table = found.bundles()
    assert table.columns == ["items", "baskets", "value", "name"]
    assert table["baskets"].is_sorted(descending=True)
    assert table["value"].null_count() == len(table) == 5
    assert any("ranked by their baskets" in note for note in found.notes)
    assert "bundles" not in found.to_dict()


@pytest.mark.parametrize(
    "planted",
    [
        lambda random, day, customer: [],
        lambda random, day, customer: some(random, TEA, 0.5) if day > 300 else [],
        lambda random, day, customer: some(random, TEA, 0.15) if day > 270 else [],
        lambda random, day, customer: TEA if customer < 3 else [],
    ],
    ids=["nothing", "a strong season", "a mild season", "three customers"],
)
def test_what_is_not_bought_together_gives_nothing(planted):
    found = bateia.rules(export(planted), **COLUMNS)
    assert len(found.bundles()) == len(found.cross_sells()) == 0


def test_a_set_that_sells_in_one_season_is_a_bundle():
    def planted(random, day, customer):
        return some(random, TEA) if 150 < day < 210 and random.random() < 0.3 else []

    table = bateia.rules(export(planted), **COLUMNS).bundles()
    assert table.select("name", "trend").rows() == [("tea", "burst")]


def test_a_bundle_of_anonymous_orders_comes_last(orders):
    unnamed = pl.col("item").is_in(TEA).any().over("order")
    changed = orders.with_columns(pl.when(~unnamed).then("customer").alias("customer"))
    found = bateia.rules(changed, **COLUMNS)
    assert found.bundles()["name"].to_list() == ["jam", "tea"]
    assert any("1 bundle comes last" in note for note in found.notes)


def test_orders_of_nothing_but_fees_give_nothing(orders):
    found = bateia.rules(orders.filter(item="POSTAGE"), **COLUMNS)
    assert found.to_dict()["bundles"] == found.to_dict()["cross_sells"] == []


def test_sister_families_make_no_cross_sell(orders):
    names = {name: f"jumbo bag {number}" for number, name in enumerate(TEA + JAM)}
    found = bateia.rules(orders.with_columns(pl.col("item").replace(names)), **COLUMNS)
    assert found.bundles()["name"].n_unique() == 2
    assert not len(found.cross_sells())


def test_each_family_is_in_one_cross_sell(data):
    table = bateia.rules(data("baskets/groceries.csv")).cross_sells()
    items = pl.concat([table["antecedent"], table["consequent"]]).explode()
    assert len(table) >= 10
    assert items.is_unique().all()


def test_a_selection_and_a_saved_model_keep_them(found, tmp_path):
    found.head(1).save(tmp_path / "rules.bateia")
    loaded = bateia.load(tmp_path / "rules.bateia")
    assert loaded.bundles().equals(found.bundles())
    assert loaded.cross_sells().equals(found.cross_sells())


def test_refusals_name_their_cause(examples, tmp_path):
    bateia.rules(examples / "bakery.csv").save(tmp_path / "rules.bateia")
    with pytest.raises(bateia.InputError, match="saved without their bundles"):
        bateia.load(tmp_path / "rules.bateia").bundles()
    table = pl.DataFrame({"plan": ["a", "b"] * 10, "city": ["c", "d"] * 10})
    with pytest.raises(bateia.InputError, match="rows of a table"):
        bateia.rules(table, layout="table").cross_sells()


def test_pandas_in_gives_pandas_out(orders):
    pandas = pytest.importorskip("pandas")
    found = bateia.rules(pandas.DataFrame(orders.to_dict(as_series=False)), **COLUMNS)
    assert isinstance(found.bundles(), pandas.DataFrame)
    assert isinstance(found.cross_sells(), pandas.DataFrame)


def test_the_command_shows_them(orders, run, tmp_path):
    path, page = tmp_path / "orders.csv", tmp_path / "page.html"
    orders.with_columns(pl.col("item").replace("fig jam", "<i>fig jam")).write_csv(path)
    flags = [word for role, column in COLUMNS.items() for word in (f"--{role}", column)]
    _, screen, _ = run("rules", path, *flags, "--report", page)
    for shown in screen, page.read_text(encoding="utf-8"):
        assert "tea (3 products)" in shown
        assert "not what a promotion would add" in " ".join(shown.split())
    assert "<i>fig" not in page.read_text(encoding="utf-8")
    printed = json.loads(run("rules", path, *flags, "--json")[1])
    assert (len(printed["bundles"]), len(printed["cross_sells"])) == (2, 1)
