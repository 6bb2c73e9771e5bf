"""The test of a rule: is it stronger than chance and basket size explain?

Large baskets hold everything, so each item on the "if" side is judged by comparing the baskets
that have it with baskets that lack it and have as many other items. That comparison alone invents
links where items exclude each other, so a rule must be surprising by the plain counts too.
A table's rows have no size to allow for, and are judged by the plain counts of their known rows.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bateia.association.data.lattice import PrefixTree
from bateia.association.data.strata import SizedBaskets, Strata, stratify
from bateia.association.mining.budget import LEAST_COUNT
from bateia.association.rules.columns import Columns, count_known
from bateia.association.rules.generation import RuleSet, Subsets, list_subsets
from bateia.association.rules.tails import binomial_tail, fisher_tail
from bateia.runtime.arrays import Codes, Flags, Floats, Index, Ints
from bateia.runtime.blocks import spans
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.text import Message

# Both are conventional levels. `python -m benchmarks tested_rules` counts the false rules.
_ERROR_RATE = 0.05
_PROMISING = 0.01


@dataclass(frozen=True)
class RuleTests:
    """The outcome of the test, one entry a rule. A promising rule would pass if tried alone."""

    expected: Floats
    p_value: Floats
    promising: Flags
    passed: Flags

    def __getitem__(self, chosen: np.ndarray | slice) -> "RuleTests":
        return RuleTests(*(column[chosen] for column in vars(self).values()))


class _Shorter(NamedTuple):
    """The rules with one item fewer on the "if" side; rule r's are at `bounds[r]:bounds[r + 1]`."""

    bounds: Ints
    antecedents: Codes
    wholes: Codes


def weigh_rules(
    rules: RuleSet, source: SizedBaskets, columns: Columns | None, limits: Limits, workers: Workers
) -> RuleTests:
    """Test each rule. `columns` is given if the baskets are the rows of a table."""
    if not len(rules):
        expected, p_values = np.zeros((2, 0))
    elif columns:
        expected, p_values = _test_on_table(rules, source, columns, workers)
    else:
        expected, p_values = _test_on_baskets(rules, source, limits, workers)
    return RuleTests(expected, p_values, p_values < _PROMISING, survivors(rules, p_values, source))


def _test_on_table(
    rules: RuleSet, source: SizedBaskets, columns: Columns, workers: Workers
) -> Floats:
    """Give each rule's count under independence, and its p-value."""
    shorter = shorter_rules(rules, list_subsets(rules.tree))
    wholes = np.tile(rules.wholes, 4), np.tile(rules.wholes.repeat(np.diff(shorter.bounds)), 2)
    held = _nodes_to_count(rules, shorter)
    counts = count_known(rules, held, np.concatenate(wholes), source, columns, workers)
    independent, _, p_values = _by_plain_counts(counts, shorter.bounds)
    return np.stack([independent, p_values])


def _test_on_baskets(
    rules: RuleSet, source: SizedBaskets, limits: Limits, workers: Workers
) -> Floats:
    """Give each rule's expected count and p-value: the larger, by size or by plain counts."""
    tree = rules.tree
    strata = stratify(source, tree, rules.lattice.codes, limits, workers)
    subsets = list_subsets(tree)

    def test(span: slice) -> Floats:
        part = rules[span]
        shorter = shorter_rules(part, subsets)
        counts = tree.counts[_nodes_to_count(part, shorter)].astype(np.int64)
        by_size = _by_size(part.antecedents, part.consequents, part.wholes, tree, shorter, strata)
        figures: Floats = np.maximum(by_size, _by_plain_counts(counts, shorter.bounds)[1:])
        return figures

    return np.hstack(workers.map(test, spans(len(rules)), Message("rules.testing")))


def shorter_rules(rules: RuleSet, subsets: Subsets) -> _Shorter:
    """List, for each rule, those with one item fewer on the "if" side."""
    bounds = np.concatenate([[0], np.cumsum(rules.sizes(rules.antecedents))])
    shorter = _Shorter(bounds, *np.empty((2, bounds[-1]), np.int32))
    _list_shorter(rules.antecedents, rules.wholes, rules.tree, subsets, shorter)
    return shorter


def _nodes_to_count(rules: RuleSet, shorter: _Shorter) -> Codes:
    """List the itemsets whose counts `_by_plain_counts` takes, end to end."""
    own = rules.wholes, rules.antecedents, rules.consequents, np.zeros_like(rules.wholes)
    return np.concatenate([*own, shorter.wholes, shorter.antecedents])


def _by_plain_counts(counts: Ints, bounds: Ints) -> Floats:
    """Give each rule's count under independence; then the largest expected count, and the largest
    of Fisher's p-values, against all baskets and against each shorter rule."""
    own, of_shorter = np.split(counts.astype(np.float64), [4 * (len(bounds) - 1)])
    both, left, right, baskets = own.reshape(4, -1)
    hits, holders = of_shorter.reshape(2, -1)
    each = np.diff(bounds)
    independent = left * right / baskets
    expected = np.maximum.reduceat(left.repeat(each) * hits / holders, bounds[:-1])
    against_shorter = _fisher(both.repeat(each), left.repeat(each), hits, holders)
    p_values = np.maximum.reduceat(against_shorter, bounds[:-1])
    p_values = np.maximum(p_values, _fisher(both, left, right, baskets))
    return np.stack([independent, np.maximum(independent, expected), p_values])


def survivors(rules: RuleSet, p_values: Floats, source: SizedBaskets) -> Flags:
    """Share the error rate among the sizes of rules (Webb, 2008), then step up within each size
    (Benjamini and Hochberg, 1995), against every rule that these items could have made."""
    items = max(int((source.item_counts >= LEAST_COUNT).sum()), len(rules.lattice.codes))
    sizes = rules.sizes(rules.wholes)
    longest_consequent = int(rules.sizes(rules.consequents).max(initial=1))
    layers = max(2, len(rules.lattice.levels) - 1)
    passed = np.zeros(len(rules), np.bool_)
    for size in np.unique(sizes).tolist():
        layer = np.flatnonzero(sizes == size)
        splits = sum(math.comb(size, k) for k in range(1, min(longest_consequent + 1, size)))
        step = float(Fraction(_ERROR_RATE) / (layers * math.comb(items, size) * splits))
        # The two directions of a pair are one finding.
        counted = layer[np.unique(rules.wholes[layer], True)[1]] if size == 2 else layer
        rising = np.sort(p_values[counted])
        bound = rising[rising <= step * np.arange(1, len(rising) + 1)].max(initial=-1)
        passed[layer] = p_values[layer] <= bound
    return passed


@kernel
def _list_shorter(
    antecedents: Codes, wholes: Codes, tree: PrefixTree, subsets: Subsets, shorter: _Shorter
) -> None:
    """Fill in `shorter`, whose bounds are set."""
    for rule in range(len(wholes)):
        left, whole, at = antecedents[rule], wholes[rule], shorter.bounds[rule]
        # Walk back through the items of both sets, to drop the same item from each.
        at_left, at_whole = subsets.offsets[left + 1], subsets.offsets[whole + 1]
        while left:
            at_whole -= 1
            if tree.items[whole] == tree.items[left]:
                at_left -= 1
                shorter.antecedents[at] = subsets.nodes[at_left]
                shorter.wholes[at] = subsets.nodes[at_whole]
                at += 1
                left = tree.parents[left]
            whole = tree.parents[whole]


@kernel
def _fisher(both: Floats, left: Floats, right: Floats, baskets: Floats) -> Floats:
    p_values = np.empty(len(both))
    for at in range(len(both)):
        p_values[at] = fisher_tail(both[at], left[at], right[at], baskets[at])
    return p_values


@kernel
def _by_size(
    antecedents: Codes,
    consequents: Codes,
    wholes: Codes,
    tree: PrefixTree,
    shorter: _Shorter,
    strata: Strata,
) -> Floats:
    """Give each rule's expected count and p-value among baskets of like size.

    A rule must beat each rule that is one item shorter, so it takes the worst of those results.
    """
    figures = np.empty((2, len(wholes)))
    tallies = np.zeros((strata.bins[-1] + 1, 3))
    for rule in range(len(wholes)):
        left, right, whole = antecedents[rule], consequents[rule], wholes[rule]
        expected = p_value = 0.0
        for at in range(shorter.bounds[rule], shorter.bounds[rule + 1]):
            rest, rest_whole = shorter.antecedents[at], shorter.wholes[at]
            count, chance = _compare(strata, tallies, left, whole, rest, rest_whole)
            expected, p_value = max(expected, count), max(p_value, chance)
        if whole < tree.level_starts[3]:
            p_value = min(p_value, _compare(strata, tallies, right, whole, np.int32(0), left)[1])
        figures[0, rule], figures[1, rule] = expected, p_value
    return figures


@kernel_part
def _compare(
    strata: Strata, tallies: Floats, left: Index, whole: Index, rest: Index, rest_whole: Index
) -> tuple[float, float]:
    """Give the expected count and p-value of the rule `left` to `whole`, against the shorter rule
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
