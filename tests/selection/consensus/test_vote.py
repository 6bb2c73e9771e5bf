"""The measures against slow twins, and the rules of the vote."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.neighbors import NearestNeighbors

from bateia.clustering.base import FitConfig
from bateia.clustering.graph.genie import GENIE
from bateia.clustering.kmeans.fitting import KMEANS
from bateia.clustering.mixture.fitting import MIXTURE
from bateia.clustering.quality.agreement import adjusted_rands, contingency_tables
from bateia.runtime.arrays import frozen_floats
from bateia.runtime.workers import Workers
from bateia.selection.consensus.boundaries import valleys
from bateia.selection.consensus.measures import Measured, measure_entries
from bateia.selection.consensus.pool import Entry, Pool
from bateia.selection.consensus.vote import Vote, weights_for


def random_labels(random, rows, k):
    return random.permutation(np.arange(rows) % k).astype(np.int32)


@given(st.integers(0, 999), st.integers(8, 60), st.lists(st.integers(1, 7), min_size=1, max_size=4))
def test_all_the_adjusted_rands_at_once(seed, rows, ks):
    random = np.random.default_rng(seed)
    groupings = np.array([random_labels(random, rows, k) for k in ks])
    expected = [[adjusted_rand_score(one, other) for other in groupings] for one in groupings]
    np.testing.assert_allclose(adjusted_rands(*contingency_tables(groupings)), expected, atol=1e-12)


def measured(rows, *groupings):
    pool = Pool(frozen_floats(rows), FitConfig(), Workers.inline())
    return measure_entries(pool, [Entry(KMEANS, labels.astype(np.int32)) for labels in groupings])


@given(st.integers(0, 999), st.integers(2, 5))
def test_measures_match_their_definitions(seed, k):
    random = np.random.default_rng(seed)
    labels = random_labels(random, 60, k)
    rows = random.normal(size=(60, 3)) + labels[:, None]
    found = {name: values[0] for name, values in measured(rows, labels).measures.items()}
    near = NearestNeighbors(n_neighbors=10).fit(rows).kneighbors(return_distance=False)
    within = sum(np.square(rows[labels == g] - rows[labels == g].mean(0)).sum() for g in range(k))
    assert found["cut_links"] == pytest.approx(np.mean(labels[near] != labels[:, None]))
    assert found["between_variance"] == pytest.approx(1 - within / (60 * rows.var(axis=0).sum()))
    assert found["silhouette"] == pytest.approx(silhouette_score(rows, labels))
    assert found.keys() == weights_for(3).keys() == weights_for(4).keys()


@pytest.mark.parametrize(("gap", "is_deep"), [(0, False), (7, True)])
def test_a_valley_shows_between_two_bells_and_not_inside_one(gap, is_deep):
    rows = np.random.default_rng(0).normal(size=(1000, 5))
    rows[:500, 0] += gap
    found = valleys(rows, (rows[:, 0] > gap / 2).astype(np.int32), np.array([1, 0]))
    assert (found.floors < 0.1).all() if is_deep else (found.floors > 0.9).all()
    assert (found.sureness > 5).all() == is_deep
    assert not is_deep or found.separations == pytest.approx(gap, rel=0.1)


def test_a_grouping_that_lumps_two_bells_has_missed_a_valley():
    truth = np.arange(300) % 3
    rows = np.random.default_rng(0).normal(size=(300, 2)) + 8 * truth[:, None]
    missed = measured(rows, truth, truth // 2, 2 - truth).measures["missed_valley"]
    assert missed[0] == missed[2] == 0
    assert missed[1] > 0.9


def vote_of(methods, likeness, scores, *, cuts=0.01, smallest=0.5, has_categories=False):
    ones = np.ones(len(methods))
    measures = {
        "score": np.array(scores, float),
        "cut_links": ones * cuts,
        "smallest_share": np.log(ones * smallest),
        "islands_match": 0 * ones,
        "missed_valley": 0 * ones,
    }
    entries = [Entry(method, np.arange(2)) for method in methods]
    found = Measured(measures, np.array(likeness, float), has_categories)
    return Vote(entries, found, {"score": 1.0}, {method.name for method in methods})


def test_the_best_supported_beats_the_best_scored():
    likeness = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0.9], [0, 0, 0.9, 1]]
    vote = vote_of([KMEANS, *[MIXTURE] * 3], likeness, [-9, 0.2, 0.1, 0])
    assert (vote.says.argmax(), vote.ranking[0], vote.is_close) == (1, 2, False)


@pytest.mark.parametrize(("lead", "winner"), [(0.02, KMEANS), (0.1, MIXTURE)])
def test_kmeans_wins_a_near_tie(lead, winner):
    vote = vote_of([KMEANS, MIXTURE], [[1, 0.5], [0.5, 1]], [0, lead])
    assert (vote.winner.method, vote.is_close) == (winner, True)


@pytest.mark.parametrize(
    ("options", "winner"),
    [
        ({"cuts": [0.1, 0.001]}, GENIE),
        ({"cuts": [0.011, 0.01]}, KMEANS),
        ({"cuts": [0.3, 0.1]}, KMEANS),
        ({"cuts": [0.1, 0.001], "has_categories": True}, KMEANS),
        ({"cuts": [0.1, 0.001], "smallest": [0.5, 0.005]}, KMEANS),
    ],
)
def test_a_chaining_method_must_follow_real_gaps_between_sizeable_groups(options, winner):
    assert vote_of([KMEANS, GENIE], np.eye(2), [0, 5], **options).winner.method is winner
