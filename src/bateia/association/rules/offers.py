"""What a set of rules offers for a basket."""

from collections.abc import Collection

import numpy as np

from bateia.association.rules.generation import RuleSet


def best_offers(rules: RuleSet, basket: Collection[int], n: int) -> dict[int, int]:
    """Up to `n` items not in the basket, best first, each with the position of its best rule."""
    tree, codes = rules.tree, rules.lattice.codes
    held = np.isin(codes, list(basket))
    inside = [np.ones(1, np.bool_)]
    for level in rules.lattice.levels:
        inside.append(inside[-1][level.parents] & held[level.items])
    in_basket = np.concatenate(inside)
    offers: dict[int, int] = {}
    apply = np.flatnonzero(in_basket[rules.antecedents] & ~in_basket[rules.consequents])
    for rule in apply[rules[apply].by_confidence()]:
        node = rules.consequents[rule]
        while node and len(offers) < n:
            if not held[tree.items[node]]:
                offers.setdefault(int(codes[tree.items[node]]), int(rule))
            node = tree.parents[node]
        if len(offers) == n:
            break
    return offers
