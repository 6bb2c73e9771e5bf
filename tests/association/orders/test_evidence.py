"""The customers, value and trend of rules, and their second test."""

import numpy as np
import polars as pl
import pytest

import bateia
from bateia.association.orders.holders import ItemIndex, count_customers, lists_from
from bateia.association.orders.retest import _compare, _Places
from benchmarks.structureless import ORDER_ROLES, Shop


def by_items(rules, column):
    rows = rules.table.select("antecedent", "consequent", column).rows()
    return {frozenset(left + right): value for left, right, value in rows}


@pytest.fixture(scope="module")
def shop():
    made = Shop(np.random.default_rng(1000)).with_seasons().with_standing_orders()
    pairs = {made.plant(course): course for course in Shop.COURSES}
    return made.lines().with_columns(price=2.0), pairs


def test_holders_values_and_customers_are_those_of_plain_sets():
    random = np.random.default_rng(0)
    baskets = [random.integers(6, size=random.integers(8)).tolist() for _ in range(200)]
    patterns, customers = [[0], [4, 1], [2, 3, 5], [6]], random.integers(-1, 9, 200, np.int32)
    lines = lists_from(baskets)
    index = ItemIndex.of(lines, 7, lines.items + 1.0)
    holders, values = index.holders_and_values(lists_from(patterns))
    different, keenest = count_customers(holders, customers)
    for at, pattern in enumerate(patterns):
        own = [number for number, basket in enumerate(baskets) if set(pattern) <= set(basket)]
        orders = np.unique(customers[own][customers[own] >= 0], return_counts=True)[1]
        assert holders.take(np.array([at])).items.tolist() == own
        assert values[at] == sum(item + 1 for b in own for item in baskets[b] if item in pattern)
        assert (different[at], keenest[at]) == (len(orders), np.sort(orders)[-3:].sum())


def test_the_sums_of_the_second_test_are_those_of_its_formulas():
    random = np.random.default_rng(0)
    periods, buyers = (
        random.integers(3, size=300, dtype=np.int32),
        np.arange(300, dtype=np.int32) % 40,
    )
    bins, (left, right) = random.integers(1, 4, 300), random.random((2, 300)) < 0.3
    held = lists_from(map(np.flatnonzero, [left, left & right, np.ones(300), right]))
    places, lists = _Places(periods, buyers, bins, bins - 1), np.arange(4).reshape(4, 1)
    sums = _compare(held.items, held.bounds, lists, np.zeros(1, np.int64), places)
    for model, sizes in enumerate([bins - left, np.zeros(300, int)]):
        rates = np.array([right[sizes == size].mean() for size in sizes])
        chances = rates * (np.bincount(periods, right) / np.bincount(periods, rates))[periods]
        seen, due, who = right[left], chances[left], buyers[left]
        repeats = (np.bincount(who, seen - due) ** 2).sum() / ((seen - due) ** 2).sum()
        once = 1 / np.bincount(who)[who]
        wanted = due.sum(), max(repeats, 1), once @ seen, once @ due, once.sum(), rates[left].sum()
        assert sums[:, model, 0] == pytest.approx(wanted)


def test_real_pairs_stay_with_their_trends_while_seasons_and_reorders_go(shop):
    lines, pairs = shop
    found = bateia.rules(lines, **ORDER_ROLES)
    assert by_items(found, "trend") == pairs
    assert sum("left out for" in note for note in found.notes) == 2


def test_thresholds_and_bare_baskets_keep_their_rules(shop):
    lines, bare = shop[0], {"basket": "order", "item": "item"}
    assert len(bateia.rules(lines, **bare)) > 20
    for options in ({"min_count": 30}, {"min_count": 30, "significant": True}):
        plain, full = (bateia.rules(lines, **roles, **options) for roles in (bare, ORDER_ROLES))
        assert full.table.select(plain.table.columns).equals(plain.table)
        assert full.table["few_customers"].any()
        assert any("on a few customers" in note for note in full.notes)


def test_one_huge_customer_does_not_sink_a_rule_that_others_bear_out(shop):
    lines, pairs = shop
    merged = lines.with_columns(customer=pl.col("customer") * (pl.col("order") % 3 == 0))
    steady = next(iter(pairs))
    assert by_items(bateia.rules(merged, **ORDER_ROLES), "few_customers")[steady]


@pytest.mark.parametrize("days", [1, 20])
def test_a_short_time_gives_no_trend_and_says_so(shop, days):
    lines = shop[0].with_columns(day=(pl.col("order") % days + 20_000).cast(pl.Date))
    found = bateia.rules(lines, **ORDER_ROLES)
    assert found.table["trend"].null_count() == len(found) > 0
    assert any("too short" in note for note in found.notes)


def test_a_return_comes_off_its_customers_latest_purchase():
    rows = [
        (1, "tea", "ana", "2025-01-01", 2, 5.0),
        (1, "milk", "ana", "2025-01-01", 1, 3.0),
        (1, "jam", "ana", "2025-01-01", 1, 100.0),
        (2, "tea", "bia", "2025-01-02", 1, 5.0),
        (2, "tea", "bia", "2025-01-02", 1, 5.0),
        (2, "milk", "bia", "2025-01-02", 1, 3.0),
        (3, "tea", "bia", "2025-01-03", -1, 5.0),
        (4, "milk", "ana", "2025-01-03", -4, 3.0),  # more than she bought
        (5, "tea", "caio", "2025-01-03", -1, 5.0),  # never bought
        (6, "tea", "bia", "2025-01-04", 1, 5.0),
    ]
    lines = pl.DataFrame(rows, [*ORDER_ROLES.values(), "units", "price"], orient="row")
    options = ORDER_ROLES | {"quantity": "units", "price": "price", "min_count": 2}
    found = bateia.rules(lines, **options)
    assert found.table.select("customers", "value").rows() == [(2, 18), (2, 18)]
    assert any("Of 22.00 returned, 8.00 could" in note for note in found.notes)
    grouped = bateia.rules(lines, taxonomy={"tea": "pantry", "jam": "pantry"}, **options)
    assert by_items(grouped, "value")[frozenset(["pantry", "milk"])] == 118


def test_the_columns_reach_every_view_and_a_loaded_model(shop, tmp_path):
    found = bateia.rules(shop[0], price="price", **ORDER_ROLES)
    found.save(tmp_path / "rules.bateia")
    loaded = bateia.load(tmp_path / "rules.bateia")
    assert loaded.table.equals(found.table)
    assert loaded.sort("value").measures("p_value")["value"].is_sorted(descending=True)
    assert loaded.to_dict()["rules"][0]["trend"] == found.table["trend"][0]
    assert loaded.recommend(found.table["consequent"][0].to_list())[0].because[0]["customers"] > 20
    found.report(tmp_path / "rules.html")
    assert ">fading" in (tmp_path / "rules.html").read_text(encoding="utf-8")


def test_no_rules_still_have_the_columns():
    lines = Shop(np.random.default_rng(0)).lines()
    assert {"customers", "trend"} <= set(bateia.rules(lines, **ORDER_ROLES).table.columns)
