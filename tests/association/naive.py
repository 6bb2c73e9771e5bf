"""Itemsets, rules and offers straight from their definitions, in exact arithmetic."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from math import inf, prod


def subsets(items, largest=None):
    items = sorted(set(items))
    sizes = range(1, min(len(items), largest or len(items)) + 1)
    return [subset for size in sizes for subset in combinations(items, size)]


def itemsets(baskets, min_count, max_size=None):
    counts = Counter()
    for basket, repeats in Counter(map(frozenset, baskets)).items():
        for subset in subsets(basket, max_size):
            counts[subset] += repeats
    return {items: count for items, count in counts.items() if count >= min_count}


def apriori_candidates(baskets, min_count):
    """By size: all items, then the sets whose every subset one item shorter is frequent."""
    frequent = itemsets(baskets, min_count)
    singles = [items[0] for items in frequent if len(items) == 1]
    extended = {tuple(sorted({*items, item})) for items in frequent for item in singles}
    sizes = Counter(
        len(items)
        for items in extended
        if len(items) > 1 and all(part in frequent for part in combinations(items, len(items) - 1))
    )
    return [len(set().union(*baskets)), *(sizes[size] for size in sorted(sizes))]


def rules(
    baskets,
    *,
    min_count=1,
    min_support=0,
    min_antecedent_support=0,
    min_confidence=0,
    min_lift=0,
    max_size=None,
    max_antecedent=None,
    max_consequent=1,
):
    """The measures of each rule, by (antecedent, consequent)."""
    counts = itemsets(baskets, min_count, max_size)
    share = {items: Fraction(count, len(baskets)) for items, count in counts.items()}
    found = {}
    for whole in counts:
        for right in subsets(whole, max_consequent):
            left = tuple(item for item in whole if item not in right)
            if not 0 < len(left) <= (max_antecedent or inf):
                continue
            confidence = share[whole] / share[left]
            if (
                share[whole] >= min_support
                and share[left] >= min_antecedent_support
                and confidence >= min_confidence
                and confidence / share[right] >= min_lift
            ):
                found[left, right] = {
                    "count": counts[whole],
                    "support": share[whole],
                    "antecedent_support": share[left],
                    "confidence": confidence,
                    "lift": confidence / share[right],
                    "leverage": share[whole] - share[left] * share[right],
                    "conviction": (1 - share[right]) / (1 - confidence) if confidence < 1 else inf,
                }
    return found


def offers(rules, basket):
    """For each item on offer, the confidence, count and lift of its best rule."""
    best = {}
    for (left, right), rule in rules.items():
        if set(left) <= set(basket):
            merit = rule["confidence"], rule["count"], rule["lift"]
            for item in set(right) - set(basket):
                best[item] = max(best.get(item, merit), merit)
    return best


def of_kind(counts, kind):
    """The itemsets with no frequent superset, or none of the same count."""
    absorbed = {
        subset
        for items, count in counts.items()
        for subset in combinations(items, len(items) - 1)
        if kind == "maximal" or (kind == "closed" and counts.get(subset) == count)
    }
    return {items: count for items, count in counts.items() if items not in absorbed}


def ancestors(node, parents):
    return {far for near in parents.get(node, ()) for far in {near} | ancestors(near, parents)}


def extended(baskets, parents):
    return [set(basket).union(*(ancestors(item, parents) for item in basket)) for basket in baskets]


def unrelated(items, parents):
    return not any(ancestors(item, parents) & set(items) for item in items)


def generalised_itemsets(baskets, parents, min_count, max_size=None):
    counts = itemsets(extended(baskets, parents), min_count, max_size)
    return {items: count for items, count in counts.items() if unrelated(items, parents)}


def interesting(rules, counts, parents, factor):
    """Of (antecedent, consequent) pairs, those that their nearest kept ancestors do not predict."""

    def generalised(side):
        choices = product(*({node} | ancestors(node, parents) for node in side))
        return {tuple(sorted(choice)) for choice in choices}

    def share(side, general):
        return Fraction(*(prod(counts[node,] for node in nodes) for nodes in (side, general)))

    def beats(rule, general):
        count, predicted = (counts[tuple(sorted(left + right))] for left, right in (rule, general))
        predicted *= share(rule[1], general[1]) * factor
        return count >= predicted * share(rule[0], general[0]) or (
            Fraction(count, counts[rule[0]]) >= predicted / counts[general[0]]
        )

    above = {rule: set(product(*map(generalised, rule))) - {rule} for rule in rules}
    kept = set()
    for rule in sorted(rules, key=lambda rule: len(above[rule])):
        near = (above[rule] & kept).difference(*(above[other] for other in above[rule] & kept))
        if all(beats(rule, general) for general in near):
            kept.add(rule)
    return kept
