import json
from collections import Counter
from functools import reduce
from operator import add

import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from sklearn.metrics import adjusted_rand_score

import bateia
from bateia.clustering.kmeans.lloyd import lloyd, row_blocks
from bateia.runtime.arrays import frozen_floats
from bateia.runtime.distributed.dask_blocks import DaskBlocks
from bateia.runtime.distributed.scheduler import Scheduler
from bateia.runtime.workers import Workers
from bateia.scale_out import distributed_rows
from bateia.scale_out.shared_passes import Start, run_together
from bateia.scale_out.statistics import measured
from bateia.tables.preparing.features import NumericFeature
from bateia.tables.preparing.scaling import Scaling

CUTS = [3, 3, 9000, 9100, 17000]


def test_a_table_that_fits_the_sample_gives_the_very_same_result(client, in_parts, examples):
    table = bateia.read(examples / "customers.csv")
    found = bateia.cluster(in_parts(table, [1, 1, 150], "csv"), scheduler=client)
    assert found.to_dict() == bateia.cluster(examples / "customers.csv").to_dict()


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_separate_groups_equal_one_machines(client, in_parts, blobs, small_sample, suffix):
    alone = bateia.cluster(blobs)
    found = bateia.cluster(in_parts(blobs, CUTS, suffix), scheduler=client)
    assert (found.k, found.verdict, found.sizes) == (alone.k, alone.verdict, alone.sizes)
    assert found.labels.tolist() == alone.labels.tolist()
    assert found.inertia == pytest.approx(alone.inertia, rel=1e-9)
    assert_frame_equal(found.centers, alone.centers)
    assert_frame_equal(found.preparation, alone.preparation)
    low, high = found.silhouette_interval
    assert low < alone.silhouette < high
    assert found.why(-1).contributions == pytest.approx(alone.why(-1).contributions)
    assert any("2,000 rows drawn at random across all parts" in note for note in found.notes)
    assert not any("of the 2,000 rows" in note for note in found.notes)


def test_drift_is_judged_against_the_sample(client, in_parts, blobs, small_sample):
    found = bateia.cluster(in_parts(blobs, CUTS), k=4, method="kmeans", scheduler=client)
    same = found.compare(blobs)
    assert not same.drifted
    assert "sample of 2,000 of the 20,000 rows" in same.notes[0]
    assert found.compare(blobs.with_columns(pl.col("b") / 100)).columns["column"][0] == "b"
    with pytest.raises(bateia.InputError, match="before="):
        found.compare(blobs, id="id")


def test_importance_compares_refits_of_all_the_rows(client, in_parts, blobs, small_sample):
    table = blobs.select("a", "b").with_columns(a=pl.col("a") * 2)
    found = bateia.cluster(in_parts(table, CUTS), k=2, scale="none", scheduler=client)
    refit = bateia.cluster(table.select("b"), k=2, scale="none")
    without_a = 1 - adjusted_rand_score(found.labels, refit.labels)
    assert found.importance()["importance"].to_list() == pytest.approx([without_a, 0], abs=1e-12)


def test_runs_that_share_passes_end_where_each_would_alone(client):
    rows = frozen_floats(np.random.default_rng(1).uniform(size=(3000, 3)))
    blocks = DaskBlocks.of(np.split(rows, [1, 700]), Scheduler(client)).derive(frozen_floats)
    stranded = np.vstack([rows[:2, 1:], [50, 50]])
    starts = [Start((), rows[:3]), Start((0,), stranded), Start((1, 2), rows[:2, :1])]
    for run, (dropped, centers, _) in zip(run_together(blocks, starts, 300), starts, strict=True):
        with Workers() as workers:
            space = frozen_floats(np.delete(rows, dropped, axis=1))
            alone = lloyd(row_blocks(space, workers), centers, 300)
        assert (run.iterations, run.converged) == (alone.iterations, True)
        np.testing.assert_allclose(run.centers, alone.centers)


@given(st.lists(st.lists(st.none() | st.floats(-1e3, 1e3), max_size=6), min_size=1, max_size=5))
def test_merged_moments_are_those_of_the_whole(parts):
    feature = NumericFeature("x", 1, 0, Scaling(), False, None, 0, 1, False)
    shifted = [pl.Series([*part], dtype=pl.Float64) + 1e9 for part in [*parts, [0.5]]]
    merged = reduce(add, (measured(feature, part) for part in shifted))
    whole = pl.concat(shifted).drop_nulls().to_numpy()
    assert (merged.count, merged.low, merged.high) == (len(whole), whole.min(), whole.max())
    assert merged.mean == pytest.approx(whole.mean(), rel=1e-14)
    assert merged.squares == pytest.approx(whole.var() * len(whole), rel=1e-6, abs=1e-3)


@pytest.mark.parametrize("scale", ["auto", "standard", "minmax"])
def test_what_the_sample_missed_is_counted(
    client, in_parts, blobs, small_sample, monkeypatch, scale
):
    monkeypatch.setattr(distributed_rows, "_BLOCK_CELLS", 20_000)
    towns = pl.Series(["Recife", "Natal"] * 10_000).scatter([5, 19_000], ["Icó", "recife "])
    table = blobs.with_columns(town=towns, b=blobs["b"].clone().scatter([7, 9050], None))
    found = bateia.cluster(in_parts(table, CUTS), k=4, scale=scale, scheduler=client)
    alone = bateia.cluster(table, k=4, scale=scale)
    for ours, theirs in zip(
        *(one._groups.model.preparation.features for one in (found, alone)), strict=True
    ):
        if ours.name == "town":
            assert ours == theirs
        else:
            assert (ours.low, ours.high) == (theirs.low, theirs.high)
            assert vars(ours.scaling) == pytest.approx(vars(theirs.scaling))
    assert "Filled missing numbers with the fitted median, in b (2)." in found.notes
    assert Counter(found.labels.tolist()) == dict(enumerate(found.sizes))
    assert found.why(19_999).cluster == found.labels[-1]


@pytest.mark.parametrize(
    "method", ["kmedoids", "ward", "bisecting", "central-medoid", "mixture", "spectral"]
)
def test_other_methods_fit_the_sample_and_assign_all(client, in_parts, blobs, small_sample, method):
    found = bateia.cluster(in_parts(blobs, CUTS), k=4, method=method, scheduler=client)
    assert found.sizes == [9000, 6000, 3500, 1500]
    assert found.inertia == pytest.approx(bateia.cluster(blobs, k=4).inertia)
    assert any(note.startswith(f"{method} ran on 2,000 rows drawn") for note in found.notes)
    if found.medoids is not None:
        assert found.labels[found.medoids].tolist() == [0, 1, 2, 3]
        assert found.to_dict()["medoid_rows"] == blobs[found.medoids].drop("id").to_dicts()
    if method == "ward":
        halves = found.cut(2)
        assert np.bincount(halves.labels).tolist() == halves.sizes


def test_genie_joins_the_smallest_group_to_its_neighbour(client, in_parts, blobs, small_sample):
    found = bateia.cluster(in_parts(blobs, CUTS), k=3, method="genie", scheduler=client)
    assert found.sizes == np.bincount(found.labels).tolist() == [9000, 7500, 3500]
    assert any(note.startswith("genie ran on 2,000 rows drawn") for note in found.notes)


def test_hdbscan_counts_the_rows_in_no_group_among_all(client, in_parts, blobs, small_sample):
    found = bateia.cluster(in_parts(blobs, CUTS), method="hdbscan", scheduler=client)
    ungrouped, *sizes = np.bincount(found.labels + 1).tolist()
    assert found.sizes == sizes == pytest.approx([9000, 6000, 3500, 1500], rel=0.02)
    assert any(note.startswith(f"{ungrouped} of the 20,000 rows are in no") for note in found.notes)
    assert found.predict(blobs).tolist() == found.labels.tolist()
    assert found.to_dict()["importance"]


def test_a_dask_dataframe_gives_pandas_tables(address, blobs, small_sample):
    frame = dd.from_pandas(blobs.to_pandas(), npartitions=5)
    found = bateia.cluster(frame[frame["id"] >= 9000], k=3, scheduler=address)
    assert found.sizes == [6000, 3500, 1500]
    assert type(found.centers).__module__.startswith("pandas")
    with pytest.raises(bateia.InputError, match="needs scheduler"):
        bateia.cluster(frame)


def test_each_files_title_and_total_are_left_out(client, tmp_path, examples):
    table = bateia.read(examples / "customers.csv").select("channel", "age", "spend")
    (folder := tmp_path / "lojas").mkdir()
    for number, part in enumerate(table.iter_slices(200)):
        total = f"Total;{part['age'].sum()};{part['spend'].sum():.2f}\n".replace(".", ",")
        text = f"Loja {number}\n\n{part.write_csv(separator=';', decimal_comma=True)}{total}"
        (folder / f"loja {number}.csv").write_text(text, encoding="cp1252")
    (folder / "leia-me.md").write_text("notas")
    (folder / "_SUCCESS").touch()
    found = bateia.cluster(folder, k=3, scheduler=client)
    assert found.labels.tolist() == bateia.cluster(table, k=3).labels.tolist()
    notes = " ".join(found.notes)
    assert "2 Total rows that add up other rows, starting on line 204 of loja 0.csv" in notes
    assert "neither Parquet nor text: leia-me.md." in notes


def test_faults_name_their_file(client, in_parts, blobs, small_sample):
    folder = in_parts(blobs, CUTS, "csv")
    (folder / "part-9.csv").write_text("a,b,c,id\n1,inf,3,20000\n")
    with pytest.raises(bateia.InputError, match=r"part-9\.csv: b has an infinite value on line 2"):
        bateia.cluster(folder, scheduler=client)
    (folder / "part-9.csv").write_text("a,B2,c,id\n1,2,3,20000\n")
    with pytest.raises(bateia.InputError, match=r"part-9\.csv has B2, b"):
        bateia.cluster(folder / "*.csv", scheduler=client)


def test_commands_write_parts_and_predict_agrees(
    run, address, in_parts, blobs, small_sample, tmp_path
):
    folder, model, on = (
        in_parts(blobs, CUTS, "csv"),
        tmp_path / "m.bateia",
        ("--scheduler", address),
    )
    outputs = "--out", tmp_path / "fit", "--save", model, "--report", tmp_path / "r.html"
    facts = json.loads(run("cluster", folder, *on, *outputs, "--json")[1])
    fitted = pl.read_parquet(tmp_path / "fit")
    assert fitted["id"].cast(pl.Int64).to_list() == blobs["id"].to_list()
    assert np.bincount(fitted["cluster"]).tolist() == facts["sizes"]
    assert "20,000" in (tmp_path / "r.html").read_text(encoding="utf-8")
    for out, flags in (("a", on), ("a", on), ("b", ()), ("c.parquet", ())):
        answer = json.loads(
            run("predict", model, folder, "--out", tmp_path / out, "--json", *flags)[1]
        )
        assert answer["labels"] == fitted["cluster"].to_list()
        assert answer["notes"] == []
        assert_frame_equal(pl.read_parquet(tmp_path / out), fitted)


def test_the_workers_write_scores(run, address, in_parts, blobs, small_sample, tmp_path):
    folder, model, out = in_parts(blobs, CUTS, "parquet"), tmp_path / "m.bateia", tmp_path / "out"
    found = bateia.cluster(folder, method="kmeans", k=3, scheduler=address)
    with pytest.raises(bateia.InputError, match="on Dask"):
        found.scores()
    found.save(model)
    assert run("predict", model, folder, "--scores", "--scheduler", address, "--out", out)[0] == 0
    expected = found.scores(blobs)
    assert_frame_equal(pl.read_parquet(out).select(expected.columns), expected)
    assert "Outlier scores compare a row with" in found.notes[-1]


def test_out_never_replaces_what_is_not_its_own(run, address, in_parts, blobs, tmp_path):
    folder = in_parts(blobs, [10])
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "thesis.txt").write_text("years of work")
    for out, cause in (
        (folder, "inside the input"),
        (folder / "groups", "inside the input"),
        (tmp_path / "mine", "already holds"),
        (tmp_path / "groups.csv", "names a folder"),
    ):
        code, _, errors = run("cluster", folder, "--scheduler", address, "--out", out)
        assert (code, cause in " ".join(errors.split())) == (2, True)
    assert (tmp_path / "mine" / "thesis.txt").exists()
    assert (
        run("cluster", folder, "--scheduler", address, "--save", folder / "part-0.parquet")[0] == 2
    )


def test_a_survey_equals_one_machines(client, in_parts, small_sample):
    random = np.random.default_rng(0)
    first = 2 * random.integers(2, size=20_000)
    often, apps = np.array(["Never", "Rarely", "Often", "Always"]), ["A;B", "A", "B;C", "C"]
    steps = first + random.integers(2, size=(2, len(first)))
    table = pl.DataFrame({"often": often[steps[0]], "apps": np.array(apps)[steps[1]]})
    parts, fit = in_parts(table, CUTS), {"k": 2, "method": "kmeans"}
    found = bateia.cluster(parts, scheduler=client, **fit)
    assert found.preparation["role"].to_list() == ["ordered", "multiple"]
    assert found.labels.tolist() == bateia.cluster(table, **fit).labels.tolist()
    for name in ("center_rows", "row_weights"):
        with pytest.raises(bateia.InputError, match=f"{name} .* does not work with a scheduler"):
            bateia.cluster(parts, scheduler=client, **{name: "often"})


def test_min_size_counts_all_the_rows_and_outcomes_are_refused(
    client, in_parts, blobs, small_sample
):
    folder = in_parts(blobs.select("a", "b"), CUTS)
    options = {"k": range(3, 5), "method": "kmeans", "scheduler": client}
    assert min(bateia.cluster(folder, min_size=1500, **options).sizes) == 1500
    assert bateia.cluster(folder, min_size=1501, **options).k == 3
    for name in ("outcome", "value"):
        with pytest.raises(bateia.InputError, match=f"--{name}. does not work with a scheduler"):
            bateia.cluster(folder, **options, **{name: "a"})
