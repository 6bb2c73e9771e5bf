"""Choose a scorer on some held-out baskets, and judge that choice on others."""

from typing import NamedTuple

import numpy as np

from bateia.association.data.baskets import Baskets
from bateia.association.recommending.fitting import BEST_SELLERS, WEIGHTED_CONFIDENCE, Scorer, fit
from bateia.association.recommending.trials import HiddenItems, PairedHits, leads
from bateia.runtime import progress
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.workers import Workers
from bateia.text import Message

# The hit rate is among five offers. Under 100 baskets, a judgement, are too few to hold any out.
OFFERS = 5
FEWEST_BASKETS = 100
_FEWEST_IN_PERIOD = 10
# The ridges and blends were picked from trials on Groceries, Online Retail and retail.dat.
_CANDIDATES = [
    BEST_SELLERS,
    WEIGHTED_CONFIDENCE,
    *(Scorer(ridge, share) for ridge in (5.0, 20.0, 80.0) for share in (0.0, 0.25, 0.5, 1.0)),
]
# Judgements that bound the time of the choice.
_ITEMS_SHOWN = 150_000
_FEWEST_TRIALS = 1000
_TRIALS_A_BASKET = 8
# The discount of DCG, which tells close scorers apart with less noise than hit or miss does.
_DISCOUNT = 1 / np.log2(np.arange(2 * OFFERS) + 2)


class BasketSplit(NamedTuple):
    """Holds the baskets that choose and those that judge, each with the ones to learn from."""

    before_choosing: Ints
    choosing: Ints
    before_judging: Ints
    judging: Ints


def split_by_time(baskets: Baskets, times: Floats) -> BasketSplit | None:
    """Let the latest fifth judge and the fifth before choose, unless too many times are alike.

    A basket with no time is only learned from.
    """
    times = np.where(np.isnan(times), -np.inf, times)
    is_testable = baskets.sizes > 1
    ordered = np.sort(times[is_testable & np.isfinite(times)])
    if len(ordered) < FEWEST_BASKETS:
        return None
    last = ordered[-(len(ordered) // 5)]
    earlier = ordered[ordered < last]
    if len(earlier) < 2 * _FEWEST_IN_PERIOD:
        return None
    middle = earlier[-(len(earlier) // 4)]
    choosing = is_testable & (times >= middle) & (times < last)
    parts = times < middle, choosing, times < last, is_testable & (times >= last)
    if min((part & is_testable).sum() for part in parts) < _FEWEST_IN_PERIOD:
        return None
    return BasketSplit(*map(np.flatnonzero, parts))


def _split_at_random(baskets: Baskets, random: np.random.Generator) -> BasketSplit | None:
    """Let a fifth of the baskets judge, and a quarter of the rest choose."""
    testable = random.permutation(np.flatnonzero(baskets.sizes > 1))
    if len(testable) < FEWEST_BASKETS:
        return None
    fifth = len(testable) // 5
    judging, choosing, rest = np.split(testable, [fifth, 2 * fifth])
    # Single items thin out with the rest, so that best sellers are ranked as on the whole.
    single = random.permutation(np.flatnonzero(baskets.sizes == 1))
    training = np.r_[rest, single[: len(single) * 3 // 5]]
    seen = np.r_[rest, choosing, single[: len(single) * 4 // 5]]
    return BasketSplit(training, choosing, seen, judging)


def choose_and_judge(
    baskets: Baskets, seed: int, workers: Workers, split: BasketSplit | None = None
) -> tuple[Scorer, PairedHits | None]:
    """Choose a scorer, and compare it with best sellers. Too few baskets allow neither.

    The baskets are split at random, unless a `split` is given.
    """
    random = np.random.default_rng(seed)
    if split:  # the choice may take only the first few
        split = split._replace(choosing=random.permutation(split.choosing))
    split = split or _split_at_random(baskets, random)
    if split is None:
        return WEIGHTED_CONFIDENCE, None
    scorer = _choose(baskets, split.before_choosing, split.choosing, random, workers)

    seen = baskets.take(split.before_judging)
    trials = HiddenItems.of(baskets, split.judging, random)
    models = fit(seen, [scorer, BEST_SELLERS], workers)
    hits = (trials.found(model, OFFERS, workers) for model in models)
    return scorer, PairedHits.of(*hits)


def _choose(
    baskets: Baskets, seen: Ints, unseen: Ints, random: np.random.Generator, workers: Workers
) -> Scorer:
    """Pick the best scorer, if it leads best sellers by more than a standard error."""
    wanted = max(int(_ITEMS_SHOWN / baskets.sizes[unseen].mean()), _FEWEST_TRIALS)
    unseen = unseen[:wanted]
    rounds = min(wanted // len(unseen), _TRIALS_A_BASKET)
    trials = HiddenItems.of(baskets, np.tile(unseen, rounds), random)
    gains = {}
    with progress.task(Message("recommender.choosing"), len(_CANDIDATES)) as advance:
        models = fit(baskets.take(seen), _CANDIDATES, workers)
        for scorer, model in zip(_CANDIDATES, models, strict=True):
            found = trials.found(model, len(_DISCOUNT), workers)
            by_trial = (found * _DISCOUNT[: found.shape[1]]).sum(axis=1)
            gains[scorer] = by_trial.reshape(rounds, -1).mean(axis=0)
            advance()
    best = max(_CANDIDATES, key=lambda scorer: gains[scorer].mean())
    return best if leads(gains[best], gains[BEST_SELLERS]) else BEST_SELLERS
