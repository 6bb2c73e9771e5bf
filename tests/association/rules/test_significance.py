from collections import Counter
from math import log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bateia
from bateia.association.mining import budget
from benchmarks.tested_rules import STRUCTURELESS, false_rules, shuffled
from tests.association import naive
from tests.association.baskets import STORE, any_shape, each_miner, measures_of, shop, sides_of
from tests.association.rules import naive_evidence


def unrelated(seed, baskets=3000, items=30):
    """Sizes vary widely, so that every pair has a lift well over 1."""
    random = np.random.default_rng(seed)
    held = random.random((baskets, items)) < random.beta(1.2, 7, (baskets, 1))
    return [set(np.flatnonzero(row).tolist()) for row in held]


def planted(seed, links=(({0}, 1), ({2, 3}, 4)), strength=0.8, **shape):
    random, baskets = np.random.default_rng([seed, 1]), unrelated(seed, **shape)
    for basket in baskets:
        for causes, effect in links:
            if causes <= basket and random.random() < strength:
                basket.add(effect)
    return baskets


def wholes(rules):
    return [frozenset(left + right) for left, right in rules]


@pytest.mark.slow
@settings(max_examples=30)
@given(any_shape, st.integers(1, 3), st.sampled_from([1, 2]))
def test_evidence_equals_its_definition(baskets, min_count, max_consequent):
    found = bateia.rules(baskets, min_count=min_count, max_size=4, max_consequent=max_consequent)
    table = found.measures("expected", "p_value").sort("p_value", maintain_order=True)
    assert len(table) == len(found)
    others = table.sample(min(len(table), 5), seed=0)
    for rule in table.head(3).vstack(others).to_dicts():
        expected, p_value = naive_evidence.evidence(baskets, *sides_of(rule))
        assert (rule["expected"], rule["p_value"]) == pytest.approx((expected, p_value), 1e-8, 0)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_the_rules_kept_equal_their_definition(seed):
    links = ({0}, 1), ({2}, 3), ({1}, 5), ({4, 6}, 7)
    baskets = planted(seed, links, strength=0.7, baskets=900, items=8)
    candidates = naive.rules(baskets, min_count=5, max_size=3)
    passing = naive_evidence.passing(baskets, candidates)
    assert 0 < len(passing) < len(candidates)
    asked = {"min_count": 5, "max_size": 3}
    assert set(measures_of(bateia.rules(baskets, significant=True, **asked))) == passing
    assert bateia.rules(baskets, **asked).to_dict()["summary"]["passing"] == len(passing)

    found = measures_of(bateia.rules(baskets))
    assert set(found) <= passing
    assert Counter(wholes(found)) == Counter(set(wholes(passing)))
    for rule, whole in zip(passing, wholes(passing), strict=True):
        shown = list(found.values())[wholes(found).index(whole)]
        assert shown["confidence"] >= float(candidates[rule]["confidence"])
    pairs = [(rule["count"], rule["expected"]) for rule in found.values()]
    strengths = [seen * log(seen / expected) - seen + expected for seen, expected in pairs]
    assert strengths == sorted(strengths, reverse=True)


def test_planted_rules_are_found_and_not_padded():
    found = set(wholes(measures_of(bateia.rules(planted(0, baskets=12_000)))))
    assert {frozenset({0, 1}), frozenset({2, 3, 4})} <= found
    assert all(whole <= {0, 1} or whole <= {2, 3, 4} for whole in found)


@pytest.mark.slow
@pytest.mark.parametrize("kind", STRUCTURELESS)
def test_baskets_with_no_associations_seldom_give_a_rule(kind):
    assert np.count_nonzero(false_rules(kind, files=8)) <= 1


def main_and_companion(seed):
    """One of 5 main items, mostly with its companion, and up to 3 of 20 extras."""
    random = np.random.default_rng(seed)
    return [
        [main, *[main + 5] * (random.random() < 0.75), *extras[: random.integers(4)]]
        for main in random.integers(5, size=900).tolist()
        for extras in [(10 + random.permutation(20)).tolist()]
    ]


def test_items_that_exclude_each_other_add_no_rules_to_the_true_ones():
    true = {frozenset({main, main + 5}) for main in range(5)}
    found = [set(wholes(measures_of(bateia.rules(main_and_companion(s))))) for s in range(20)]
    assert all(true <= rules for rules in found)
    # The error rate of 5% is a share of the rules found, so a few seeds may have a sixth.
    assert sum(len(rules - true) for rules in found) <= 0.05 * sum(map(len, found))


@pytest.mark.slow
def test_basket_size_alone_makes_no_rules():
    assert len(bateia.rules(unrelated(0), min_support=0.01, min_lift=1.3, max_size=2)) > 700
    assert sum(len(bateia.rules(unrelated(seed))) > 0 for seed in range(20)) <= 1


@pytest.mark.parametrize("odd_ones", [[], [range(24)] * 60, [[0]] * 60])
def test_rows_of_one_size_are_compared_with_each_other(odd_ones):
    values = np.random.default_rng(0).integers(4, size=(2000, 6))
    values[:800, 1] = values[:800, 0]
    found = bateia.rules([*(values + 4 * np.arange(6)).tolist(), *odd_ones], max_size=2)
    assert set(wholes(measures_of(found))) == {frozenset({k, k + 4}) for k in range(4)}


def test_groceries_and_its_shuffles(data):
    path = data("baskets/groceries.csv")
    found = bateia.rules(path)
    assert len(found) == 58
    first = found.to_dict()["summary"]["highlights"]
    assert [(*r["antecedent"], r["count"], round(r["expected"])) for r in first[:3]] == [
        ("liquor", 46, 9),
        ("flour", 49, 13),
        ("Instant food products", 30, 5),
    ]
    shown = [item for rule in first for side in sides_of(rule) for item in side]
    assert len(shown) == len(set(shown)) >= 20
    baskets = [line.split(",") for line in path.read_text().splitlines()]
    random = np.random.default_rng(0)
    assert [len(bateia.rules(shuffled(baskets, random))) for _ in range(3)] == [0, 0, 0]


def test_a_shuffle_keeps_sizes_and_counts():
    before = planted(0, baskets=301)
    after = shuffled(before, np.random.default_rng(0))
    assert sorted(map(len, after)) == sorted(map(len, before))
    assert naive.itemsets(after, 1, 1) == naive.itemsets(before, 1, 1)
    assert naive.itemsets(after, 1, 2)[0, 1] < 0.7 * naive.itemsets(before, 1, 2)[0, 1]


def test_leads_are_offered_only_when_nothing_is_confirmed(run, write):
    baskets = planted(0, [({0}, 1)], strength=0.4, baskets=600)
    found = bateia.rules(baskets)
    leads = found.to_dict()["summary"]["leads"]
    assert len(found) == len(found.table) == 0
    assert {0, 1} in wholes(map(sides_of, leads))
    assert all(lead["p_value"] < 0.01 for lead in leads)
    assert bateia.rules(planted(0)).to_dict()["summary"]["leads"] == []
    _, out, _ = run("rules", write("\n".join(",".join(f"i{n}" for n in b) for b in baskets)))
    assert out.startswith("No association")
    assert "Unconfirmed" in out


def test_other_thresholds_filter_the_rules_that_pass(examples):
    path = examples / "bakery.csv"
    table = bateia.rules(path).table
    for name, bound in (("confidence", 0.7), ("lift", 3)):
        narrowed = bateia.rules(path, **{f"min_{name}": bound}).table
        assert narrowed.equals(table.filter(table[name] >= bound))
        assert 0 < len(narrowed) < len(table)


def test_a_required_side_turns_a_rule_round(examples):
    path, rule = examples / "bakery.csv", (("ham",), ("cheese",))
    assert rule not in measures_of(bateia.rules(path))
    assert rule in measures_of(bateia.rules(path, antecedent="ham"))


def test_the_test_is_not_run_unasked(monkeypatch):
    monkeypatch.setattr("bateia.association.rules.significance.stratify", None)
    for asked in ({"min_count": 1}, {"significant": False}):
        found = bateia.rules(STORE, **asked)
        assert len(found.measures("jaccard")) == 4
        assert "p_value" not in found.table.columns
        assert "not tested" in " ".join(found.notes)


@pytest.mark.slow
@each_miner
@pytest.mark.parametrize("overshoot", [10, -1])
@pytest.mark.parametrize(("sets", "longest"), [(40, 3), (25, 4), (10**4, 3)])
def test_counts_are_the_lowest_within_budget(monkeypatch, algorithm, overshoot, sets, longest):
    monkeypatch.setattr(budget, "SETS_PER_SIZE", sets)
    monkeypatch.setattr(budget, "_OVERSHOOT", overshoot)
    baskets = shop(1, 900, 16, 14, 700)
    itemsets, counts = naive.itemsets(baskets, 5, longest), [5]
    for size in range(2, longest + 1):
        falling = sorted((n for items, n in itemsets.items() if len(items) == size), reverse=True)
        counts.append(max(counts[-1], falling[sets] + 1 if len(falling) > sets else 0))
    found = bateia.rules(baskets, significant=False, max_size=longest, algorithm=algorithm)
    assert found.to_dict()["summary"]["min_counts"] == counts[1:]
    assert {sides: rule["count"] for sides, rule in measures_of(found).items()} == {
        (left, right): rule["count"]
        for (left, right), rule in naive.rules(baskets, min_count=5, max_size=longest).items()
        if rule["count"] >= counts[len(left)]
    }


def test_a_few_huge_baskets_do_not_break_the_budget():
    baskets = [*planted(0), *[range(100, 2100)] * 5]
    found = bateia.rules(baskets)
    assert found.to_dict()["summary"]["min_counts"] == [6, 6]
    assert {0, 1} in wholes(measures_of(found))


def test_any_number_of_threads_gives_the_same_bits():
    baskets = planted(0, baskets=20_000, items=60)
    one, two = (bateia.rules(baskets, threads=threads).table for threads in (1, 2))
    assert len(one)
    assert one.equals(two)


def test_counts_by_size_are_limited():
    with pytest.raises(bateia.LimitError, match="--limit cells=N"):
        bateia.rules(planted(0), limits=bateia.Limits(cells=1000))
