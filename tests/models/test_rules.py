"""Offers come from every direction of a rule that passed."""

import pytest

import bateia

ITEMS = ["coffee", "ham", "cheese", "bread", "juice", "butter", "cake"]


@pytest.fixture
def bakery(examples):
    return examples / "bakery.csv"


def offered(rules, *basket):
    return [offer.item for offer in rules.recommend(basket)]


@pytest.mark.parametrize(
    "asked", [{}, {"min_confidence": 0.6}, {"consequent": "coffee"}, {"antecedent": "ham"}]
)
def test_offers_are_those_of_all_the_rules_that_pass_and_meet_the_filters(bakery, asked):
    found = bateia.rules(bakery, **asked)
    every = bateia.rules(bakery, min_count=5, max_size=3, significant=True).table.to_dicts()
    for item in ITEMS:
        wanted = [
            (*rule["consequent"], rule["confidence"])
            for rule in every
            if rule["antecedent"] == [item] == [asked.get("antecedent", item)]
            and rule["confidence"] >= asked.get("min_confidence", 0)
            and asked.get("consequent") in (None, *rule["consequent"])
        ]
        assert sorted(offer[:2] for offer in found.recommend([item], n=20)) == sorted(wanted)


def test_top_keeps_the_directions_of_its_own_rules_only(bakery):
    found = bateia.rules(bakery, top=1)
    assert found.table.row(0)[:2] == (["cheese"], ["ham"])
    assert offered(found, "ham") == ["cheese"]
    assert offered(found, "coffee") == []


def test_saved_rules_offer_the_same(bakery, tmp_path):
    found = bateia.rules(bakery)
    found.save(tmp_path / "m.bateia")
    loaded = bateia.load(tmp_path / "m.bateia")
    assert "cheese bread" in offered(loaded, "coffee")
    for item in ITEMS:
        assert loaded.recommend([item]) == found.recommend([item])
