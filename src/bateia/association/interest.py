"""Drop the rules that a more general rule predicts (Srikant and Agrawal, 1995).

An *ancestor* of a rule has groups in the place of some of its nodes. If each node took its usual
share of its group, the rule's count and confidence would follow from the ancestor's.
"""

from fractions import Fraction
from math import prod

import numpy as np

from bateia.association.lattice import Lattice
from bateia.association.rows import find_rows
from bateia.association.taxonomy import Taxonomy, substituted
from bateia.runtime.arrays import Codes, Flags, Ints
from bateia.runtime.jit import kernel

_COPIES_AT_ONCE = 2_000_000
_NEAR_TIE = 1e-9


def interesting(
    lattice: Lattice,
    antecedents: Codes,
    consequents: Codes,
    wholes: Codes,
    taxonomy: Taxonomy,
    factor: Fraction,
) -> Flags:
    """Which rules, given as nodes of the lattice's tree, beat by this factor what each of their
    nearest kept ancestors predicts."""
    starts = np.cumsum([1, *map(len, lattice.levels)])
    counts = np.concatenate([[0], *(level.counts for level in lattice.levels)])
    node_counts = np.zeros(taxonomy.nodes, np.int64)
    node_counts[lattice.codes] = counts[1 : len(lattice.codes) + 1]
    shapes = np.searchsorted(starts, [antecedents, consequents], "right").T
    kept = np.ones(len(wholes), np.bool_)
    for left, right in np.unique(shapes, axis=0):
        chosen = np.flatnonzero((shapes == (left, right)).all(axis=1))
        sides = (left, antecedents[chosen]), (right, consequents[chosen])
        rules = np.hstack([lattice.members[n - 1][nodes - starts[n - 1]] for n, nodes in sides])
        specific, general = _ancestors(rules, left, taxonomy)
        # A rule predicts a count, or a confidence, in proportion to its nodes' counts.
        both, sizes = counts[wholes[chosen]], node_counts[rules]
        per_confidence = np.column_stack([counts[antecedents[chosen]], sizes[:, left:]])
        beats = _exceeds(both, sizes, specific, general, factor)
        beats |= _exceeds(both, per_confidence, specific, general, factor)
        general_first = np.argsort(taxonomy.lineages.sizes[rules].sum(axis=1), kind="stable")
        bounds = np.searchsorted(specific, np.arange(len(rules) + 1))
        kept[chosen] = _keep(general_first, bounds, general, beats)
    return kept


def _ancestors(rules: Codes, left: int, taxonomy: Taxonomy) -> tuple[Ints, Ints]:
    """Pairs of a rule and an ancestor of it, as rows of `rules`, in the order of the former."""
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
    """Whether the specific rule's count over its divisors is `factor` times the general one's."""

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
