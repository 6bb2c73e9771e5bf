"""What is saved comes back whole, and what is damaged does not come back at all."""

import io
import json
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bateia
from bateia.clustering.methods import METHODS
from bateia.text import in_language

SAVED = Path(__file__).with_name("saved")
BASKETS = [[], ["bread"], ["ham", "cheese"], ["nothing we sell"]]


@pytest.fixture(scope="module")
def customers(examples):
    return bateia.read(examples / "customers.csv")


@pytest.fixture
def reloaded(tmp_path):
    def again(result):
        result.save(tmp_path / "model.bateia")
        return bateia.load(tmp_path / "model.bateia")

    return again


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [*({"method": method} for method in METHODS), {"metric": "gower"}], ids=str
)
def test_a_segmentation_predicts_and_explains_as_before(customers, reloaded, options):
    found = bateia.cluster(customers, k="auto" if "hdbscan" in options.values() else 4, **options)
    facts = found.to_dict()
    loaded = reloaded(reloaded(found))
    assert loaded.to_dict() == facts
    new = customers.with_columns(pl.col("spend").shuffle(0), pl.col("age").shuffle(1))
    assert loaded.predict(new).tolist() == found.predict(new).tolist()
    assert loaded.why(new.row(0, named=True)) == found.why(new.row(0, named=True))
    assert loaded.tree().predict(new).tolist() == found.tree().predict(new).tolist()


def test_what_needs_the_rows_says_so(customers, reloaded, tmp_path):
    loaded = reloaded(bateia.cluster(customers, k=3, method="kmeans"))
    for ask in (lambda: loaded.labels, loaded.importance, lambda: loaded.why(0), loaded.stability):
        with pytest.raises(bateia.InputError, match="needs the fitted rows"):
            ask()
    assert loaded.to_dict()["importance"] is None
    with zipfile.ZipFile(tmp_path / "model.bateia") as archive:
        assert b"C0001" not in archive.read("model.json")
        arrays = [np.load(io.BytesIO(archive.read(name))) for name in archive.namelist()[1:]]
    assert max(array.size for array in arrays) < len(customers)


def test_notes_and_names_can_be_translated_after_loading(examples, reloaded):
    loaded = reloaded(bateia.cluster(examples / "customers.csv", k=3))
    with in_language("pt"):
        assert "Coluna ignorada: customer_id" in loaded.notes[0]
        assert "high" not in " ".join(loaded.names)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"min_count": 5, "max_consequent": 2},
        {"min_count": 999},
        {"min_count": 5, "taxonomy": {"ham": "deli", "cheese": "deli"}},
    ],
)
def test_rules_come_back(examples, reloaded, options):
    found = bateia.rules(examples / "bakery.csv", **options)
    loaded = reloaded(reloaded(found))
    assert loaded.to_dict() == found.to_dict()
    assert loaded.measures().equals(found.measures())
    assert [*map(loaded.recommend, BASKETS)] == [*map(found.recommend, BASKETS)]
    with pytest.raises(bateia.InputError, match="needs the baskets"):
        loaded.trace()


@pytest.mark.parametrize("numbered", [False, True])
def test_a_recommender_comes_back(examples, reloaded, numbered):
    baskets = [[at % 7, at % 7 + 10, at % 3] for at in range(300)]
    found = bateia.recommender(baskets if numbered else examples / "bakery.csv")
    loaded, asked = reloaded(found), [[3], [1, 12]] if numbered else BASKETS
    assert loaded.to_dict() == found.to_dict()
    assert loaded.recommend_many(asked) == found.recommend_many(asked)


def test_files_of_format_version_1_still_open(customers):
    """They are never written again: a change that breaks this needs a migration."""
    expected = json.loads((SAVED / "version-1/expected.json").read_text(encoding="utf-8"))
    for name in ("kmeans", "kmedoids", "ward", "bisecting"):
        loaded = bateia.load(SAVED / f"version-1/{name}.bateia")
        assert loaded.predict(customers[:30]).tolist() == expected[name]["labels"]
        assert loaded.names == expected[name]["names"]
        assert loaded.importance()["importance"].to_list() == expected[name]["importance"]
        assert loaded.why(customers.row(0, named=True)).runner_up == expected[name]["runner_up"]
    for name in ("rules", "recommender"):
        offers = bateia.load(SAVED / f"version-1/{name}.bateia").recommend(["ham"])
        assert [[offer.item, offer.score] for offer in offers] == expected[name]


def test_files_of_format_version_2_still_open(customers):
    expected = json.loads((SAVED / "version-2/expected.json").read_text(encoding="utf-8"))
    groups = bateia.load(SAVED / "version-2/kmeans.bateia")
    assert groups.predict(customers[:30]).tolist() == expected["labels"]
    assert groups.preparation["action"].to_list() == expected["actions"]
    offers = bateia.load(SAVED / "version-2/rules.bateia").recommend(["ham"])
    assert [[offer.item, offer.score] for offer in offers] == expected["offers"]


def test_a_mixture_of_format_version_2_still_opens(customers):
    expected = json.loads((SAVED / "version-2/expected.json").read_text(encoding="utf-8"))[
        "mixture"
    ]
    loaded = bateia.load(SAVED / "version-2/mixture.bateia")
    assert (loaded.method, loaded.covariance) == ("mixture", "full")
    assert loaded.predict(customers[:30]).tolist() == expected["labels"]
    assert loaded.why(customers.row(0, named=True)).margin == pytest.approx(expected["margin"])


@pytest.mark.parametrize("method", ["spectral", "genie", "hdbscan"])
def test_graph_methods_of_format_version_2_still_open(customers, method):
    expected = json.loads((SAVED / "version-2/expected.json").read_text(encoding="utf-8"))[method]
    loaded = bateia.load(SAVED / f"version-2/{method}.bateia")
    assert loaded.method == method
    assert loaded.predict(customers[-30:]).tolist() == expected["labels"]
    assert loaded.sizes == expected["sizes"]


def test_a_survey_of_format_version_2_still_opens():
    loaded = bateia.load(SAVED / "version-2/survey.bateia")
    rows = {"price": ["Neutral"] * 2, "taste": ["Disagree", "Agree"], "buys": ["Cake"] * 2}
    assert loaded.predict(rows).tolist() == [0, 1]
    assert loaded.to_dict()["shares"] == [0.25, 0.75]
    assert loaded.centers["buys"].to_list() == ["Cake;Coffee", "Tea"]


def test_names_outcomes_scores_and_drift_of_format_version_2_still_open(examples):
    expected = json.loads((SAVED / "version-2/members.json").read_text(encoding="utf-8"))
    loaded, may = bateia.load(SAVED / "version-2/members.bateia"), examples / "members-may.csv"
    assert loaded.names == expected["names"]
    assert "Regulars" in loaded.names
    assert loaded.to_dict()["like"] == expected["like"]
    assert loaded.outcomes()["value"].to_list() == expected["outcomes"]
    scores = loaded.scores(may)[:5]
    assert scores["cluster"].to_list() == expected["labels"]
    for name in ("probability", "outlier_score"):
        assert scores[name].to_list() == pytest.approx(expected[name])
    assert loaded.compare(may).columns["psi"].to_list() == pytest.approx(expected["psi"])


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


@pytest.mark.parametrize(
    "content", [b"", b"age,spend\n", (SAVED / "version-1/ward.bateia").read_bytes()[:900]], ids=len
)
def test_what_is_no_model(write, content):
    with pytest.raises(bateia.InputError, match="not a Bateia model"):
        bateia.load(write(content))


def test_a_newer_or_oversized_model(tmp_path):
    def newer(_, content):
        return content.replace(b'"version": 1', b'"version": 99')

    with pytest.raises(bateia.InputError, match="newer Bateia"):
        bateia.load(rewritten(SAVED / "version-1/kmeans.bateia", tmp_path / "new", newer))
    with pytest.raises(bateia.LimitError, match="model_bytes"):
        bateia.load(SAVED / "version-1/kmeans.bateia", limits=bateia.Limits(model_bytes=1000))


def test_a_sentence_that_is_gone_is_shown_as_saved(tmp_path):
    def renamed(_, content):
        return content.replace(b"columns.ignored", b"columns.gone")

    loaded = bateia.load(rewritten(SAVED / "version-1/kmeans.bateia", tmp_path / "old", renamed))
    assert loaded.notes[0].startswith("Ignored customer_id")


SPOILERS = {
    "shorter": lambda array: array[:-1],
    "out of range": lambda array: array + 10**6 if array.dtype.kind == "i" else array[:-1],
    "pickled": lambda array: array.astype(object),
}


@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
@pytest.mark.parametrize(
    "name",
    [
        "version-1/kmeans",
        "version-1/bisecting",
        "version-2/mixture",
        "version-2/hdbscan",
        "version-1/rules",
        "version-1/recommender",
    ],
)
def test_arrays_that_do_not_fit_are_refused(tmp_path, name, spoil):
    def change(member, content):
        if member == "model.json":
            return content
        np.save(spoilt := io.BytesIO(), spoil(np.load(io.BytesIO(content))))
        return spoilt.getvalue()

    with pytest.raises(bateia.InputError, match="damaged"):
        bateia.load(rewritten(SAVED / f"{name}.bateia", tmp_path / "bad", change))


@settings(max_examples=40)
@given(share=st.floats(0, 0.999), flip=st.integers(1, 255))
def test_a_changed_byte_is_refused_or_harmless(write, share, flip):
    content = bytearray((SAVED / "version-1/kmeans.bateia").read_bytes())
    content[int(share * len(content))] ^= flip
    try:
        facts = bateia.load(write(bytes(content))).to_dict()
    except bateia.BateiaError:
        return
    assert facts == bateia.load(SAVED / "version-1/kmeans.bateia").to_dict()


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_a_write_killed_midway_leaves_the_previous_model(write):
    path = write((SAVED / "version-1/rules.bateia").read_bytes(), "model.bateia")
    script = f"""
import os, signal, numpy, bateia
model = bateia.load({str(SAVED / "version-1/kmeans.bateia")!r})
numpy.save = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
model.save({str(path)!r})
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -signal.SIGKILL
    assert path.read_bytes() == (SAVED / "version-1/rules.bateia").read_bytes()
