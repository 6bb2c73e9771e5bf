"""The store of Escovedo and Koshiyama, and counts on public files that other miners agree on."""

from collections import Counter

import pytest

import bateia
from tests.association.baskets import STORE, each_miner, sides_of

LESSON = {"max_antecedent": 2, "min_antecedent_support": "1/7", "min_confidence": "2/7"}


@each_miner
def test_the_store(algorithm, examples):
    for baskets in (STORE, examples / "store.csv"):
        found = bateia.rules(baskets, algorithm=algorithm, **LESSON)
        columns = "antecedent", "consequent", "antecedent_support", "confidence", "lift"
        assert found.table.select(columns).rows() == [
            (["TV"], ["Tablet"], 3 / 7, 3 / 3, 1.4),
            (["Tablet"], ["TV"], 5 / 7, 3 / 5, 1.4),
            (["Smartphone"], ["Tablet"], 4 / 7, 2 / 4, 0.7),
            (["Tablet"], ["Smartphone"], 5 / 7, 2 / 5, 0.7),
        ]
        assert "2 rules have a lift under 1" in found.notes[-1]


@pytest.mark.parametrize(
    ("item", "offered"),
    [("TV", ["Tablet"]), ("Smartphone", ["Tablet"]), ("Tablet", ["TV", "Smartphone"])],
)
def test_the_stores_offers(item, offered):
    offers = bateia.rules(STORE, **LESSON).recommend([item])
    assert [offer.item for offer in offers] == offered
    assert [sides_of(offer.because[0]) for offer in offers] == [((item,), (o,)) for o in offered]


def test_antecedent_support_is_not_support():
    assert len(bateia.rules(STORE, min_antecedent_support="3/7", min_confidence="2/7")) == 4
    assert len(bateia.rules(STORE, min_support="3/7", min_confidence="2/7")) == 2


@each_miner
@pytest.mark.parametrize(
    ("support", "confidence", "itemsets", "rules"),
    [
        (0.001, 0.5, 13_492, 5668),
        (0.001, 0.8, 13_492, 410),
        (0.005, 0.5, 1001, 120),
        (0.01, 0.25, 333, 170),
        (0.01, 0.5, 333, 15),
    ],
)
def test_groceries(data, algorithm, support, confidence, itemsets, rules):
    path, asked = data("baskets/groceries.csv"), {"min_support": support, "algorithm": algorithm}
    assert len(bateia.itemsets(path, **asked)) == itemsets
    assert len(bateia.rules(path, min_confidence=confidence, **asked)) == rules


def test_groceries_rules_by_size(data):
    found = bateia.rules(data("baskets/groceries.csv"), min_support=0.001, min_confidence=0.5)
    sizes = Counter(found.table["antecedent"].list.len() + 1)
    assert sizes == {2: 11, 3: 1461, 4: 3211, 5: 939, 6: 46}


def test_adult(data):
    path = data("baskets/adult.csv.gz")
    assert len(bateia.itemsets(path, min_support=0.05)) == 8496
    assert len(bateia.itemsets(path, min_support=0.01, max_size=10)) == 80_197
    assert len(bateia.rules(path, min_support=0.01, min_confidence=0.6, max_size=10)) == 276_437


@pytest.mark.parametrize(
    ("name", "min_count", "algorithm", "itemsets"),
    [
        ("retail", 20, "auto", 57_697),
        ("retail", 20, "apriori", 57_697),
        ("retail", 5, "auto", 1_506_775),
        ("T10I4D100K", 50, "auto", 53_385),
        ("T10I4D100K", 10, "auto", 411_365),
        ("chess", 1598, "auto", 1_272_932),
        ("mushroom", 813, "auto", 574_431),
        ("connect", 54_046, "auto", 533_975),
    ],
)
def test_fimi_files(data, name, min_count, algorithm, itemsets):
    found = bateia.itemsets(
        data(f"baskets/{name}.dat.gz"), min_count=min_count, algorithm=algorithm
    )
    assert len(found) == len(found.table) == itemsets
