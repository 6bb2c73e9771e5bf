"""What the box to try a basket needs, cut down to fit in the page."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bateia.facts.baskets.rule_figures import figures_of
from bateia.models.recommender import RecommenderModel
from bateia.report.page_budget import PageBudget
from bateia.tables.baskets.coding import Item

_PRECISION = 100_000  # scores go into the page as whole numbers, to five decimals
_LEAST_LINKS_AN_ITEM = 5  # as many as the box offers
_SIDES = ("antecedent", "consequent")


class Links(NamedTuple):
    """What a basket that holds all of `sources` adds to the scores of `targets`: the sum of such
    `weights` and the highest of such `confidences`. Items are positions in `Box.names`."""

    sources: list[int]
    baskets: int
    targets: list[int]
    weights: list[int]
    confidences: list[int]
    counts: list[int]


class Box(NamedTuple):
    """The model as the page's script reads it.

    The first `known` names can be put in the basket, and the first `sellers` fill gaps.
    """

    names: list[Item]
    known: int
    sellers: int
    links: list[Links]
    is_whole: bool


def box_of_model(recommender: RecommenderModel, room: PageBudget) -> Box:
    """Keep the best sellers with their strongest links, the more the better they sell."""
    model, names = recommender.model, recommender.names
    known = min(len(names), room.items)
    fits = model.bounds[known] <= room.links
    sales, spare = model.item_counts[:known], max(0, room.links - known * _LEAST_LINKS_AN_ITEM)
    quotas = _LEAST_LINKS_AN_ITEM + sales * spare // sales.sum()
    places, links = {rank: rank for rank in range(known)}, []
    for source in range(known):
        own = np.arange(model.bounds[source], model.bounds[source + 1])
        strengths = np.abs(model.weights[own] + model.confidences[own])
        own = own[np.argsort(-strengths, kind="stable")[: None if fits else quotas[source]]]
        links.append(
            Links(
                [source],
                int(model.item_counts[source]),
                [places.setdefault(rank, len(places)) for rank in model.targets[own].tolist()],
                _whole(model.weights[own]),
                _whole(model.confidences[own]),
                model.pair_counts[own].tolist(),
            )
        )
    is_whole = bool(fits) and known == len(names)
    return Box([names[rank] for rank in places], known, known, links, is_whole)


def box_of_rules(rules: Sequence[dict[str, Any]], is_whole: bool) -> Box:
    """Turn rules into links. The surest that applies decides, as in `Rules.recommend`."""
    places: dict[Item, int] = defaultdict(lambda: len(places))
    links = []
    for rule in rules:
        sources, targets = ([places[item] for item in rule[side]] for side in _SIDES)
        baskets = figures_of(rule).baskets
        figures = 0, round(_PRECISION * rule["confidence"]), rule["count"]
        links.append(Links(sources, baskets, targets, *([n] * len(targets) for n in figures)))
    return Box(list(places), len(places), 0, links, is_whole)


def _whole(scores: np.ndarray) -> list[int]:
    return [round(_PRECISION * score) for score in scores.tolist()]
