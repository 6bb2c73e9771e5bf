"""Which rules come first. Every view lists rules in the order that is settled here.

Tested rules, and a recommender's pairs, are ranked by how far they exceed their expected count.
Untested rules have no such count, and keep the order of confidence in which they are generated.
"""

import numpy as np

from bateia.association.data.itemset_rows import distinct_rows
from bateia.association.recommending.model import ItemLinks
from bateia.association.rules.criteria import Criteria
from bateia.association.rules.findings import Findings
from bateia.association.rules.generation import RuleSet
from bateia.association.rules.measures import Counts
from bateia.runtime.arrays import Codes, Flags, Floats, Ints

HIGHLIGHTS = 10  # a display limit
_Z = 1.96  # the normal quantile for 95%
_LOOK_AHEAD = 200  # rules searched for each highlight: a judgement, which bounds a Python loop


def _strength(observed: Ints | Codes, expected: Floats) -> Floats:
    """Give half the Poisson deviance. Lift would put flukes first, and leverage best sellers."""
    deviance: Floats = observed * np.log(observed / expected) - (observed - expected)
    return deviance


def strongest(
    tested: Findings, eligible: Flags, wanted: Criteria, *, one_direction: bool
) -> Findings:
    """Keep the eligible rules that meet the criteria, the strongest first."""
    rules = tested.rules
    chosen = np.flatnonzero(
        eligible
        & wanted.antecedent.admitted(rules.lattice)[rules.antecedents]
        & wanted.consequent.admitted(rules.lattice)[rules.consequents]
    )
    if one_direction:
        # Rules are in order of confidence, so the first of an itemset is its most confident.
        chosen = chosen[np.sort(np.unique(rules[chosen].families, return_index=True)[1])]
    kept = tested[chosen[rules[chosen].meeting(wanted)]]
    columns = kept.measured(["count", "expected"])
    return kept[np.argsort(-_strength(columns["count"], columns["expected"]), kind="stable")]


def strongest_links(model: ItemLinks) -> Ints:
    """List the source and number of each link that speaks for an offer, the strongest first.

    A pair is listed once, in its surer direction.
    """
    sources = model.sources
    links = np.flatnonzero((model.weights + model.confidences > 0) & (model.pair_counts > 0))
    seen, held = model.pair_counts[links], model.item_counts[sources[links]]
    expected = held / model.baskets * model.item_counts[model.targets[links]]
    surprise = np.sign(seen - expected) * _strength(seen, expected)
    links = links[np.lexsort((held, -surprise.round(6)))]
    ends = np.sort([sources[links], model.targets[links]], axis=0)
    links = links[distinct_rows(ends.T)]
    return np.column_stack([sources[links], links])


def highlights(found: Findings, wanted: Criteria, *, is_table: bool) -> Findings:
    """Pick the few rules of the first screen: varied ones if tested, and else the surest."""
    if is_table:  # whose tested rules are in order of distinct subgroups already
        return found[:HIGHLIGHTS] if found.tests else found[_surest_apart(found.rules.counts)]
    positions = _varied(found.rules, wanted) if found.tests else _surest(found.rules.counts)
    return found[positions]


def _surest_apart(counts: Counts) -> Ints:
    """Pick the surest, but first those with counts of their own: equal ones hint at equal rows."""
    ranked = _surest(counts, most=None)
    keys = counts.left[ranked] << 32 | counts.both[ranked]
    firsts = np.sort(np.unique(keys, return_index=True)[1])
    return np.concatenate([ranked[firsts], np.delete(ranked, firsts)])[:HIGHLIGHTS]


def _surest(counts: Counts, most: int | None = HIGHLIGHTS) -> Ints:
    """Pick by the low end of confidence's Wilson interval, by which 90 of 100 beats 5 of 5."""
    both, left = counts.both, counts.left
    margin = _Z * np.sqrt(both * (left - both) / left + _Z**2 / 4)
    return np.argsort(-(both + _Z**2 / 2 - margin) / (left + _Z**2), kind="stable")[:most]


def _varied(rules: RuleSet, wanted: Criteria) -> Ints:
    """Pick the first rules that share no item but those asked for. If there are too few near
    the top, the first of the others fill the gap."""
    asked = {*wanted.antecedent.required, *wanted.consequent.required}
    seen: set[int] = set()
    fresh, repeated = [], []
    for position, whole in enumerate(rules.wholes[: HIGHLIGHTS * _LOOK_AHEAD]):
        items = set(rules.members(whole)) - asked
        if items & seen:
            repeated.append(position)
        else:
            fresh.append(position)
            seen |= items
    return np.array(sorted([*fresh, *repeated][:HIGHLIGHTS]), np.int64)
