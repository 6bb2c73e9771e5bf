"""The model behind the box to try a basket, packed to fit in the page.

A model that is too large is cut by product. For a basket with a product that is marked as
`lacking`, the box makes no offers, and for any other it has all that the model would use.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from bateia.association.rules.generation import RuleSet
from bateia.facts.baskets.offers import BasketOffers
from bateia.facts.baskets.recommender import RecommenderFacts
from bateia.models.rules import RuleModel
from bateia.report.baskets.columns import (
    LEAST_RULE_BYTES,
    RuleSides,
    product_columns,
    rule_columns,
)
from bateia.report.baskets.packing import Parcel, most_that_fit, packed
from bateia.runtime.arrays import Codes, Floats

# What scores are rounded to, the finest first. At 0 they are exact.
_STEPS = (0.0, 2.0**-28, 2.0**-24, 2.0**-23, 2.0**-22, 2.0**-21, 2.0**-20)


class Box(NamedTuple):
    """A model as the page's script reads it. Its `parcel` holds some of `total` entries: products
    with their links for a recommender, and otherwise rules."""

    parcel: Parcel
    total: int
    step: float = 0.0

    @property
    def is_whole(self) -> bool:
        return self.parcel.held == self.total


def box_of_recommender(facts: RecommenderFacts, opening: BasketOffers, room: int) -> Box:
    """Pack every link as finely as `room` bytes allow, or else those of the best sellers."""
    total = len(facts.model.names)
    frame = _best_sellers(facts, opening, total)
    for step in _STEPS:
        if (parcel := _with_scores(frame, facts, step)).size <= room:
            break

    def pack(most: int) -> Parcel:
        return _with_scores(_best_sellers(facts, opening, most), facts, step)

    return Box(most_that_fit(parcel, pack, room), total, step)


def box_of_rules(model: RuleModel, opening: BasketOffers, room: int) -> Box:
    """Pack the rules that make offers, or else those that need only the best sellers."""
    total = len(model.applicable)
    pack = partial(_commonest_rules, model, opening, room)
    return Box(most_that_fit(pack(min(total, room // LEAST_RULE_BYTES)), pack, room), total)


def _best_sellers(facts: RecommenderFacts, opening: BasketOffers, most: int) -> Parcel:
    """Pack the links from the `most` best sellers, without their scores."""
    links = facts.model.model
    own = slice(links.bounds[most])
    fillers = np.arange(min(most + opening.n + len(opening.never), len(links.codes)))
    ranks = np.union1d(fillers, links.targets[own])
    targets = ranks.searchsorted(links.targets[own])
    sizes = np.diff(links.bounds[: most + 1])
    # Targets rise within a product's links, so the steps between them are small.
    steps = np.diff(targets, prepend=0)
    firsts = links.bounds[:most][sizes > 0]
    steps[firsts] = targets[firsts]
    columns = packed(
        **product_columns(facts.model.vocabulary, links.codes[ranks]),
        lacking=ranks >= most,
        never=np.isin(links.codes[ranks], list(opening.never)),
        sales=links.item_counts[ranks],
        sizes=sizes,
        steps=steps,
        both=links.pair_counts[own],
        listed=facts.listed_links[own],
    )
    return Parcel(columns, most)


def _with_scores(frame: Parcel, facts: RecommenderFacts, step: float) -> Parcel:
    links = facts.model.model

    def in_steps(scores: Floats) -> np.ndarray:
        own = scores[: links.bounds[frame.held]]
        return (own / step).round().astype(np.int64) if step else own

    scores = packed(weights=in_steps(links.weights), confidences=in_steps(links.confidences))
    return Parcel(frame.columns | scores, frame.held)


def _commonest_rules(model: RuleModel, opening: BasketOffers, room: int, most: int) -> Parcel:
    """Pack `most` rules, the surest first. Those with the rarest "if" items are left out."""
    rules = model.applicable.rules
    rarest = _rarest_conditions(rules)
    order = np.argsort(-rarest, kind="stable")
    kept = rules[np.sort(order[:most])]
    kept = kept[kept.by_confidence()]
    sides = RuleSides.of(kept)
    lacking = rules.lattice.codes[np.unique(rarest[order[most:]])]
    ancestry = model.taxonomy.ancestry
    products = np.unique(np.hstack([sides.items, lacking, ancestry.ravel(), _named(model, room)]))
    columns = packed(
        **product_columns(model.vocabulary, products),
        **rule_columns(kept, sides, products),
        lacking=np.isin(products, lacking),
        never=np.isin(products, list(opening.never)),
        ancestry=products.searchsorted(ancestry.ravel()),
    )
    return Parcel(columns, most)


def _rarest_conditions(rules: RuleSet) -> Codes:
    """Give the rank of each rule's rarest "if" item: its first, as ranks rise with sales."""
    nodes = rules.antecedents
    while (parents := rules.tree.parents[nodes]).any():
        nodes = np.where(parents > 0, parents, nodes)
    ranks: Codes = rules.tree.items[nodes]
    return ranks


def _named(model: RuleModel, room: int) -> Codes:
    """List every product, so that those in no rule can be typed too, if the names leave room."""
    every = np.arange(len(model.vocabulary), dtype=np.int32)
    size = Parcel(packed(**product_columns(model.vocabulary, every)), len(every)).size
    return every if size < room / 2 else every[:0]
