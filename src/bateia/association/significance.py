"""The test of a rule: is it stronger than chance and basket size explain?

Large baskets hold everything, so each item on the "if" side is judged by comparing the baskets
that have it with baskets that lack it and have as many other items.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from bateia.association.budget import LEAST_COUNT
from bateia.association.lattice import Tree
from bateia.association.rule_generation import RuleSet, Subsets, list_subsets
from bateia.association.strata import SizedBaskets, Strata, stratify
from bateia.association.tails import binomial_tail, fisher_tail
from bateia.runtime.arrays import Codes, Flags, Floats, Index
from bateia.runtime.blocks import spans
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.text import Message

_ERROR_RATE = 0.05
_PROMISING = 0.01


@dataclass(frozen=True)
class Evidence:
    """One entry a rule. A promising rule would pass if it were the only one tried."""

    expected: Floats
    p_value: Floats
    promising: Flags
    passed: Flags

    def __getitem__(self, chosen: np.ndarray | slice) -> "Evidence":
        return Evidence(*(column[chosen] for column in vars(self).values()))


def weigh_rules(rules: RuleSet, source: SizedBaskets, limits: Limits, workers: Workers) -> Evidence:
    expected, p_values, plain_p_values = figures = np.zeros((3, len(rules)))
    if len(rules):
        strata = stratify(source, rules.tree, rules.lattice.codes, limits, workers)
        shared = rules.antecedents, rules.consequents, rules.wholes, rules.tree
        subsets = list_subsets(rules.tree)
        workers.map(
            lambda part: _test(part.start, part.stop, *shared, subsets, strata, figures),
            spans(len(rules)),
            Message("rules.testing"),
        )
    items = max(int((source.item_counts >= LEAST_COUNT).sum()), len(rules.lattice.codes))
    plainly_so = plain_p_values < _ERROR_RATE
    promising = plainly_so & (p_values < _PROMISING)
    return Evidence(expected, p_values, promising, plainly_so & _survivors(rules, p_values, items))


def _survivors(rules: RuleSet, p_values: Floats, items: int) -> Flags:
    """Share the error rate among the sizes of rules (Webb, 2008), then step up within each size
    (Benjamini and Hochberg, 1995), against every rule that these items could have made."""
    sizes = rules.sizes(rules.wholes)
    longest_consequent = int(rules.sizes(rules.consequents).max(initial=1))
    layers = max(2, len(rules.lattice.levels) - 1)
    survivors = np.zeros(len(rules), np.bool_)
    for size in np.unique(sizes).tolist():
        layer = np.flatnonzero(sizes == size)
        splits = sum(math.comb(size, k) for k in range(1, min(longest_consequent + 1, size)))
        step = float(Fraction(_ERROR_RATE) / (layers * math.comb(items, size) * splits))
        # The two directions of a pair are one finding.
        counted = layer[np.unique(rules.wholes[layer], True)[1]] if size == 2 else layer
        rising = np.sort(p_values[counted])
        bound = rising[rising <= step * np.arange(1, len(rising) + 1)].max(initial=-1)
        survivors[layer] = p_values[layer] <= bound
    return survivors


@kernel
def _test(
    first: int,
    stop: int,
    antecedents: Codes,
    consequents: Codes,
    wholes: Codes,
    tree: Tree,
    subsets: Subsets,
    strata: Strata,
    figures: Floats,
) -> None:
    """Store each rule's expected count, p-value, and p-value that ignores basket size.

    A rule must beat each rule that is one item shorter, so it takes the worst of those results.
    """
    tallies = np.zeros((strata.bins[-1] + 1, 3))
    for rule in range(first, stop):
        left, right, whole = antecedents[rule], consequents[rule], wholes[rule]
        expected = p_value = 0.0
        plain = _fisher(tree, left, whole, np.int32(0), right)
        # Walk back through the items of both sets, to drop the same item from each.
        in_left, at_left = left, subsets.offsets[left + 1]
        in_whole, at_whole = whole, subsets.offsets[whole + 1]
        while in_left:
            at_whole -= 1
            if tree.items[in_whole] == tree.items[in_left]:
                at_left -= 1
                rest, rest_whole = subsets.nodes[at_left], subsets.nodes[at_whole]
                count, chance = _compare(strata, tallies, left, whole, rest, rest_whole)
                expected, p_value = max(expected, count), max(p_value, chance)
                plain = max(plain, _fisher(tree, left, whole, rest, rest_whole))
                in_left = tree.parents[in_left]
            in_whole = tree.parents[in_whole]
        if whole < tree.level_starts[3]:
            p_value = min(p_value, _compare(strata, tallies, right, whole, np.int32(0), left)[1])
        figures[0, rule], figures[1, rule], figures[2, rule] = expected, p_value, plain


@kernel_part
def _fisher(tree: Tree, left: Index, whole: Index, rest: Index, rest_whole: Index) -> float:
    counts = tree.counts
    return fisher_tail(
        np.float64(counts[whole]),
        np.float64(counts[left]),
        np.float64(counts[rest_whole]),
        np.float64(counts[rest]),
    )


@kernel_part
def _compare(
    strata: Strata, tallies: Floats, left: Index, whole: Index, rest: Index, rest_whole: Index
) -> tuple[float, float]:
    """The expected count and p-value of the rule `left` to `whole`, against the shorter rule
    `rest` to `rest_whole`. `tallies` is zeros, before and after."""
    holders, pooled, hits = 0, 1, 2
    counts = strata.counts
    observed = expected = trials = 0.0
    for stratum in range(len(strata.bins)):
        with_item, without = strata.bins_less_one[stratum], strata.bins[stratum]
        observed += counts[whole, stratum]
        tallies[with_item, holders] += counts[left, stratum]
        tallies[with_item, pooled] += counts[left, stratum]
        tallies[with_item, hits] += counts[whole, stratum]
        tallies[without, pooled] += counts[rest, stratum] - counts[left, stratum]
        tallies[without, hits] += counts[rest_whole, stratum] - counts[whole, stratum]
    for size in range(len(tallies)):
        if tallies[size, holders]:
            expected += tallies[size, holders] * tallies[size, hits] / tallies[size, pooled]
            trials += min(tallies[size, holders], tallies[size, hits])
        tallies[size, holders] = tallies[size, pooled] = tallies[size, hits] = 0
    if observed < expected + 1:
        return expected, 1.0
    return expected, binomial_tail(observed, trials, expected / trials)
