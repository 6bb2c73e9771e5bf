"""The refits behind importance and stability."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import bateia
from bateia.explanation import inputs
from bateia.selection import refits


def corners(rows=600):
    """Two groups that the first column parts, four rows far off in the second, and noise."""
    table = np.random.default_rng(0).normal(size=(rows, 3))
    table[::2, 0] += 20
    table[:4, 1] += 500
    return table


def has_note(found, words):
    return any(words in note for note in found.notes)


def test_sampled_starts_keep_a_small_group_and_are_reported(monkeypatch):
    options = {"k": 3, "method": "kmeans", "scale": "none"}
    in_full = bateia.cluster(corners(), **options)
    monkeypatch.setattr(refits, "ROWS_FOR_STARTS", 100)
    monkeypatch.setattr(refits, "_ROWS_FOR_REFIT_STARTS", 60)
    sampled = bateia.cluster(corners(), **options)
    assert has_note(sampled, "each refit tries its starts on about 60 rows")
    assert not has_note(in_full, "each refit")
    first, *_, noise = sampled.importance().sort("feature")["importance"]
    assert first > 0.9
    assert noise == 0


@pytest.mark.parametrize(("restarts", "is_short"), [(10, True), (4, False)])
def test_a_large_mixture_has_fewer_starts_unless_they_were_set(monkeypatch, restarts, is_short):
    monkeypatch.setattr(refits, "COMPARED_ROWS", 100)
    found = bateia.cluster(corners(), k=2, method="mixture", restarts=restarts)
    assert has_note(found, "3 starts of k-means") == is_short


def test_refits_side_by_side_give_what_they_give_in_turn(monkeypatch):
    def figures(threads):
        table = np.random.default_rng(1).random((200, 4))
        found = bateia.cluster(table, k=3, method="kmeans", threads=threads)
        return found.importance().select("importance", "impact", "noise").to_numpy()

    together = figures(3)
    monkeypatch.setattr(inputs, "_SHORT_FIT_CELLS", 0)
    assert_allclose(figures(1), together, rtol=0)
