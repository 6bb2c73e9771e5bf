"""Baskets to test on, and results in the form that naive.py gives them."""

import numpy as np
import pytest
from hypothesis import strategies as st

STORE = [["TV", "Tablet"]] * 3 + [["Tablet", "Smartphone"]] * 2 + [["Smartphone"]] * 2

each_miner = pytest.mark.parametrize("algorithm", ["auto", "apriori"])


def spelled(words):
    """A word is a basket, and a letter an item."""
    return [list(word) for word in words.split()]


def shop(seed, baskets, items, longest, kinds):
    """Unsorted baskets with repeated items, drawn unevenly from `kinds` different ones."""
    random = np.random.default_rng(seed)
    popularity = random.dirichlet(np.ones(items))
    pool = [
        random.choice(items, size, p=popularity).tolist()
        for size in random.integers(longest + 1, size=kinds)
    ]
    chosen = random.choice(kinds, baskets, p=random.dirichlet(np.ones(kinds)))
    return [[0], *(pool[kind] for kind in chosen)]


def _shops(baskets, items, longest, kinds):
    choices = map(st.sampled_from, (baskets, items, longest, kinds))
    return st.builds(shop, st.integers(0, 2**32), *choices)


tiny = st.lists(st.lists(st.sampled_from("abcdef"), max_size=7), min_size=1, max_size=12).filter(
    any
)
# Sizes on both sides of a 64-bit word; few kinds make heavy weights and perfect extensions.
small = tiny | _shops([20, 63, 64, 200], [3, 7], [4, 12], [3, 20, 300])
dense = _shops([65, 400], [9, 13], [12, 30], [2, 10, 150])
sparse = _shops([150, 900], [40, 300], [4, 7], [60, 2000])
any_shape = small | dense | sparse


def counts_of(found):
    counts = {tuple(items): count for items, count, _ in found.table.iter_rows()}
    assert len(counts) == len(found)
    return counts


def sides_of(rule):
    return tuple(rule["antecedent"]), tuple(rule["consequent"])


def measures_of(found):
    measures = found.table.drop("antecedent", "consequent").to_dicts()
    rules = dict(zip(map(sides_of, found.table.to_dicts()), measures, strict=True))
    assert len(rules) == len(found)
    return rules
