"""The two ways to weigh a link between items, and the models that mix them."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bateia.association.data.baskets import Baskets, ranks_of
from bateia.association.recommending.history import History, tidied
from bateia.association.recommending.model import ItemLinks
from bateia.association.recommending.neighbours import Neighbours, nearest
from bateia.association.recommending.regression import coefficients
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import bounds_of

CONSEQUENTS = 50
PREDICTORS = 100
PAIR_BUDGET = 500_000_000
_ALWAYS_AFFORDABLE = 200
_CELL_BUDGET = 100_000_000
# A best seller has a faint link to nearly every item. They cost time and change no offer.
FAINTEST = 5e-4


class Scorer(NamedTuple):
    """Learned weights under this ridge, if any, plus this multiple of weighted confidence."""

    ridge: float | None
    confidence: float

    @property
    def name(self) -> str:
        if self.ridge is None:
            return "weighted_confidence" if self.confidence else "best_sellers"
        return "blend" if self.confidence else "learned_weights"


BEST_SELLERS, WEIGHTED_CONFIDENCE = Scorer(None, 0.0), Scorer(None, 1.0)


def fit(baskets: Baskets, scorers: Sequence[Scorer], workers: Workers) -> Iterator[ItemLinks]:
    """A model for each scorer, from tidy baskets. They share the counting."""
    sales = np.bincount(baskets.items)
    codes = np.argsort(-sales, kind="stable")[: np.count_nonzero(sales)].astype(np.int32)
    ranks = ranks_of(codes, len(sales))
    counted = baskets.take(affordable(baskets))
    history = History.of(tidied(Baskets(ranks[counted.items], counted.bounds)), len(codes))

    ridges = sorted({scorer.ridge for scorer in scorers if scorer.ridge})
    by_confidence = any(scorer.confidence for scorer in scorers)
    sure, confidences = _weighted_confidence(history, workers) if by_confidence else _no_links()
    learned, weights = _learned_weights(history, ridges, workers) if ridges else _no_links()
    keys, positions = np.unique(np.concatenate([sure.keys, learned.keys]), return_inverse=True)
    of_sure, of_learned = np.split(positions, [len(sure.keys)])
    counts = np.empty(len(keys), np.int32)
    counts[of_sure], counts[of_learned] = sure.counts, learned.counts

    for scorer in scorers:
        summed, highest = np.zeros((2, len(keys)))
        highest[of_sure] = scorer.confidence * confidences
        if scorer.ridge:
            summed[of_learned] = weights[ridges.index(scorer.ridge)]
        kept = np.flatnonzero((highest > 0) | (np.abs(summed) >= FAINTEST))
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


def affordable(baskets: Baskets) -> Ints:
    """The baskets to count pairs in: all, unless the largest ones hold too many pairs."""
    sizes = baskets.sizes
    order = np.argsort(sizes, kind="stable")
    pairs = np.where(sizes > _ALWAYS_AFFORDABLE, sizes**2, 0)
    return np.sort(order[np.cumsum(pairs[order]) <= PAIR_BUDGET])


class _LinkWeights(NamedTuple):
    keys: Ints
    """The source in the high half, the target in the low."""
    counts: Codes


def _no_links() -> tuple[_LinkWeights, Floats]:
    return _LinkWeights(np.empty(0, np.int64), np.empty(0, np.int32)), np.empty(0)


def _weighted_confidence(history: History, workers: Workers) -> tuple[_LinkWeights, Floats]:
    """Confidence with every basket sharing one vote among its items, smoothed by one more."""
    weights, totals = _weighed(history, power=1.0)
    near = nearest(history, weights, np.ones(len(totals)), CONSEQUENTS, workers)
    sources = _centres(near)
    scores = (near.weights + totals[near.items] / weights.sum()) / (totals[sources] + 1)
    return _LinkWeights(sources << 32 | near.items, near.counts), scores


def _learned_weights(
    history: History, ridges: Sequence[float], workers: Workers
) -> tuple[_LinkWeights, Floats]:
    """Each item regressed on those of highest cosine, so that alike ones share their credit."""
    weights, totals = _weighed(history, power=0.5)
    repeated = int((np.diff(history.holder_bounds) > 1).sum())
    keep = min(PREDICTORS, math.isqrt(2 * _CELL_BUDGET // max(repeated, 1)))
    near = nearest(history, weights, np.where(totals, totals, 1) ** -0.5, keep, workers)
    links = _LinkWeights(near.items.astype(np.int64) << 32 | _centres(near), near.counts)
    return links, coefficients(history, weights, near, ridges, workers)


def _weighed(history: History, power: float) -> tuple[Floats, Floats]:
    """Each basket's weight, which falls with its size, and their sum for each item."""
    sizes = np.diff(history.bounds)
    weights = np.where(sizes > 1, np.maximum(sizes - 1, 1) ** -power, 0)
    distinct = len(history.holder_bounds) - 1
    return weights, np.bincount(history.items, np.repeat(weights, sizes), distinct).astype(float)


def _centres(near: Neighbours) -> Ints:
    return np.repeat(np.arange(len(near.bounds) - 1), np.diff(near.bounds))
