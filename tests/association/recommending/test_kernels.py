"""Fitting, offering and judging against their definitions."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bateia.association.data.baskets import Baskets
from bateia.association.recommending import fitting, neighbours, regression
from bateia.association.recommending.fitting import Scorer, fit
from bateia.association.recommending.history import tidied
from bateia.association.recommending.trials import HiddenItems, PairedHits
from bateia.runtime.workers import Workers
from tests.association.baskets import shop
from tests.association.recommending import naive

shops = st.builds(
    shop, st.integers(0, 999), *map(st.sampled_from, ([3, 80], [2, 15], [2, 9], [4, 60]))
)
scorers = st.builds(Scorer, st.sampled_from([None, 0.5, 20.0]), st.sampled_from([0.0, 0.5]))


def as_arrays(baskets):
    items = np.array([item for basket in baskets for item in basket], np.int32)
    return tidied(Baskets(items, np.cumsum([0, *map(len, baskets)])))


def fitted(baskets, scorer):
    with Workers(2) as workers:
        return next(fit(as_arrays(baskets), [scorer, Scorer(3.0, 1.0)], workers))


def dense(model, values):
    matrix = np.zeros((len(model.codes),) * 2)
    matrix[np.repeat(np.arange(len(matrix)), np.diff(model.bounds)), model.targets] = values
    return matrix


@given(shops, scorers, st.sampled_from([2, 100]))
def test_links(baskets, scorer, keep):
    with (
        patch.multiple(fitting, CONSEQUENTS=keep, PREDICTORS=keep, MIN_WEIGHT=1e-30),
        patch.object(regression, "_BLOCK_CELLS", 20),
        patch.object(neighbours, "_BLOCK_ITEMS", 4),
    ):
        model = fitted(baskets, scorer)
    items, sets = naive.ranked(baskets)
    assert model.codes.tolist() == items
    confidences = scorer.confidence * naive.confidences(sets, len(items), keep)
    assert dense(model, model.confidences) == pytest.approx(confidences)
    weights = naive.learned(sets, len(items), keep, scorer.ridge or 1) * bool(scorer.ridge)
    assert dense(model, model.weights) == pytest.approx(weights)
    counts = naive.shared(sets, len(items), lambda _: 1)
    assert (dense(model, model.pair_counts) == counts * dense(model, 1)).all()
    assert (model.item_counts == counts.diagonal()).all()


@given(shops, scorers, st.sampled_from([0, 1, 4, 99]))
def test_offers_and_their_parts(baskets, scorer, n):
    model = fitted(baskets, scorer)
    queries = [sorted(basket) for basket in naive.ranked(baskets)[1][:10]]
    matrices = dense(model, model.weights), dense(model, model.confidences)
    for basket, ranks, scores in zip(queries, *model.offers(as_arrays(queries), n), strict=True):
        offers = list(zip(ranks[ranks >= 0], scores[ranks >= 0], strict=True))
        assert offers == naive.offers(*matrices, basket, n)
        if scores.any():
            _, parts = model.contributions(np.array(basket), ranks[scores > 0])
            assert parts.sum(axis=1) == pytest.approx(scores[scores > 0])


def test_a_trial_hides_one_item_and_an_unseen_one_is_never_found():
    model = fitted([[0, 1]] * 3, Scorer(None, 1.0))
    baskets = as_arrays([[0, 1], [2, 3, 4]])
    trials = HiddenItems.of(baskets, np.array([1, 0]), np.random.default_rng(0))
    assert trials.shown.bounds.tolist() == [0, 2, 3]
    assert {*trials.shown.items[:2], trials.hidden[0]} == {2, 3, 4}
    with Workers(1) as workers:
        assert trials.found(model, 5, workers).any(axis=1).tolist() == [False, True]


@pytest.mark.parametrize("trials", [40, 2000])
def test_the_interval_covers_the_true_difference(trials):
    cells = np.random.default_rng(0).multinomial(trials, [0.12, 0.07, 0.2, 0.61], 2000)
    intervals = [PairedHits(trials, *row[:3]).interval() for row in cells]
    assert 0.93 < np.mean([low <= 0.05 <= high for low, high in intervals]) < 0.98
