"""A row with nothing usable takes no part in the fit, and gets its group after it."""

import numpy as np
import polars as pl
import pytest

import bateia

POINTS = np.random.default_rng(0).normal(np.repeat([[0, 0], [9, 9]], [25, 20], axis=0))
BLANK = [0, 7, 8, 48]
CLEAN = pl.DataFrame(POINTS, ["x", "y"])
GAPPED = pl.DataFrame(np.insert(POINTS, [0, 6, 6, 45], np.nan, axis=0), ["x", "y"])


@pytest.mark.parametrize(
    "options",
    [
        {"method": "kmeans", "k": 2},
        {"method": "kmedoids", "k": 2},
        {"method": "ward", "k": 3},
        {"method": "hdbscan"},
    ],
    ids=lambda options: options["method"],
)
def test_the_fit_is_that_of_the_other_rows(options):
    clean, found = bateia.cluster(CLEAN, **options), bateia.cluster(GAPPED, **options)
    assert bateia.metrics.adjusted_rand_score(np.delete(found.labels, BLANK), clean.labels) == 1
    assert found.inertia == pytest.approx(clean.inertia)
    assert (found.silhouette, found.silhouette_interval) == (pytest.approx(clean.silhouette), None)
    assert found.labels.tolist() == found.predict(GAPPED).tolist()
    assert found.sizes == np.bincount(found.labels + 1)[1:].tolist()
    assert "row 1, row 8, row 9, row 49." in " ".join(found.notes)
    if found.medoids is not None:
        assert GAPPED[found.medoids].equals(CLEAN[clean.medoids])


def test_why_counts_the_rows_of_the_input():
    found = bateia.cluster(GAPPED, k=2, method="kmeans")
    assert found.why(9) == found.why(GAPPED.row(9, named=True))
    assert found.why(8).cluster == found.labels[8]


def test_out_keeps_each_row_beside_its_group(write, run, tmp_path):
    path = write(GAPPED.fill_nan(None).with_row_index("id").write_csv())
    out, page = tmp_path / "out.csv", tmp_path / "page.html"
    code, _, notes = run("cluster", path, "--k=2", "--method=ward", "--out", out, "--report", page)
    written = pl.read_csv(out)
    assert (code, written["id"].to_list()) == (0, list(range(49)))
    assert written.drop_nulls().select((pl.col("x") > 4.5) == pl.col("cluster")).to_series().all()
    assert "line 2, line 9, line 10, line 50" in " ".join(notes.split())
