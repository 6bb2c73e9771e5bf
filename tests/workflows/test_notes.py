"""Notes that belong to one call or one cut."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bateia
from tests.clustering.tables import blobs


def in_another_thread(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


@pytest.mark.parametrize("call", ["predict", "why"])
def test_each_thread_sees_the_notes_of_its_own_rows(call):
    found = bateia.cluster(blobs(60, features=2)[0], k=2)
    of_fit = found.notes

    def notes_after(row):
        getattr(found, call)(row)
        return found.notes[len(of_fit) :]

    mine = notes_after({"x0": None, "x1": 0.5})
    assert in_another_thread(lambda: found.notes) == of_fit
    theirs = in_another_thread(lambda: notes_after({"x0": 0.5, "x1": None}))
    assert "x0" in mine[0]
    assert "x1" in theirs[0]
    assert found.notes == of_fit + mine


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda found: pickle.loads(pickle.dumps(found))]
)
def test_a_copy_has_notes_of_its_own(duplicate):
    found = bateia.cluster(blobs(60, features=2)[0], k=2)
    found.predict({"x0": None, "x1": 0.5})
    before, twin = found.notes, duplicate(found)
    twin.predict({"x0": 0.5, "x1": None})
    assert found.notes == before != twin.notes


def test_each_thread_sees_its_own_unknown_items():
    recommender = bateia.recommender([["tea", "milk"], ["tea", "jam"]] * 10)
    recommender.recommend(["kiwi"])
    in_another_thread(lambda: recommender.recommend(["fig"]))
    assert "kiwi" in recommender.notes[-1]
    recommender.recommend(["tea"])
    assert "kiwi" not in "".join(recommender.notes)


def test_a_cut_keeps_its_command(tmp_path):
    tree = bateia.cluster(blobs(60)[0], method="ward", k=2)
    tree.cut(height=2.5).cut(3).save(tmp_path / "cut.bateia")
    bateia.load(tmp_path / "cut.bateia").report(tmp_path / "cut.html")
    assert "k=2).cut(height=2.5).cut(k=3)" in (tmp_path / "cut.html").read_text("utf-8")


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward", "diana", "bisecting"])
def test_a_cut_between_tied_heights_is_noted(method):
    rows = np.array([[0.0], [1], [10], [11], [100], [101], [110], [111]])
    tied = bateia.cluster(rows, method=method, k=3)
    for found in (tied, tied.cut(4).cut(3)):
        assert any("no tie are k = 2 and k = 4" in note for note in found.notes)
    assert any("no tie are k = 4 and k = 8" in note for note in tied.cut(6).notes)
    for k in (1, 2, 4, 8):
        assert not any("equal height" in note for note in tied.cut(k).notes)
