import copy
import json
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from math import inf, nan

import numpy as np
import pandas as pd
import polars as pl
import pytest

import bateia
from bateia import InputError, LimitError, Limits
from tests.association import naive
from tests.association.baskets import STORE, counts_of, each_miner, measures_of, shop, spelled

each_job = pytest.mark.parametrize("mine", [bateia.itemsets, bateia.rules])


@pytest.mark.parametrize(
    "support", [0.07, np.float32(0.07), Fraction(7, 100), "0.07", "0,07", "7%", "7 %", "7/100"]
)
def test_7_of_100_meets_seven_hundredths(support):
    baskets = [["a"]] * 7 + [["b"]] * 6 + [[]] * 87
    assert counts_of(bateia.itemsets(baskets, min_support=support)) == {("a",): 7}


@pytest.mark.parametrize(
    ("hits", "baskets", "met", "missed"),
    [(3, 4, 0.75, 0.7501), (2, 7, "2/7", 0.2858), (5, 7, 5 / 7, "0.71429")],
)
def test_confidence_is_inclusive(hits, baskets, met, missed):
    baskets = [["a", "b"]] * hits + [["a"]] * (baskets - hits)
    assert len(bateia.rules(baskets, min_count=1, min_confidence=met)) == 2
    assert len(bateia.rules(baskets, min_count=1, min_confidence=missed)) == 1


@each_miner
@pytest.mark.parametrize(("a", "b"), ["ab", (7, -(2**40)), (np.int64(1), np.int8(0))])
@pytest.mark.parametrize("blank", [None, nan, pd.NA, "", " "])
def test_repeats_count_once_and_blanks_not_at_all(algorithm, a, b, blank):
    found = bateia.itemsets(
        [[blank, a, b, a], [a, blank], [blank]], min_count=1, algorithm=algorithm
    )
    assert found.table.rows() == [([a], 2, 2 / 3), ([b], 1, 1 / 3), (sorted([a, b]), 1, 1 / 3)]


def test_python_objects_are_taken_as_given():
    items = ["Milk", "milk", "milk ", "007", "7", "pão"]
    found = bateia.itemsets([items], min_count=1, max_size=1)
    assert counts_of(found) == {(item,): 1 for item in items}


@pytest.mark.parametrize("kind", [tuple, set, iter, np.array, pd.Series, dict.fromkeys])
@pytest.mark.parametrize("baskets", [STORE, [[1, 300], [300], [1, 2**33, 300]]])
def test_a_basket_may_be_any_collection(kind, baskets):
    found = bateia.itemsets(map(kind, baskets), min_count=1)
    assert counts_of(found) == naive.itemsets(baskets, 1)


@pytest.mark.parametrize(
    ("baskets", "cause"),
    [
        (["milk", "bread"], "'milk'"),
        ([1, 2], "basket"),
        (7, "int"),
        ([], "no baskets with items"),
        ([[], [None]], "no baskets with items"),
        ([["a", 1]], "all strings or all integers"),
        ([[1], ["1"]], "all strings or all integers"),
        ([[1, 1.5]], "1.5"),
        ([[1, inf]], "inf"),
        ([[1, 2**70]], str(2**70)),
        ([[1, 10**400]], "all strings or all integers"),
        ([[["a"]]], "all strings or all integers"),
        ([[b"a"]], "all strings or all integers"),
    ],
)
def test_what_is_not_baskets(baskets, cause):
    with pytest.raises(InputError, match=cause):
        bateia.itemsets(baskets, min_count=1)


@each_miner
def test_an_item_in_every_basket(algorithm):
    baskets = spelled("ax ax bx x")
    assert counts_of(bateia.itemsets(baskets, min_support=1, algorithm=algorithm)) == {("x",): 4}
    rules = measures_of(bateia.rules(baskets, min_count=2, algorithm=algorithm))
    assert [rule["lift"] for rule in rules.values()] == [1, 1]


@each_job
@each_miner
@pytest.mark.parametrize("min_count", [6, 10**30])
def test_nothing_frequent(mine, algorithm, min_count):
    found = mine(STORE, min_count=min_count, algorithm=algorithm)
    assert len(found) == len(found.table) == 0
    assert found.table.schema == mine(STORE, min_count=1).table.schema
    assert "Try a lower min_support" in found.notes[-1]


def test_no_rule_confident_enough():
    found = bateia.rules(spelled("ab a b"), min_count=1, min_confidence=0.9)
    assert (len(found), found.recommend(["a"])) == (0, [])
    assert "min_confidence" in found.notes[-1]


def test_conviction_is_infinite_in_tables_and_null_in_json():
    found = bateia.rules(STORE, min_count=3)
    assert found.table["conviction"].to_list() == [inf, 10 / 7]
    printed = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert [rule["conviction"] for rule in printed["rules"]] == [None, 10 / 7]


@pytest.mark.parametrize(
    ("algorithm", "items"), [("auto", 30), ("apriori", 30), ("auto", 5000), ("apriori", 5000)]
)
def test_two_long_equal_baskets_are_refused(algorithm, items):
    with pytest.raises(LimitError, match="max_size"):
        bateia.itemsets([range(items)] * 2, min_count=2, algorithm=algorithm)


def test_antecedent_support_alone_tames_long_baskets():
    baskets = [range(40), *[[0, 1]] * 9]
    found = bateia.rules(baskets, min_antecedent_support=0.5)
    assert len(found) == 39 + 39 + 38


@each_miner
def test_max_size_tames_long_baskets(algorithm):
    found = bateia.itemsets([range(30)] * 2, min_count=2, max_size=3, algorithm=algorithm)
    assert len(found) == 30 + 435 + 4060


def test_billions_of_rules_are_refused():
    with pytest.raises(LimitError, match="more rules"):
        bateia.rules([range(20)] * 2, min_count=2, max_consequent=None)


@each_miner
@pytest.mark.parametrize("baskets", [STORE, spelled("abcdefghijkl"), shop(0, 300, 30, 8, 200)])
def test_limits_are_inclusive(algorithm, baskets):
    for name, mine in (("itemsets", bateia.itemsets), ("rules", bateia.rules)):
        size = len(mine(baskets, min_count=1))
        asked = {"min_count": 1, "algorithm": algorithm}
        assert len(mine(baskets, limits=Limits(**{name: size}), **asked)) == size
        with pytest.raises(LimitError, match=f"--limit {name}=N"):
            mine(baskets, limits=Limits(**{name: size - 1}), **asked)


@each_miner
def test_80_000_items_need_no_square_matrix(algorithm):
    baskets = [[item, item + 1] for item in range(0, 80_000, 2)] * 2
    bateia.rules(STORE, min_count=1, algorithm=algorithm)
    tracemalloc.start()
    try:
        found = bateia.rules(baskets, min_count=2, algorithm=algorithm, threads=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(found) == 80_000
    assert found.recommend([79_998])[0].item == 79_999
    # Even at a bit a cell, half of such a matrix would take 400 MB.
    assert peak < 200e6


@pytest.mark.parametrize(
    ("caps", "named"),
    [
        ({"max_consequent": None}, []),
        ({}, ["max_consequent"]),
        ({"max_consequent": 3}, []),
        ({"max_size": 2}, ["max_size"]),
        ({"max_antecedent": 1}, ["max_antecedent", "max_consequent"]),
        ({"max_antecedent": 1, "max_consequent": None}, ["max_antecedent"]),
        ({"max_size": 3, "max_antecedent": 1}, ["max_size", "max_antecedent", "max_consequent"]),
    ],
)
def test_caps_on_rules_share_one_note(caps, named):
    notes = bateia.rules(spelled("abcd abcd"), min_count=2, **caps).notes
    assert sum("capped" in note for note in notes) == bool(named)
    names = "max_size", "max_antecedent", "max_consequent"
    assert [name for name in names if name in "".join(notes)] == named


def test_a_cap_on_itemsets_is_noted():
    assert bateia.itemsets(STORE, min_count=1).notes == []
    assert "max_size" in bateia.itemsets(STORE, min_count=1, max_size=1).notes[0]


def test_with_no_threshold_the_choices_are_stated():
    baskets = shop(0, 5000, 150, 12, 4000)
    pairs = [count for items, count in naive.itemsets(baskets, 1, 2).items() if len(items) == 2]
    count = sorted(pairs)[-1001] + 1
    found = bateia.itemsets(baskets)
    assert counts_of(found) == naive.itemsets(baskets, count, 3)
    notes = " ".join(bateia.rules(baskets).notes)
    assert all(words in notes for words in ("5 for rules of 2", "max_size", "pass the test"))


@each_job
@pytest.mark.parametrize("min_count", [1, 99])
def test_pandas_in_gives_pandas_out(mine, min_count):
    lines = [{"sale": sale, "what": item} for sale, items in enumerate(STORE) for item in items]
    flags = [{item: item in items for item in ("TV", "Tablet", "Smartphone")} for items in STORE]
    expected = mine(STORE, min_count=min_count).table
    for rows, options in ((lines, {"basket": "sale", "item": "what"}), (flags, {})):
        assert mine(pl.DataFrame(rows), min_count=min_count, **options).table.equals(expected)
        table = mine(pd.DataFrame(rows), min_count=min_count, **options).table
        assert isinstance(table, pd.DataFrame)
        assert table.to_dict("list") == expected.to_dict(as_series=False)
    table = mine(pd.Series(STORE), min_count=min_count).table
    assert table.to_dict("list") == expected.to_dict(as_series=False)


def test_input_is_left_alone():
    baskets = [[3, 1, 3], [None, 2, 1]]
    before = copy.deepcopy(baskets)
    bateia.rules(baskets, min_count=1)
    assert baskets == before


def test_calls_from_several_threads():
    shops = [shop(seed, 2000, 40, 8, 500) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda baskets: counts_of(bateia.itemsets(baskets, min_count=3)), shops)
    assert list(found) == [naive.itemsets(baskets, 3) for baskets in shops]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"min_support": 0.1, "min_count": 2}, "not both"),
        ({"min_support": 5}, "5%"),
        ({"min_support": -0.1}, "from 0 to 1"),
        ({"min_support": "1/0"}, "min_support must be a number"),
        ({"min_support": nan}, "min_support must be a number"),
        ({"min_support": True}, "min_support must be a number"),
        ({"min_support": "1e999999999"}, "min_support must be a number"),
        ({"min_confidence": 80}, "min_confidence is a share"),
        ({"min_antecedent_support": "many"}, "min_antecedent_support must be"),
        ({"min_lift": -1}, "at least 0"),
        ({"min_count": 0}, "min_count must be a whole"),
        ({"min_count": 0.5}, "min_count must be a whole"),
        ({"max_size": 0}, "max_size must be"),
        ({"max_size": 1}, "max_size must be a whole number of at least 2"),
        ({"max_antecedent": "2"}, "max_antecedent must be"),
        ({"max_consequent": 0}, "max_consequent must be"),
        ({"algorithm": "fast"}, "auto, apriori"),
        ({"top": 0}, "top must be"),
        ({"significant": "no"}, "significant must be"),
        ({"antecedent": ["Radio"]}, "antecedent names 'Radio'"),
        ({"consequent": "Radio*"}, "consequent names 'Radio"),
        ({"antecedent": "TV", "consequent": ["TV"]}, "in both"),
        ({"antecedent": "TV,Tablet", "max_size": 2}, "do not fit"),
        ({"antecedent": "TV,Tablet", "max_antecedent": 1}, "do not fit"),
        ({"threads": 0}, "threads must be"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_a_bad_argument_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        bateia.rules(STORE, **arguments)


@pytest.mark.parametrize("size", [np.int8(100), 10**30])
def test_sizes_may_be_any_integers(size):
    found = bateia.rules(
        STORE, min_count=1, max_size=size, max_antecedent=size, max_consequent=size
    )
    assert len(found) == 4
