"""Spectral clustering, Genie and HDBSCAN, as a user meets them."""

import json
import zipfile

import httpx
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import bateia
from bateia.cli import main
from bateia.text import in_language
from benchmarks.serving import served

# Two synthetic groups, and three strays.
LABELS = np.repeat([0, 1, -1], [70, 40, 3])
POINTS = np.random.default_rng(0).uniform(-1, 1, (113, 2)) + np.outer(LABELS, [8, 0])
POINTS[-3:] = [[-9, 12], [4, -14], [20, 11]]
TABLE = pl.DataFrame(POINTS, ["x", "y"])


@pytest.fixture
def found():
    return bateia.cluster(TABLE, method="hdbscan", scale="none")


def test_rows_in_no_group_are_counted_wherever_the_groups_are_told(found, tmp_path):
    assert_array_equal(found.labels, LABELS)
    assert repr(found) == "2 distinct groups in 113 rows. 3 rows are in no group."
    assert any(note.startswith("3 of the 113 rows are in no group") for note in found.notes)
    assert "hdbscan looked for dense groups of at least 7 rows among 113." in found.notes
    assert "100% of the grouped rows" in repr(found.tree())
    with in_language("pt"):
        assert repr(found).endswith("3 linhas ficaram sem grupo.")
    found.report(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "3 rows are noise" in page
    assert "finds the number of groups itself" in page


def test_the_runner_up_is_a_group_even_beside_a_stray():
    values = np.r_[np.arange(30.0), 1000 + np.arange(20.0), -975]
    found = bateia.cluster({"x": values}, method="hdbscan", scale="none")
    assert (found.labels[-1], found.why(0).runner_up) == (-1, 1)
    with pytest.raises(bateia.InputError, match="in no group"):
        found.why(50)


@pytest.mark.parametrize("k", [2, range(2, 5)])
def test_hdbscan_takes_no_k(k):
    with pytest.raises(bateia.InputError, match="takes no k"):
        bateia.cluster(TABLE, method="hdbscan", k=k)


@pytest.mark.parametrize("rows", [2, 7, 30])
def test_with_nothing_dense_the_rows_are_one_group_and_it_says_so(rows, tmp_path):
    found = bateia.cluster({"x": np.arange(rows) ** 1.1}, method="hdbscan")
    assert found.to_dict()["sizes"] == [rows]
    assert repr(found).startswith(f"No dense groups stand apart in {rows} rows")
    assert any("found no two dense groups" in note for note in found.notes)
    assert found.why(0).runner_up is None
    found.report(tmp_path / "page.html")
    assert "as asked" not in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_far_row_is_in_no_group_even_if_clipping_brings_it_near():
    values = np.r_[np.linspace(0, 1, 990), np.linspace(900, 901, 36)]
    found = bateia.cluster({"x": np.r_[values, -values]}, method="hdbscan")
    near, far = found.predict({"x": [900.5, 1e6]})
    assert (near >= 0, far) == (True, -1)
    assert found.notes[-1].endswith("1 row is in no group, with the label -1.")
    assert not any("put in the nearest" in note for note in found.notes)


@pytest.mark.parametrize("method", ["spectral", "genie", "hdbscan"])
def test_past_the_limit_a_sample_is_fitted_and_said(method):
    limit = "spectral_rows" if method == "spectral" else "linkage_rows"
    k = "auto" if method == "hdbscan" else 2
    found = bateia.cluster(TABLE, k=k, method=method, limits=bateia.Limits(**{limit: 60}))
    assert any("sample of 60 of the 113 rows" in note for note in found.notes)
    assert_array_equal(found.predict(TABLE), found.labels)


@pytest.mark.slow
def test_a_model_holds_its_rows_once_and_is_served(found, tmp_path):
    found.save(path := tmp_path / "model.bateia")
    with zipfile.ZipFile(path) as archive:
        sizes = [member.file_size for member in archive.infolist()[1:]]
    assert sum(size > 110 * 16 for size in sizes) == 1
    rows = [{"x": 8, "y": 0}, {"x": 4, "y": 5}, {"x": 0, "y": 1e9}]
    with (
        served(path) as port,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):
        assert client.post("/predict", json={"rows": rows}).json()["labels"] == [1, -1, -1]


def test_the_command_line_shows_and_writes_the_rows_in_no_group(tmp_path, capsys):
    rows, out, model = (str(tmp_path / name) for name in ("in.csv", "out.csv", "model.bateia"))
    TABLE.write_csv(rows)
    main(["cluster", rows, "--method", "hdbscan", "--scale", "none", "--out", out, "--save", model])
    assert "-1 in no group 3 2.7%" in " ".join(capsys.readouterr().out.split())
    assert_array_equal(pl.read_csv(out)["cluster"], LABELS)
    main(["predict", model, rows])
    printed = " ".join(capsys.readouterr().out.split())
    assert "Placed 110 rows in 2 groups." in printed
    assert "-1 in no group 3 2.7% 2.7%" in printed
    main(["predict", model, rows, "--json"])
    assert json.loads(capsys.readouterr().out)["labels"] == LABELS.tolist()
