"""The two ways to weigh a link between items, and the models that mix them."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bateia.association.data.baskets import Baskets, ranks_of
from bateia.association.recommending.history import History, tidied
from bateia.association.recommending.model import ItemLinks
from bateia.association.recommending.neighbours import nearest
from bateia.association.recommending.regression import coefficients
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import bounds_of

# Links kept for an item. Trials on three basket files used 20 or more, and 100 predictors.
CONSEQUENTS = 50
PREDICTORS = 100
# Judgements that bound the time: the pairs counted in baskets of over 200 items, and the cells of
# all the regressions.
PAIR_BUDGET = 500_000_000
_ALWAYS_COUNTED = 200
_CELL_BUDGET = 100_000_000
# A best seller has a faint link to nearly every item, which costs time. The cut is a judgement.
MIN_WEIGHT = 5e-4


class Scorer(NamedTuple):
    """Names a model: learned weights under this ridge, if any, plus a multiple of confidence."""

    ridge: float | None
    confidence: float

    @property
    def name(self) -> str:
        if self.ridge is None:
            return "weighted_confidence" if self.confidence else "best_sellers"
        return "blend" if self.confidence else "learned_weights"


BEST_SELLERS, WEIGHTED_CONFIDENCE = Scorer(None, 0.0), Scorer(None, 1.0)


def fit(baskets: Baskets, scorers: Sequence[Scorer], workers: Workers) -> Iterator[ItemLinks]:
    """Fit a model for each scorer, on sorted baskets without repeats. They share the counting."""
    sales = np.bincount(baskets.items)
    codes = np.argsort(-sales, kind="stable")[: np.count_nonzero(sales)].astype(np.int32)
    ranks = ranks_of(codes, len(sales))
    counted = baskets.take(within_pair_budget(baskets))
    history = History.of(tidied(Baskets(ranks[counted.items], counted.bounds)), len(codes))

    ridges = sorted({scorer.ridge for scorer in scorers if scorer.ridge})
    by_confidence = any(scorer.confidence for scorer in scorers)
    confident, confidences = (
        _weighted_confidence(history, workers) if by_confidence else _no_links()
    )
    learned, weights = _learned_weights(history, ridges, workers) if ridges else _no_links()
    keys, positions = np.unique(np.concatenate([confident.keys, learned.keys]), return_inverse=True)
    of_confident, of_learned = np.split(positions, [len(confident.keys)])
    counts = np.empty(len(keys), np.int32)
    counts[of_confident], counts[of_learned] = confident.counts, learned.counts

    for scorer in scorers:
        summed, highest = np.zeros((2, len(keys)))
        highest[of_confident] = scorer.confidence * confidences
        if scorer.ridge:
            summed[of_learned] = weights[ridges.index(scorer.ridge)]
        kept = np.flatnonzero((highest > 0) | (np.abs(summed) >= MIN_WEIGHT))
        yield ItemLinks(
            codes=codes,
            bounds=bounds_of(np.bincount(keys[kept] >> 32, minlength=len(codes))),
            targets=keys[kept].astype(np.int32),
            weights=summed[kept],
            confidences=highest[kept],
            pair_counts=counts[kept],
            item_counts=np.diff(history.holder_bounds),
            baskets=len(counted),
        )


def within_pair_budget(baskets: Baskets) -> Ints:
    """Choose the baskets to count pairs in: all, unless the largest hold too many pairs."""
    sizes = baskets.sizes
    order = np.argsort(sizes, kind="stable")
    pairs = np.where(sizes > _ALWAYS_COUNTED, sizes**2, 0)
    return np.sort(order[np.cumsum(pairs[order]) <= PAIR_BUDGET])


class _LinkCounts(NamedTuple):
    """Holds links between items, and how many baskets hold both ends of each."""

    keys: Ints
    """The source in the high half, the target in the low."""
    counts: Codes


def _no_links() -> tuple[_LinkCounts, Floats]:
    return _LinkCounts(np.empty(0, np.int64), np.empty(0, np.int32)), np.empty(0)


def _weighted_confidence(history: History, workers: Workers) -> tuple[_LinkCounts, Floats]:
    """Score links by confidence, a basket sharing one vote among its items, smoothed by one."""
    weights, totals = _weighed(history, power=1.0)
    near = nearest(history, weights, np.ones(len(totals)), CONSEQUENTS, workers)
    sources = near.owners
    scores = (near.weights + totals[near.items] / weights.sum()) / (totals[sources] + 1)
    return _LinkCounts(sources << 32 | near.items, near.counts), scores


def _learned_weights(
    history: History, ridges: Sequence[float], workers: Workers
) -> tuple[_LinkCounts, Floats]:
    """Regress each item on those of highest cosine, so that alike ones share their weight."""
    weights, totals = _weighed(history, power=0.5)
    repeated = int((np.diff(history.holder_bounds) > 1).sum())
    keep = min(PREDICTORS, math.isqrt(2 * _CELL_BUDGET // max(repeated, 1)))
    near = nearest(history, weights, np.where(totals, totals, 1) ** -0.5, keep, workers)
    links = _LinkCounts(near.items.astype(np.int64) << 32 | near.owners, near.counts)
    return links, coefficients(history, weights, near, ridges, workers)


def _weighed(history: History, power: float) -> tuple[Floats, Floats]:
    """Give each basket's weight, which falls with its size, and their sum for each item."""
    sizes = np.diff(history.bounds)
    weights = np.where(sizes > 1, np.maximum(sizes - 1, 1) ** -power, 0)
    distinct = len(history.holder_bounds) - 1
    return weights, np.bincount(history.items, np.repeat(weights, sizes), distinct).astype(float)
