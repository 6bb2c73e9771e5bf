"""EM against its slow twin and scikit-learn, and what it must withstand."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.mixture import GaussianMixture

from bateia.clustering.layout import MatrixLayout, Variable
from bateia.clustering.mixture.em import MixtureRows
from bateia.clustering.mixture.forms import COVARIANCE_FORMS
from bateia.runtime.workers import Workers
from tests.clustering.mixture import naive
from tests.clustering.tables import blobs

WORKERS = Workers.inline()
NUMBERS = MatrixLayout()
each_form = pytest.mark.parametrize("form", COVARIANCE_FORMS)


def overlapping(rows=300, features=3, groups=3):
    table, truth = blobs(rows, features, groups, deviation=8.0)
    return table, truth.astype(np.int32)


def dummies(codes):
    """A category as it is prepared: a blank, coded -1, has the categories' shares."""
    counts = np.bincount(codes[codes >= 0])
    return np.vstack([np.eye(len(counts)), counts / counts.sum()])[codes] / 2


@st.composite
def mixed_tables(draw):
    """Numbers and categories with blanks, the matrix and layout that they make, and labels."""
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows, k = draw(st.integers(40, 700)), draw(st.integers(1, 6))
    labels = (np.arange(rows) % k).astype(np.int32)
    width = draw(st.integers(0, 6))
    numbers = random.normal(size=(k, width))[labels] * 2 + random.normal(size=(rows, width))
    numbers = numbers @ (np.eye(width) + random.random((width, width)) / 2)
    numbers = numbers.round(draw(st.sampled_from([0, 9])))
    levels = draw(st.lists(st.integers(2, 5), min_size=0 if width else 1, max_size=3))
    categories = [
        np.where(random.random(rows) < 0.5, labels % count, random.integers(-1, count, rows))
        for count in levels
    ]
    blocks = [dummies(codes) for codes in categories]
    variables = [Variable("category", block.shape[1]) for block in blocks] + [Variable()] * width
    return (
        numbers,
        categories,
        np.hstack([*blocks, numbers]),
        MatrixLayout(tuple(variables)),
        labels,
    )


@each_form
@settings(max_examples=30)
@given(table=mixed_tables(), iterations=st.integers(1, 4))
def test_em_equals_its_slow_twin(form, table, iterations):
    numbers, categories, rows, layout, labels = table
    fit = MixtureRows(rows, layout).fit(labels, form, iterations, tolerance=0)
    memberships, likelihood, entropy = naive.em(numbers, categories, labels, form, iterations)
    assert fit.log_likelihood == pytest.approx(likelihood, rel=1e-9)
    assert fit.entropy == pytest.approx(entropy, abs=1e-9)
    np.testing.assert_array_equal(fit.predictor.assign(rows, WORKERS), fit.labels)
    assert set(fit.labels) == set(range(fit.k))
    assert fit.predictor.is_valid(rows.shape[1], fit.k)
    if fit.k == memberships.shape[1]:
        np.testing.assert_allclose(fit.predictor.memberships(rows, WORKERS), memberships, atol=1e-9)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("form", ["tied", "diag", "full"])
@pytest.mark.parametrize("shape", [(200, 1, 2), (500, 4, 5), (9000, 3, 3)])
def test_without_regularisation_it_is_scikit_learns(form, shape):
    rows, labels = overlapping(*shape)
    groups = [rows[labels == group] for group in range(shape[2])]
    shares = np.bincount(labels) / len(rows)
    full = np.array([np.atleast_2d(np.cov(group.T, bias=True)) for group in groups])
    precisions = {
        "tied": np.linalg.inv(np.tensordot(shares, full, 1)),
        "diag": 1 / np.diagonal(full, axis1=1, axis2=2),
        "full": np.linalg.inv(full),
    }
    # Its iterations follow the first estimate, which is counted among ours.
    peer = GaussianMixture(
        len(groups),
        covariance_type=form,
        reg_covar=0,
        tol=0,
        max_iter=7,
        init_params="random",
        weights_init=shares,
        means_init=[group.mean(axis=0) for group in groups],
        precisions_init=precisions[form],
    ).fit(rows)
    fit = MixtureRows(rows, NUMBERS, regularised=False).fit(labels, form, 8, tolerance=0)
    np.testing.assert_array_equal(fit.labels, peer.predict(rows))
    memberships = fit.predictor.memberships(rows, WORKERS)
    np.testing.assert_allclose(memberships, peer.predict_proba(rows), atol=1e-9)
    assert (-2 * fit.bic, -2 * fit.aic) == pytest.approx((peer.bic(rows), peer.aic(rows)))


def test_parameters_and_icl_are_counted_by_hand():
    rows, labels = overlapping(features=2)
    rows = np.c_[rows, dummies(np.arange(300) % 4), np.arange(300) % 2, np.ones(300)]
    layout = (Variable(), Variable(), Variable("category", 4), Variable(), Variable())
    ready = MixtureRows(rows, MatrixLayout(layout))
    # Two shares; for each of 3 groups 2 means, 3 + 1 probabilities; and the covariances.
    expected = {"tied": 20 + 3, "tied-diag": 20 + 2, "diag": 20 + 6, "full": 20 + 9}
    assert {form: ready.fit(labels, form, 1).parameters for form in expected} == expected
    fit = ready.fit(labels, "full", 1)
    assert fit.icl == pytest.approx(fit.log_likelihood - 14.5 * np.log(300) - 300 * fit.entropy)


def test_it_stops_at_the_tolerance_or_at_max_iter():
    rows, labels = overlapping()
    ready = MixtureRows(rows, NUMBERS)
    done, cut_short = ready.fit(labels, "full", 500), ready.fit(labels, "full", 2)
    assert (done.converged, cut_short.converged, cut_short.iterations) == (True, False, 2)
    before = ready.fit(labels, "full", done.iterations - 1)
    assert not before.converged
    assert abs(done.log_likelihood - before.log_likelihood) < 1e-4 * len(rows)


@each_form
def test_threads_change_nothing(form):
    rows, labels = overlapping(13_000)
    alone = MixtureRows(rows, NUMBERS).fit(labels, form, 5)
    with Workers(3) as workers:
        together = MixtureRows(rows, NUMBERS).fit(labels, form, 5, workers=workers)
        np.testing.assert_array_equal(together.predictor.assign(rows, workers), alone.labels)
    assert together.log_likelihood == alone.log_likelihood
    np.testing.assert_array_equal(together.predictor.covariances, alone.predictor.covariances)


@each_form
@pytest.mark.parametrize(("unit", "offset"), [(1, 1e12), (1e-140, 0), (1e140, 0)])
def test_offsets_and_units_change_nothing(form, unit, offset):
    rows, labels = overlapping()
    rows = rows.round()
    usual = MixtureRows(rows, NUMBERS).fit(labels, form, 20)
    moved = MixtureRows(rows * unit + offset, NUMBERS).fit(labels, form, 20)
    np.testing.assert_array_equal(moved.labels, usual.labels)
    assert moved.entropy == pytest.approx(usual.entropy)


@each_form
def test_a_row_far_from_all_has_probabilities(form):
    rows, labels = overlapping()
    predictor = MixtureRows(rows * 1e-100, NUMBERS).fit(labels, form, 5).predictor
    far = np.array([[1e150, -1e150, 0.0]])
    assert predictor.memberships(far, WORKERS).sum() == pytest.approx(1)


@each_form
def test_a_group_started_on_one_value_does_not_collapse(form):
    random = np.random.default_rng(0)
    rating, spend = random.integers(1, 6, 400), np.maximum(random.normal(size=400), 0)
    rows = np.c_[rating, spend, 2 * spend]
    labels = np.where(spend == 0, rating == 3, 2).astype(np.int32)
    fit = MixtureRows(rows, NUMBERS).fit(labels, form, 100)
    left, right = COVARIANCE_FORMS[form].pairs(3)
    variances = fit.predictor.covariances[:, left == right] * rows.var(axis=0)
    assert (variances >= [0.25, spend.var() / 100, 4 * spend.var() / 100]).all()
    assert np.isfinite(fit.log_likelihood)


def test_a_component_that_wins_no_row_is_dropped():
    rows, truth = blobs(200, groups=2)
    labels = 2 * truth.astype(np.int32)
    labels[np.flatnonzero(truth == 0)[:10]] = 1
    fit = MixtureRows(rows, NUMBERS).fit(labels, "tied", 5)
    np.testing.assert_array_equal(fit.labels, truth)
    np.testing.assert_array_equal(fit.predictor.assign(rows, WORKERS), truth)


def test_rows_in_no_group_are_left_out_of_the_start():
    rows, truth = blobs(200, groups=2)
    labels = np.where(np.arange(200) < 50, -1, truth).astype(np.int32)
    ready = MixtureRows(rows, NUMBERS)
    for form in COVARIANCE_FORMS:
        first = ready.fit(labels, form, 1)
        alone = MixtureRows(rows[50:], NUMBERS).fit(labels[50:], form, 1)
        assert first.log_likelihood / 200 == pytest.approx(alone.log_likelihood / 150, abs=0.1)
        np.testing.assert_array_equal(ready.fit(labels, form, 20).labels, truth)


def test_renumbering_moves_the_memberships():
    rows, labels = overlapping()
    predictor = MixtureRows(rows, NUMBERS).fit(labels, "full", 5).predictor
    numbers = np.array([2, 0, 1], np.int32)
    moved = predictor.renumbered(numbers)
    before, after = (one.memberships(rows, WORKERS) for one in (predictor, moved))
    np.testing.assert_array_equal(after[:, numbers], before)
    np.testing.assert_array_equal(after.argmax(axis=1), moved.assign(rows, WORKERS))


def test_a_damaged_mixture_is_not_valid():
    rows, labels = overlapping()
    whole = MixtureRows(np.c_[rows, labels % 2], NUMBERS).fit(labels, "full", 5).predictor
    encoding = whole.encoding
    damages = [
        {"covariance": "round"},
        {"covariance": "diag"},
        {"shares": -whole.shares},
        {"means": whole.means[:, :2]},
        {"means": whole.means * np.nan},
        {"covariances": -whole.covariances},
        {"covariances": whole.covariances[:1]},
        {"level_scores": whole.level_scores[:, :1]},
        {"labels": np.zeros(3, np.int32)},
        {"encoding": replace(encoding, number_columns=encoding.number_columns + 2)},
        {"encoding": replace(encoding, spreads=encoding.spreads * 0)},
        {"encoding": replace(encoding, cuts=encoding.cuts[:1])},
    ]
    assert whole.is_valid(width=4, k=3)
    assert not any(replace(whole, **damage).is_valid(width=4, k=3) for damage in damages)


def test_a_layout_drops_whole_variables():
    number, category, flag = Variable(), Variable("category", 3), Variable("two-valued")
    layout = MatrixLayout((number, category, flag))
    assert layout.without([1, 2, 3]).variables == (number, flag)
    assert layout.without([0, 4]).variables == (category,)
    assert NUMBERS.without([0]) == NUMBERS
    with pytest.raises(ValueError, match="another matrix"):
        MixtureRows(np.zeros((5, 4)), layout)
