import json
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bateia
from bateia import InputError
from bateia.association.mining.kinds import KINDS
from bateia.association.mining.levelwise import cumulate, estmerge
from bateia.association.mining.miners import MINERS
from tests.association import naive
from tests.association.baskets import counts_of, measures_of, spelled
from tests.association.mining.test_family import run_tuned, shows

GROUPS = {"a": "P", "b": "P", "c": "Q", "d": "Q", "e": "R"}
PAIRED = spelled("a a b b c c d d ac ac e")
NODES = "abcdePQRS"


@st.composite
def forests(draw):
    """Each node has up to two parents among the later ones, which may be items too."""
    parents = {
        node: draw(st.lists(st.sampled_from(NODES[max(place + 1, 4) :]), max_size=2))
        for place, node in enumerate(NODES[:-1])
    }
    return parents | {"a": parents["a"] or ["P"]}


shops = st.lists(st.lists(st.sampled_from("abcde"), max_size=4), max_size=25).map(
    lambda baskets: [["a"], *baskets]
)


@given(shops, forests(), st.integers(1, 5), st.sampled_from(KINDS), st.sampled_from(MINERS))
def test_generalised_itemsets_equal_brute_force(baskets, parents, min_count, kind, other):
    expected = naive.of_kind(naive.generalised_itemsets(baskets, parents, min_count), kind)
    for algorithm in {"auto", "cumulate", "estmerge", other}:
        found = bateia.itemsets(
            baskets, min_count=min_count, kind=kind, algorithm=algorithm, taxonomy=parents
        )
        assert counts_of(found) == expected, algorithm


@given(shops, forests(), st.integers(1, 4), st.integers(1, 6))
def test_a_poor_sample_does_not_change_estmerges_answer(baskets, parents, min_count, drawn):
    sample = np.arange(min(drawn, len(baskets)))
    found = run_tuned(estmerge, baskets, min_count, parents, sample=sample)
    assert found["itemsets"] == len(naive.generalised_itemsets(baskets, parents, min_count))


def test_cumulate_pairs_no_node_with_its_ancestor():
    stats = run_tuned(cumulate, PAIRED, 2, GROUPS)
    shows(stats, itemsets=10, passes=2, candidates=[8, 11])
    shows(stats, ancestor_pairs_removed=4, ancestors_in_use=[3, 2])
    basic = bateia.itemsets(PAIRED, min_count=2, algorithm="apriori", taxonomy=GROUPS)
    shows(basic.stats, passes=4, candidates=[8, 15, 4, 1])


def test_estmerge_drops_and_repairs():
    stats = run_tuned(estmerge, spelled("a a b b c c d d ac e"), 2, GROUPS)
    shows(stats, generated=[8, 11], candidates=[8, 3], dropped=[0, 8])
    stats = run_tuned(estmerge, PAIRED, 2, GROUPS, sample=np.arange(8))
    shows(stats, itemsets=10, passes=3, found_late=3)
    assert (stats["candidates"][1], stats["deferred"][1]) == (3, 8)


@pytest.mark.parametrize(
    ("min_count", "itemsets", "candidates"),
    [(492, 415, [234, 1576, 480, 80, 1]), (99, 10_325, [234, 9791, 12467, 8142, 2255, 177, 1])],
)
def test_groceries(data, min_count, itemsets, candidates):
    asked = {"min_count": min_count, "taxonomy": data("baskets/groceries-taxonomy.csv")}
    auto, *others = (
        bateia.itemsets(data("baskets/groceries.csv"), algorithm=algorithm, **asked)
        for algorithm in ("auto", "cumulate", "estmerge")
    )
    assert len(auto) == itemsets
    assert all(other.table.equals(auto.table) for other in others)
    assert others[0].stats["candidates"] == candidates
    assert sum(others[1].stats["candidates"]) < 0.8 * sum(candidates)


LEVELS = {"item": ["ham", "Sausage", "gin"], "kind": ["Sausage", "Sausage", None]}
LEVELS["aisle"] = ["meat", "meat", "drinks"]


@pytest.mark.parametrize("form", [pl.DataFrame, pd.DataFrame, "file"])
def test_an_item_named_like_its_group(form, write):
    taxonomy = write(pl.DataFrame(LEVELS).write_csv()) if form == "file" else form(LEVELS)
    baskets = [["ham", "Sausage"], ["ham"], ["gin", "salt"]]
    found = bateia.itemsets(baskets, min_count=1, max_size=1, taxonomy=taxonomy)
    once = dict.fromkeys([("Sausage",), ("gin",), ("salt",), ("drinks",)], 1)
    assert counts_of(found) == once | {("ham",): 2, ("Sausage (kind)",): 2, ("meat",): 2}
    assert "in no group of the taxonomy: salt" in found.notes[0]
    assert "Sausage (kind)" in found.notes[1]


def test_in_a_mapping_a_namesake_is_its_own_parent():
    found = bateia.itemsets(spelled("ab a"), min_count=2, taxonomy={"a": "b", "b": "b"})
    assert counts_of(found) == {("a",): 2, ("b (group)",): 2}


def test_a_file_without_a_header_keeps_its_first_item(write):
    found = bateia.itemsets(spelled("a b"), min_count=2, taxonomy=write("a,P\nb,p \nc,P\n"))
    assert counts_of(found) == {("P",): 2}


@pytest.mark.parametrize(("group", "expected"), [(100, (3, 100)), ("P", ("3", "P"))])
def test_numbered_items(group, expected):
    found = bateia.itemsets(
        [[1, 3], [20, 3]], min_count=2, kind="maximal", taxonomy={1: group, 20: group}
    )
    assert counts_of(found) == {expected: 2}


def test_labelled_items_are_matched_by_their_codes():
    lines = pl.DataFrame({"sale": [1, 2], "code": ["x1", "x2"], "name": ["tea", "coffee"]})
    columns = {"basket": "sale", "item": "code", "label": "name"}
    found = bateia.itemsets(lines, min_count=1, taxonomy={"x1": "drink"}, **columns)
    assert counts_of(found) == {("tea",): 1, ("coffee",): 1, ("drink",): 1}
    assert found.notes[-1].endswith("taxonomy: coffee.")


@pytest.mark.parametrize(
    ("taxonomy", "cause"),
    [
        ({"a": "P", "P": "Q", "Q": "P"}, "circle"),
        ({"P": "a"}, "none of the items"),
        ({}, "none of the items"),
        ({"a": {"P": 1}}, "text or a number"),
        (7, "mapping, a file or a table"),
        (pl.DataFrame({"item": ["a"]}), "two columns"),
        ("absent.csv", "absent.csv"),
    ],
)
def test_a_bad_taxonomy(taxonomy, cause):
    with pytest.raises(InputError, match=cause):
        bateia.itemsets(PAIRED, min_count=1, taxonomy=taxonomy)


def test_the_command(run, write):
    baskets, groups = write("a,x\nb,x\nc\n"), write("item,group\na,P\nb,P\n", "groups.csv")
    code, printed, _ = run("itemsets", baskets, "--min-count=2", "--taxonomy", groups, "--json")
    assert code == 0
    assert [row["items"] for row in json.loads(printed)["itemsets"]] == [["P"], ["x"], ["P", "x"]]


@given(shops, forests(), st.integers(1, 4), st.sampled_from(["0", "1", "1.1", "3/2"]))
def test_generalised_rules_equal_brute_force(baskets, parents, min_count, factor):
    asked = {"min_count": min_count, "min_confidence": Fraction(1, 3), "max_consequent": 2}
    asked["max_size"] = 4
    every = naive.rules(naive.extended(baskets, parents), **asked)
    every = [rule for rule in every if naive.unrelated(sum(rule, ()), parents)]
    counts = naive.generalised_itemsets(baskets, parents, min_count)
    found = bateia.rules(baskets, taxonomy=parents, min_interest=factor, **asked)
    assert set(measures_of(found)) == naive.interesting(every, counts, parents, Fraction(factor))


def test_a_rule_that_its_group_predicts_is_dropped_and_traced():
    baskets, asked = spelled("ax ax ax a bx b b b"), {"min_count": 1, "taxonomy": GROUPS}
    found = [bateia.rules(baskets, min_interest=factor, **asked) for factor in (None, 1.5, 1.6)]
    assert list(map(len, found)) == [6, 4, 2]
    assert any("4 rules are left out" in note for note in found[2].notes)
    trace = str(found[2].trace())
    assert trace.count("a more general rule predicts it") == 4
    assert "beside its own group" in trace
    with pytest.raises(InputError, match="needs a taxonomy"):
        bateia.rules(baskets, min_interest=1.1)


def test_a_groups_rules_apply_to_its_items():
    found = bateia.rules(spelled("ax bx c"), min_count=2, taxonomy=GROUPS)
    assert [offer.item for offer in found.recommend(["a"])] == ["x"]
    assert found.recommend(["a", "x"]) == []


@pytest.mark.parametrize(
    ("min_count", "rules"), [(492, [410, 274, 178]), (99, [16_346, 9618, 5439])]
)
def test_interest_on_groceries(data, min_count, rules):
    asked = {"min_count": min_count, "min_confidence": 0.5, "max_consequent": None}
    asked["taxonomy"] = data("baskets/groceries-taxonomy.csv")
    path = data("baskets/groceries.csv")
    assert [len(bateia.rules(path, min_interest=r, **asked)) for r in (0, 1.1, 1.3)] == rules


def test_the_test_finds_a_rule_between_groups_and_none_in_noise():
    random = np.random.default_rng(0)
    groups = {f"i{item}": f"g{item // 10}" for item in range(200)}
    noise = [list(random.choice(list(groups), size)) for size in random.geometric(0.2, 4000)]
    assert len(bateia.rules(noise, taxonomy=groups)) == 0
    planted = noise + [[f"i{a}", f"i{10 + b}"] for a, b in random.integers(10, size=(250, 2))]
    first = bateia.rules(planted, taxonomy=groups).table.row(0)
    assert sorted(first[0] + first[1]) == ["g0", "g1"]
