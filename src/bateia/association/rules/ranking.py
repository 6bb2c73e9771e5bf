"""Which rules come first."""

import numpy as np

from bateia.association.rules.criteria import Criteria
from bateia.association.rules.generation import RuleSet
from bateia.association.rules.measures import Counts
from bateia.runtime.arrays import Flags, Floats, Ints

_Z = 1.96
_LOOK_AHEAD = 200


def surest(counts: Counts) -> Ints:
    """By the low end of confidence's 95% Wilson interval, by which 90 of 100 beats 5 of 5."""
    both, left = counts.both, counts.left
    margin = _Z * np.sqrt(both * (left - both) / left + _Z**2 / 4)
    return np.argsort(-(both + _Z**2 / 2 - margin) / (left + _Z**2), kind="stable")


def strongest(
    rules: RuleSet, expected: Floats, eligible: Flags, wanted: Criteria, *, one_direction: bool
) -> Ints:
    """The eligible rules that meet the criteria, by how far they exceed their expected count.

    That is the Poisson deviance: lift would put flukes first, and leverage best sellers.
    """
    chosen = np.flatnonzero(
        eligible
        & wanted.antecedent.admitted(rules.lattice)[rules.antecedents]
        & wanted.consequent.admitted(rules.lattice)[rules.consequents]
    )
    if one_direction:
        # Rules are in order of confidence, so the first of an itemset is its most confident.
        chosen = chosen[np.sort(np.unique(rules[chosen].families, return_index=True)[1])]
    chosen = chosen[rules[chosen].meeting(wanted)]
    observed, expected = rules[chosen].counts.both, expected[chosen]
    order = np.argsort(observed - expected - observed * np.log(observed / expected), kind="stable")
    return chosen[order]


def varied(rules: RuleSet, n: int, wanted: Criteria) -> Ints:
    """The first `n` rules that share no item but those asked for. If there are too few near
    the top, the first of the others fill the gap."""
    asked = {*wanted.antecedent.required, *wanted.consequent.required}
    seen: set[int] = set()
    fresh, repeated = [], []
    for position, whole in enumerate(rules.wholes[: n * _LOOK_AHEAD]):
        items = set(rules.members(whole)) - asked
        if items & seen:
            repeated.append(position)
        else:
            fresh.append(position)
            seen |= items
    return np.array(sorted([*fresh, *repeated][:n]), np.int64)
