import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from sklearn.metrics import adjusted_rand_score

import bateia
from bateia.tables.surveys.row_weights import weighted_median

RATINGS = [f"q{at}" for at in range(6)]
FIT = {"k": 2, "method": "kmeans"}


@pytest.fixture(scope="module")
def raters():
    """Two tastes, hidden under a larger difference between high and low raters."""
    random = np.random.default_rng(0)
    taste, level = random.integers(2, size=(2, 120))
    liking = np.where(taste[:, None], [1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]) * 2
    ratings = 1 + 5 * level[:, None] + liking + random.integers(2, size=(120, 6))
    table = pl.DataFrame(ratings, RATINGS).with_columns(pl.col("q0").cast(float))
    table[3, "q0"] = None
    return table, taste, level


def test_centring_finds_the_tastes_that_the_note_promises(raters):
    table, taste, level = raters
    plain = bateia.cluster(table, **FIT)
    assert adjusted_rand_score(plain.labels, level) == 1
    assert any("center_rows='ratings'" in note for note in plain.notes)
    found = bateia.cluster(table, center_rows="ratings", **FIT)
    assert adjusted_rand_score(found.labels, taste) == 1
    assert not any("high and low raters" in note for note in found.notes)
    assert all(name.startswith("relatively") for name in found.names)


def test_centring_is_that_of_a_table_centred_by_hand(raters, tmp_path):
    table = raters[0]
    found = bateia.cluster(table, center_rows=RATINGS, **FIT)
    by_hand = bateia.cluster(table.select(pl.all() - pl.mean_horizontal(pl.all())), **FIT)
    assert found.inertia == pytest.approx(by_hand.inertia)
    found.save(tmp_path / "model.bateia")
    loaded = bateia.load(tmp_path / "model.bateia")
    assert loaded.predict(table.select(pl.all() + 1)).tolist() == found.labels.tolist()
    assert loaded.predict(table[4:].to_dicts()).tolist() == found.labels[4:].tolist()
    why = found.why(0)
    assert found.predict(table.row(0, named=True) | why.counterfactual)[0] == why.runner_up


@pytest.mark.parametrize(
    ("columns", "problem"),
    [("a", "two or more"), ("a,c", "which c is not"), ("a,b", "Nothing is left of a, b")],
)
def test_what_cannot_be_centred(columns, problem):
    with pytest.raises(bateia.InputError, match=problem):
        bateia.cluster({"a": [1, 4, 4, 2], "b": [2, 5, 5, 3], "c": [*"xyxy"]}, center_rows=columns)


@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(0, 4)), min_size=1))
def test_a_weighted_median_is_that_of_repeated_rows(pairs):
    values, weights = np.array(pairs).T
    expected = np.median(np.repeat(values, weights)) if weights.any() else np.nan
    assert weighted_median(values.astype(float), weights / 7) == pytest.approx(
        expected, nan_ok=True
    )


def test_weights_weigh_what_is_shown_as_repeated_rows_would(run, tmp_path):
    table = pl.DataFrame(
        {
            "x": [1, 2, 4, 4, 40, 41, 47],
            "kind": [*"aabbaba"],
            "often": ["Never", "Rarely", "Never", "Rarely", "Often", "Always", "Always"],
            "apps": ["A;B", "B", "A", "B;C", "C", "A;C", "C"],
            "w": [1, 3, 1, 0, 2, 1, 4],
        }
    )
    found, plain = (
        bateia.cluster(table, row_weights="w", **FIT),
        bateia.cluster(table[:, :4], **FIT),
    )
    assert (found.sizes, found.inertia) == ([4, 3], plain.inertia)
    repeated = table[np.repeat(np.arange(7), table["w"]), :4]
    expected = (
        bateia.cluster(repeated, **FIT).profiles().with_columns(cluster=1 - pl.col("cluster"))
    )
    shown = ["cluster", "feature", "category", "value", "overall", "overall_answer"]
    assert_frame_equal(found.profiles()[shown], expected[shown], check_row_order=False)
    table.write_csv(path := tmp_path / "weighted.csv")
    flags = "--k", 2, "--method", "kmeans", "--row-weights", "w"
    assert json.loads(run("cluster", path, *flags, "--json")[1])["shares"] == [5 / 12, 7 / 12]


@pytest.mark.parametrize(
    ("weights", "problem"),
    [
        ([1, -1, 1], "negative on row 2"),
        ([1, 1, None], "missing on row 3"),
        ([0, 0, 0], "are zero"),
        ([*"abc"], "column of numbers"),
    ],
)
def test_bad_weights(weights, problem):
    with pytest.raises(bateia.InputError, match=problem):
        bateia.cluster({"x": [1, 5, 9], "w": weights}, row_weights="w")
