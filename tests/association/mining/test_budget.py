"""The count that is chosen when none is given, and the notes when a count finds nothing."""

from collections import Counter

import numpy as np
import pytest

import bateia
from bateia.association.mining import budget
from tests.association import naive
from tests.association.baskets import STORE


def sizes(found):
    return Counter(found.table["items"].list.len())


def dense(seed=0):
    held = np.random.default_rng(seed).random((150, 12)) < 0.7
    return [np.flatnonzero(row).tolist() for row in held]


@pytest.mark.parametrize(("items", "listed"), [(300, {1: 300}), (30, {1: 30, 2: 435})])
def test_sets_that_tie_past_the_budget_are_left_out(items, listed):
    baskets = [range(items)] * 200
    found = bateia.itemsets(baskets)
    assert sizes(found) == listed
    assert f"Sets of {len(listed) + 1} or more items are left out" in found.notes[-1]
    assert "min_count=200" in found.notes[-1]
    assert sizes(bateia.itemsets(baskets, kind="closed")) == {items: 1}


@pytest.mark.parametrize(
    ("kind", "max_size"), [("all", None), ("all", 5), ("closed", None), ("closed", 5)]
)
def test_every_size_is_within_the_budget(monkeypatch, kind, max_size):
    monkeypatch.setattr(budget, "LISTED_PER_SIZE", 70)
    found = bateia.itemsets(dense(), kind=kind, max_size=max_size)
    assert 0 < max(count for size, count in sizes(found).items() if size > 1) <= 70
    longest = max_size or (3 if kind == "all" else None)
    lower = found._mined.min_count - 1
    more = bateia.itemsets(dense(), kind=kind, max_size=longest, min_count=lower)
    assert max(sizes(more).values()) > 70


def test_maximal_sets_are_within_the_budget(monkeypatch):
    monkeypatch.setattr(budget, "LISTED_PER_SIZE", 70)
    baskets = dense() * 3
    assert max(sizes(bateia.itemsets(baskets, kind="maximal", min_count=20)).values()) > 70
    monkeypatch.setattr(budget, "LEAST_COUNT", 20)
    assert 0 < max(sizes(bateia.itemsets(baskets, kind="maximal")).values()) <= 70


def test_closed_sets_that_tie_are_left_out_too():
    baskets = [[2 * pair, 2 * pair + 1] for pair in range(1001)] * 5
    found = bateia.itemsets(baskets, kind="closed")
    assert len(found) == 0
    assert "min_count=5 " in found.notes[-1]


@pytest.mark.parametrize(("items", "size"), [(100, 3), (500, 2)])
def test_rules_say_which_sizes_tie(items, size):
    found = bateia.rules([range(items)] * 200, significant=False)
    notes = " ".join(found.notes)
    assert len(found) == (items * (items - 1) if size == 3 else 0)
    assert f"Rules of {size} or more items are left out" in notes
    assert "201" not in notes
    assert "lower" not in notes


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
def test_no_itemset_gives_the_best_support(kind):
    note = bateia.itemsets(STORE, min_support=0.9, kind=kind, max_size=2).notes[-1]
    assert "Tablet, is in 5, a support of 71.4%" in note


@pytest.mark.parametrize("required", [[], [3], [3, 4]])
def test_no_rule_gives_the_best_support(required):
    counts = naive.itemsets(dense(), 1, 3)
    size = max(len(required), 1) + 1
    best = max(n for items, n in counts.items() if len(items) == size and {*required} <= {*items})
    for count in (best + 1, 150):
        found = bateia.rules(dense(), min_count=count, antecedent=required)
        assert f"or min_count={best} " in found.notes[-1]
    assert len(bateia.rules(dense(), min_count=best, antecedent=required))


def test_a_lower_support_is_not_advised_where_it_cannot_help():
    found = bateia.rules([["a"], ["b"]] * 5, min_count=3)
    assert "would not help" in found.notes[-1]
