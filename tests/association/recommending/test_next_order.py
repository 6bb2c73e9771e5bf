"""Offers for next orders, and `never`, through every front door."""

import json
import pickle

import numpy as np
import polars as pl
import pytest

import bateia
from bateia.association.data.baskets import Baskets
from bateia.association.recommending.next_order.backtest import replay
from bateia.association.recommending.next_order.candidates import best_of_each
from bateia.association.recommending.next_order.timeline import OrderSequence
from bateia.association.recommending.scorer_choice import split_by_time
from bateia.runtime.workers import Workers
from bateia.server import offers as routes

COLUMNS = {"basket": "order", "item": "sku", "label": "name", "customer": "who", "time": "day"}


def shop(drift):
    """Each customer has six usual items, which with `drift` give way to others on day 30."""
    random, rows = np.random.default_rng(0), []
    for customer in range(150):
        usual = random.choice(60, (2, 6), replace=False)
        for day in random.choice(100, 10, replace=False).tolist():
            items = [*usual[int(day > 30) if drift else 0], *random.choice(60, 1)]
            order = f"{customer}-{day}"
            rows += [(order, 1000 + customer, day, int(sku), f"Item {sku}") for sku in items]
    return pl.DataFrame(rows, ["order", "who", "day", "sku", "name"], orient="row")


@pytest.fixture(scope="module")
def lines():
    return shop(drift=True)


@pytest.fixture(scope="module")
def model(lines):
    return bateia.recommender(lines, **COLUMNS, threads=2)


def evaluation_of(model):
    return model.to_dict()["next_order"]["evaluation"]


def test_the_ranker_is_served_where_tastes_change(model):
    test = evaluation_of(model)
    assert (test["served"], test["verdict"]) == ("ranker", "better")
    assert test["precision"] > test["own_most_ordered_precision"] > test["best_sellers_precision"]
    assert model.evaluation["by_time"]


def test_the_baseline_is_served_where_nothing_beats_it():
    test = evaluation_of(bateia.recommender(shop(drift=False), **COLUMNS))
    assert (test["served"], test["verdict"]) == ("own_most_ordered", "baseline")


def test_every_reason_is_true(model, lines):
    table = model.next_order(n=30)
    assert table.columns == ["customer", "rank", "item", "label", "repeat", "because"]
    assert len(table) == table.n_unique(["customer", "item"]) == 150 * 30
    orders = lines.group_by("order", "who").agg("sku").rows()
    for customer, _, item, label, repeat, because in table.head(150).rows():
        count = sum(item in items for _, who, items in orders if who == customer)
        assert (label, repeat) == (f"Item {item}", count > 0)
        if repeat:
            assert because.startswith((f"In {count} of their 10", "In the latest of their 10"))
        elif "together" in because:
            partner = int(because.split("Item ")[1].split(",")[0])
            assert any(partner in items for _, who, items in orders if who == customer)
            both = sum({item, partner} <= set(items) for *_, items in orders)
            assert f" {both} orders" in because


def test_ids_match_in_any_spelling_and_a_stranger_gets_best_sellers(model):
    first = model.next_order([1003])
    for spelling in (1003.0, "1003", ["1003.0", 1003], np.array([1003.0])):
        assert model.next_order(spelling).equals(first)
    stranger = model.next_order(["nobody"])
    assert stranger["because"][0] == "Number 1 among recent best sellers."
    assert "nobody" in model.notes[-1]
    assert model.next_order([]).shape == model.next_order(n=0).shape == (0, 6)


def test_never_and_repeats_still_give_n_offers(model, lines):
    best = model.next_order([1003], n=7)["item"].to_list()
    never = [best[0], f"Item {best[1]}", "no such"]
    assert model.next_order([1003], never=never)["item"].to_list() == best[2:]
    assert "no such" in model.notes[-1]
    new = model.next_order(n=28, repeats=False)
    assert len(new) == 150 * 28
    assert new.join(lines, left_on=["customer", "item"], right_on=["who", "sku"]).is_empty()


@pytest.mark.parametrize("fit", [bateia.rules, bateia.recommender])
def test_never_for_a_basket(fit, examples):
    found = fit(examples / "bakery.csv")
    basket = ["cheese", "coffee", "bread"]
    first, *rest = found.recommend(basket, 3)
    assert found.recommend(basket, 2, never=[first.item]) == rest
    reply, _ = routes.recommendations(found, basket, 2, bateia.Limits(), [first.item])
    assert [offer["item"] for offer in reply["recommendations"]] == [offer.item for offer in rest]


def test_a_shared_label_bans_all_its_products():
    lines = pl.DataFrame({"o": [1, 1, 1], "sku": ["a", "b", "c"], "name": ["Mug", "Mug", "Tea"]})
    found = bateia.recommender(lines, basket="o", item="sku", label="name")
    assert [offer.item for offer in found.recommend([], never="Mug")] == ["Tea"]


def test_what_is_missing_is_said(lines):
    few = lines.head(200)
    with pytest.raises(bateia.InputError, match="customer="):
        bateia.recommender(few, basket="order", item="sku").next_order()
    undated = bateia.recommender(few.to_pandas(), basket="order", item="sku", customer="who")
    assert undated.next_order([1000])["repeat"].to_numpy().all()
    assert "time=" in undated.notes[-1]
    assert evaluation_of(bateia.recommender(few, **COLUMNS))["verdict"] == "untested"


def test_threads_pickles_and_files_change_nothing(model, lines, tmp_path):
    alone = pickle.loads(pickle.dumps(bateia.recommender(lines, **COLUMNS, threads=1)))
    alone.save(tmp_path / "offers.bateia")
    assert "ids" in alone.notes[-1]
    loaded = bateia.load(tmp_path / "offers.bateia")
    assert loaded.next_order(n=40).equals(model.next_order(n=40))
    assert evaluation_of(loaded) == evaluation_of(model)


def test_the_command_and_its_page(model, run, tmp_path):
    saved, never, page = (tmp_path / name for name in ("m.bateia", "never.txt", "page.html"))
    model.save(saved)
    best = model.next_order([1003], n=6)["item"].to_list()
    never.write_text(f"{best[0]}\n\n")
    asked = "recommend", saved, "--next-order", "1003", "stranger"
    for ban in (["--never", never], ["--exclude-items", f"Item {best[0]}"]):
        offers = json.loads(run(*asked, *ban, "--json")[1])["offers"]
        assert [offer["item"] for offer in offers[:5]] == best[1:]
    assert "(served)" in run(*asked, "--report", page)[1]
    assert 'id="next-order"' in page.read_text()
    assert "stranger" not in page.read_text()
    model.next_order(["stranger"])
    model.report(page)
    assert "stranger" not in page.read_text()


def test_the_route_counts_the_rows_of_its_reply(model):
    asked = {"customers": [1003, "1004"], "n": 3, "never": [], "repeats": True}
    reply, _ = routes.next_orders(model, bateia.Limits(request_rows=6), **asked)
    assert reply["offers"] == model.next_order([1003, 1004], 3).to_dicts()
    with pytest.raises(bateia.LimitError):
        routes.next_orders(model, bateia.Limits(request_rows=5), **asked)


def test_features_know_nothing_of_later_orders():
    random = np.random.default_rng(0)
    customers, times = random.integers(20, size=200).astype(np.int32), np.arange(200.0)
    items = np.sort([random.choice(30, 3, replace=False) for _ in times]).astype(np.int32)
    changed = np.vstack([items[:150], items[:50]])
    one, other = (
        replay(
            OrderSequence.of(Baskets(some.ravel(), np.arange(201) * 3), customers, times, 30),
            *(20, 150.0, [0], Workers.inline()),
        )
        for some in (items, changed)
    )
    assert np.array_equal(one.features, other.features)
    assert not np.array_equal(one.bought, other.bought)


def test_baskets_are_split_between_days():
    baskets = Baskets(np.tile(np.int32([0, 1]), 300), np.arange(301) * 2)
    days = np.random.default_rng(0).integers(12, size=300).astype(float)
    split = split_by_time(baskets, days)
    assert days[split.before_choosing].max() < days[split.choosing].min()
    assert days[split.before_judging].max() < days[split.judging].min()
    assert days[split.choosing].max() < days[split.judging].min()
    assert split_by_time(baskets, np.zeros(300)) is None


def test_best_of_each_group():
    groups, scores = np.array([1, 0, 1, 0, 1]), np.array([0.0, 2.0, 9.5, 3.0, 0.1])
    assert best_of_each(groups, scores, 2).tolist() == [3, 1, 2, 4]
