"""Drop the rules that a more general rule predicts (Srikant and Agrawal, 1995).

An *ancestor* of a rule has groups in the place of some of its nodes. If each node took its usual
share of its group, the rule's count and confidence would follow from the ancestor's.
"""

from fractions import Fraction
from math import prod

import numpy as np

from bateia.association.data.itemset_rows import find_rows
from bateia.association.data.taxonomy import Taxonomy, substituted
from bateia.association.rules.generation import RuleSet
from bateia.runtime.arrays import Codes, Flags, Ints
from bateia.runtime.jit import kernel

_COPIES_AT_ONCE = 2_000_000  # a judgement, which bounds memory and changes no answer
_NEAR_TIE = 1e-9  # well above rounding error; nearer ties are settled in exact fractions


def interesting(found: RuleSet, taxonomy: Taxonomy, factor: Fraction) -> Flags:
    """Flag the rules that beat, by this factor, what their nearest kept ancestors predict."""
    lattice, starts, counts = found.lattice, found.tree.level_starts, found.counts
    node_counts = np.zeros(taxonomy.nodes, np.int64)
    node_counts[lattice.codes] = found.tree.counts[1 : len(lattice.codes) + 1]
    lefts, rights = found.sizes(found.antecedents), found.sizes(found.consequents)
    shapes = lefts * len(starts) + rights
    kept = np.ones(len(found), np.bool_)
    for shape in np.unique(shapes).tolist():
        chosen = np.flatnonzero(shapes == shape)
        left, right = divmod(shape, len(starts))
        sides = (left, found.antecedents[chosen]), (right, found.consequents[chosen])
        rules = np.hstack([lattice.members[n - 1][nodes - starts[n]] for n, nodes in sides])
        specific, general = _ancestors(rules, left, taxonomy)
        # A rule predicts a count, or a confidence, in proportion to its nodes' counts.
        both, sizes = counts.both[chosen], node_counts[rules]
        per_confidence = np.column_stack([counts.left[chosen], sizes[:, left:]])
        beats = _exceeds(both, sizes, specific, general, factor)
        beats |= _exceeds(both, per_confidence, specific, general, factor)
        general_first = np.argsort(taxonomy.lineages.sizes[rules].sum(axis=1), kind="stable")
        bounds = np.searchsorted(specific, np.arange(len(rules) + 1))
        kept[chosen] = _keep(general_first, bounds, general, beats)
    return kept


def _ancestors(rules: Codes, left: int, taxonomy: Taxonomy) -> tuple[Ints, Ints]:
    """Pair each rule with its ancestors, as rows of `rules`, in the order of the former."""
    ways = np.cumsum(taxonomy.lineages.sizes[rules].prod(axis=1, dtype=np.float64))
    cuts = np.flatnonzero(np.diff(ways // _COPIES_AT_ONCE)) + 1
    pairs = []
    for specific in np.split(np.arange(len(rules)), cuts):
        copies = rules[specific]
        for column in range(rules.shape[1]):
            sources, copies = substituted(copies, column, taxonomy.lineages)
            specific = specific[sources]
        copies[:, :left].sort(axis=1)
        copies[:, left:].sort(axis=1)
        general = find_rows(rules, copies)
        pairs.append(np.stack([specific, general])[:, (general >= 0) & (general != specific)])
    specific, general = np.hstack(pairs)
    return specific, general.copy()


def _exceeds(
    counts: Ints, divisors: Ints, specific: Ints, general: Ints, factor: Fraction
) -> Flags:
    """Tell if the specific rule's count over its divisors is `factor` times the general one's."""

    def exact(rule: int) -> Fraction:
        return Fraction(int(counts[rule]), prod(divisors[rule].tolist()))

    logs = np.log(counts) - np.log(divisors).sum(axis=1)
    margins = np.exp(logs[specific] - logs[general]) - float(factor)
    exceeds: Flags = margins >= 0
    for tie in np.flatnonzero(np.abs(margins) < _NEAR_TIE * float(factor)):
        exceeds[tie] = exact(specific[tie]) >= factor * exact(general[tie])
    return exceeds


@kernel
def _keep(order: Ints, bounds: Ints, ancestors: Ints, beats: Flags) -> Flags:
    """Keep each rule that beats its nearest kept ancestors, going from general to specific."""
    kept = np.zeros(len(order), np.bool_)
    # An ancestor is far from a rule if another kept ancestor lies between the two.
    far_from = np.full(len(order), -1, np.int64)
    for rule in order:
        for at in range(bounds[rule], bounds[rule + 1]):
            if kept[ancestors[at]]:
                for above in range(bounds[ancestors[at]], bounds[ancestors[at] + 1]):
                    far_from[ancestors[above]] = rule
        kept[rule] = True
        for at in range(bounds[rule], bounds[rule + 1]):
            if kept[ancestors[at]] and far_from[ancestors[at]] != rule and not beats[at]:
                kept[rule] = False
    return kept
