"""`bateia.recommender` and `bateia recommend`, as a user meets them."""

import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given

import bateia
from bateia.association.recommending import fitting, scorer_choice
from benchmarks import recommending
from tests.association.baskets import STORE, tiny


def random_baskets(seed, count=1500, items=40):
    random = np.random.default_rng(seed)
    popularity = 1 / np.arange(2, items + 2)
    return [np.flatnonzero(random.random(items) < popularity).tolist() for _ in range(count)]


def paired(seed):
    """Items 20 to 39 each bring a partner."""
    return [[*b, *(item + 100 for item in b if item >= 20)] for b in random_baskets(seed)]


def items_of(offers):
    return [offer.item for offer in offers]


def test_the_store():
    model = bateia.recommender(STORE)
    assert items_of(model.recommend(["Tablet"])) == ["TV", "Smartphone"]
    tablet, filler = model.recommend(["TV"])
    (rule,) = tablet.because
    assert rule.items() <= bateia.rules(STORE, min_count=3).recommend(["TV"])[0].because[0].items()
    assert filler == ("Smartphone", 0, [])
    assert model.evaluation["verdict"] == "untested"
    assert "too few" in model.notes[0]


@given(tiny)
def test_any_tiny_input_offers_every_other_item_once(baskets):
    everything = {item for basket in baskets for item in basket}
    answers = bateia.recommender(baskets).recommend_many(baskets, 10**12)
    for basket, offers in zip(baskets, answers, strict=True):
        assert sorted(items_of(offers)) == sorted(everything - set(basket))
        assert all(bool(offer.because) == (offer.score > 0) for offer in offers)


def test_planted_pairs_are_found_and_explained_by_plain_counts():
    baskets = paired(0)
    model = bateia.recommender(baskets)
    assert model.evaluation["verdict"] == "better"
    best = model.recommend([0, 25])[0]
    rule = best.because[0]
    assert (best.item, rule["antecedent"], rule["confidence"]) == (125, [25], 1)
    assert rule["count"] == sum(25 in basket for basket in baskets)


def test_independent_items_get_best_sellers():
    verdicts = [bateia.recommender(random_baskets(seed)).evaluation["verdict"] for seed in range(8)]
    assert "better" not in verdicts
    assert verdicts.count("best_sellers") >= 6


def test_the_judging_baskets_reach_no_fit_and_no_choice(monkeypatch):
    """Each basket has an item of its own, which tells where it went."""
    fits, trials = [], []
    real_fit, real_trials = scorer_choice.fit, scorer_choice.HiddenItems.of

    def fit(baskets, *rest):
        fits.append(set(baskets.items[baskets.items > 1] - 2))
        return real_fit(baskets, *rest)

    def of(baskets, chosen, random):
        trials.append(set(chosen))
        return real_trials(baskets, chosen, random)

    monkeypatch.setattr(scorer_choice, "fit", fit)
    monkeypatch.setattr(scorer_choice.HiddenItems, "of", of)
    model = bateia.recommender([[0, 1, own] for own in range(2, 502)])
    choosing, judging = trials
    assert len(judging) == model.evaluation["baskets"] == 100
    assert not judging & (fits[0] | fits[1] | choosing)
    assert not choosing & fits[0]


def test_threads_change_nothing():
    baskets = np.random.default_rng(0).zipf(1.3, (3000, 8)) % 3000
    one, two = (bateia.recommender(baskets.tolist(), threads=threads) for threads in (1, 2))
    assert one.to_dict() == two.to_dict()
    assert one.recommend_many(baskets[:50]) == two.recommend_many(baskets[:50])


def test_unknown_and_excluded_items_get_a_note_until_the_next_call():
    model = bateia.recommender(STORE, exclude_items="Smartphone")
    assert items_of(model.recommend(["Radio", "Smartphone"])) == ["Tablet", "TV"]
    assert model.notes[-1].startswith("Radio, Smartphone are in none")
    model.recommend(["TV"])
    assert "Radio" not in model.notes[-1]


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.recommend("TV"),
        lambda model: model.recommend(["TV"], -1),
        lambda model: model.recommend_many(["TV"]),
        lambda model: model.recommend_many(3),
    ],
)
def test_bad_arguments(call):
    with pytest.raises(bateia.InputError):
        call(bateia.recommender(STORE))


@pytest.mark.slow
def test_eighty_thousand_items_and_baskets_that_hold_them_all():
    baskets = [[item, item + 40_000] for item in range(40_000)] * 4 + [list(range(80_000))] * 2
    model = bateia.recommender(baskets)
    assert model.recommend([7])[0].item == 40_007
    assert "The 2 largest baskets" in model.notes[0]


def test_no_basket_is_small_enough_to_count(monkeypatch):
    monkeypatch.setattr(fitting, "PAIR_BUDGET", 10)
    model = bateia.recommender([list(range(300))] * 120)
    assert model.recommend([0], 2) == [(1, 0, []), (2, 0, [])]


def test_groceries(data):
    data("baskets/groceries.csv")
    seen, shown, hidden = recommending.split(recommending.baskets_of("groceries.csv"))
    offers = map(items_of, bateia.recommender(seen).recommend_many(shown))
    assert recommending.hit_rate(offers, hidden) >= 26.5


def test_command(run, examples, tmp_path):
    store = examples / "store.csv"
    code, out, errors = run("recommend", store, "tv", "[red]Radio")
    assert (code, "(3 of 3)" in out, "[red]Radio is in none" in errors) == (0, True, True)
    answer = json.loads(run("recommend", store, "TV", "--n", "1", "--json")[1])
    assert [offer["item"] for offer in answer["recommendations"]] == ["Tablet"]
    run("recommend", store, "-n", "1", "--out", tmp_path / "offers.csv")
    rows = pl.read_csv(tmp_path / "offers.csv").select("basket", "item", "count").rows()
    assert rows == [("Smartphone", "Tablet", 2), ("TV", "Tablet", 3), ("Tablet", "TV", 3)]
    assert run("recommend", store, "--n=-1")[0] == 2
