"""In a wide table, the estimates stay near the refits that they stand for."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import bateia
from bateia.explanation import screening
from bateia.explanation.correlation import correlated_sets

OPTIONS = {"k": 3, "method": "kmeans", "restarts": 3, "scale": "none"}


@pytest.fixture
def rows():
    """One column parts group 0 from the rest, and two copies part groups 1 and 2."""
    random, groups = np.random.default_rng(0), np.arange(150) % 3
    rows = random.normal(size=(150, 45))
    rows[:, 0] += 9 * (groups == 0)
    rows[:, 1] = rows[:, 2] = rows[:, 1] + 8 * (groups == 1)
    return rows


def test_columns_that_matter_are_refitted_and_the_rest_are_near(rows, monkeypatch):
    found = bateia.cluster(rows, **OPTIONS)
    screened, notes = found.importance(), found.notes
    monkeypatch.setattr(screening, "MOST_FEATURES", 45)
    whole = bateia.cluster(rows, **OPTIONS)
    exact = whole.importance()
    assert screened["estimated"].to_list() == [False] * 3 + [True] * 42
    assert screened.drop("estimated")[:3].equals(exact[:3])
    assert screened["reading"].equals(exact["reading"])
    assert screened["impact"].to_numpy() == pytest.approx(exact["impact"].to_numpy(), rel=0.1)
    assert ["are estimated" in note for note in set(notes) - set(whole.notes)] == [True]


def test_an_offset_and_the_threads_change_nothing(rows):
    near = bateia.cluster(rows, threads=1, **OPTIONS).importance()
    assert near.equals(bateia.cluster(rows, threads=3, **OPTIONS).importance())
    far = bateia.cluster(rows + 1e9, **OPTIONS).importance()
    assert far["impact"].to_numpy() == pytest.approx(near["impact"].to_numpy(), rel=1e-4)


def test_rows_that_would_move_are_counted():
    random = np.random.default_rng(1)
    rows = random.normal(size=(400, 50)) + 0.55 * (np.arange(400) % 2)[:, None]
    found = bateia.cluster(rows, **OPTIONS | {"k": 2})
    means = np.array([rows[found.labels == group].mean(axis=0) for group in range(2)])
    table = found.importance().with_row_index().filter("estimated", pl.col("importance") > 0)
    assert len(table)
    for column, importance in table.select("index", "importance").iter_rows():
        moved = np.delete(np.square(rows[:, None] - means), column, axis=2).sum(axis=2).argmin(1)
        assert importance == pytest.approx(1 - adjusted_rand_score(found.labels, moved))


def test_a_saved_model_keeps_which_figures_are_estimates(rows, tmp_path):
    found = bateia.cluster(np.vstack([rows, rows[:20]]), **OPTIONS | {"method": "ward"})
    table = found.importance()
    found.save(tmp_path / "wide.bateia")
    assert bateia.load(tmp_path / "wide.bateia").importance().equals(table)
    assert table["impact"].is_finite().all()


def test_a_chain_of_correlations_links_columns_that_lie_far_apart():
    rows = np.random.default_rng(0).normal(size=(200, 600))
    rows[:, 599] = rows[:, 3] + rows[:, 300]
    rows[:, [3, 300]] += 0.3 * rows[:, [599]]
    sets = correlated_sets(rows, {str(at): range(at, at + 1) for at in range(600)}, 0)
    assert (len(sets), sets[3]) == (598, ["3", "300", "599"])
