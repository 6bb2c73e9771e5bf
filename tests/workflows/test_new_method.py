"""A method that is only a record, and leaves rows in no group, gets every feature."""

import json

import numpy as np
import polars as pl
import pytest

import bateia
from bateia.cli import main
from bateia.clustering.base import Method
from bateia.clustering.kmeans.fitting import kmeans
from bateia.clustering.methods import METHODS
from bateia.clustering.partition import Partition
from bateia.clustering.predictors import Nearest

LABELS = np.repeat([0, 1, -1], [70, 40, 12])
POINTS = np.array([[0.0, 0.0], [20.0, 0.0], [10.0, 60.0]])[LABELS]
TABLE = pl.DataFrame(POINTS + np.random.default_rng(0).normal(size=POINTS.shape), ["x", "y"])


def without_the_smallest(config, rows, k, workers):
    found = kmeans(config, rows, k + 1, workers).predictor
    predictor = Nearest(found.points, np.where(found.labels == k, -1, found.labels))
    return Partition(predictor.assign(rows, workers), predictor)


@pytest.fixture
def found(monkeypatch):
    monkeypatch.setitem(METHODS, "trimmed", Method("trimmed", without_the_smallest))
    return bateia.cluster(TABLE, k=2, method="trimmed", scale="none")


def test_its_figures_leave_out_the_rows_in_no_group(found):
    grouped = TABLE.with_columns(group=LABELS).filter(pl.col("group") >= 0)
    means = grouped.group_by("group").mean().sort("group").drop("group")
    facts = found.to_dict()
    assert (facts["rows"], facts["sizes"]) == (122, [70, 40])
    np.testing.assert_array_equal(found.labels, LABELS)
    np.testing.assert_allclose(found.centers, means)
    assert found.tree().agreement == 1
    assert found.why(0).runner_up == 1


def test_it_is_saved_reported_and_predicts_a_file(found, tmp_path, capsys):
    found.save(tmp_path / "model.bateia")
    found.report(tmp_path / "page.html")
    TABLE.write_csv(tmp_path / "rows.csv")
    main(["predict", str(tmp_path / "model.bateia"), str(tmp_path / "rows.csv"), "--json", "--why"])
    printed = json.loads(capsys.readouterr().out)
    assert (printed["rows"], printed["sizes"]) == (122, [70, 40])
    assert printed["labels"] == LABELS.tolist()
    assert "12 rows" in (tmp_path / "page.html").read_text(encoding="utf-8")
