import re
from itertools import islice

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_iris, load_wine
from sklearn.tree import DecisionTreeClassifier

import bateia
from bateia.explanation.trees import threshold_trees
from tests.clustering import naive
from tests.clustering.tables import blobs, tables


@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_a_small_tree_reproduces_the_groups(load):
    rows = load().data
    found = bateia.cluster(rows, k=3)
    tree = found.tree()
    assert len(tree.rules) <= 6
    assert tree.agreement == np.mean(tree.predict(rows) == found.labels) >= 0.9


@settings(max_examples=25)
@given(rows=tables(least_rows=20), k=st.integers(2, 5))
def test_the_rules_as_written_give_the_figures_shown(rows, k):
    found = bateia.cluster(rows, k=k, method="kmeans", restarts=1)
    rules_met, hits = np.zeros(len(rows)), 0
    for cluster, rule, count, coverage, precision in found.tree().rules.rows():
        code = re.sub(r"x(\d+)", r"row[\1]", rule.replace("≤", "<=").replace(",", ""))
        met = np.array([eval(code, {"row": row}) for row in rows])
        right = np.count_nonzero(met & (found.labels == cluster))
        assert (count, coverage, precision) == (
            met.sum(),
            right / found.sizes[cluster],
            right / count,
        )
        rules_met, hits = rules_met + met, hits + right
    assert (rules_met == 1).all()
    assert found.tree().agreement == hits / len(rows)


def test_categories_in_rules():
    city = ["Natal", "Recife", "Recife", "Belém"] * 10
    table = pl.DataFrame({"city": city, "plan": ["basic", "full", "full", "basic"] * 10})
    tree = bateia.cluster(table, k=2).tree()
    assert tree.rules["rule"].to_list() == ["city ≠ Recife", "city = Recife"]
    assert tree.predict({"city": "Manaus", "plan": "full"}).tolist() == [0]


@pytest.mark.parametrize("seed", range(4))
def test_cart_equals_scikit_learns_without_rounding(monkeypatch, seed):
    monkeypatch.setattr(threshold_trees, "_SLACK", 0)
    rows, truth = blobs(300, features=3, groups=4, deviation=9, seed=seed)
    (leaves,) = islice(threshold_trees.cart(rows, truth), 4, 5)
    theirs = DecisionTreeClassifier(max_leaf_nodes=5).fit(rows, truth).apply(rows)
    assert sorted(len(leaf.members) for leaf in leaves) == sorted(np.unique_counts(theirs).counts)


@settings(max_examples=25)
@given(tables(least_rows=12, most_rows=60))
def test_imm_first_makes_the_fewest_mistakes_and_exkmc_lowers_the_cost(rows):
    labels = bateia.cluster(rows, k=3, method="kmeans", scale="none").labels
    centers = np.array([rows[labels == group].mean(axis=0) for group in range(3)])
    assert (naive.nearest(rows, centers) == labels).all()

    def mistakes(column, threshold):
        return np.sum((rows[:, column] > threshold) != (centers[labels, column] > threshold))

    fewest = min(
        mistakes(column, threshold)
        for column in range(rows.shape[1])
        for threshold in (*rows[:, column], *centers[:, column])
        if centers[:, column].min() <= threshold < centers[:, column].max()
    )
    costs = np.square(rows[:, None] - centers).sum(axis=2)
    trees = list(islice(threshold_trees.exkmc(rows, labels, costs), 4))
    first = trees[0][0].path[0]
    assert mistakes(first.column, first.threshold) == fewest
    totals = [sum(costs[leaf.members].sum(axis=0).min() for leaf in tree) for tree in trees]
    assert (np.diff(totals) <= 1e-9 * totals[0]).all()


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(2.45, 3.3, 3), (2874, 3120, 3000), (-0.4, 0.3, 0), (0.0121, 0.0128, 0.0124), (3, 4, 3)],
)
def test_thresholds_are_round(low, high, expected):
    assert threshold_trees.roundest(low, high) == pytest.approx(expected, rel=0.01)
