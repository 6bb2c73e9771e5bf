"""Whatever holds a table is read, or named for what it is."""

import gzip
import io
import json
import re
import sqlite3
import subprocess
import sys
import tarfile
import zipfile
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc
from scipy import sparse
from scipy.io import savemat

import bateia
from bateia.tables.inference.dates import as_date
from bateia.tables.options import Reading
from bateia.tables.parts import chunks
from bateia.tables.parts.batches import batches
from bateia.tables.parts.file_parts import parts_of
from bateia.tables.reading.folders import files_in

FRAME = pd.DataFrame({"a": [1.5, 2.0, 9.0, 8.5], "b": [3.0, 2.5, 7.0, 7.5]}, index=[3, 40, 5, 900])
TEXT = FRAME.to_csv(index=False)


def cursor():
    rows = " union all ".join(f"select {a} as a, {b} as b" for a, b in FRAME.to_numpy())
    return sqlite3.connect(":memory:").execute(rows)


ACCEPTED = {
    "Arrow stream": lambda: pa.Table.from_pandas(FRAME).to_reader(),
    "Arrow table with an index": lambda: pa.Table.from_pandas(FRAME.rename_axis("row")),
    "bytes": lambda: io.BytesIO(TEXT.encode()),
    "gzip": lambda: io.BytesIO(gzip.compress(TEXT.encode())),
    "Parquet": lambda: io.BytesIO(FRAME.to_parquet()),
    "text": lambda: io.StringIO(TEXT),
    "sparse": lambda: sparse.csr_matrix(FRAME.to_numpy()),
    "cursor": cursor,
    "structured array": lambda: FRAME.to_records(index=False),
    "tuple of records": lambda: tuple(FRAME.to_dict("records")),
}


@pytest.mark.parametrize("make", ACCEPTED.values(), ids=ACCEPTED)
def test_accepted(make):
    found = bateia.cluster(make(), k=2)
    assert found.centers.rows() == [(1.75, 2.75), (8.75, 7.25)]
    assert found.predict(make()).tolist() == [0, 0, 1, 1]


def test_baskets_from_an_open_file():
    found = bateia.itemsets(io.StringIO("tea,cake\ntea\ntea,cake,jam\n"), min_count=3)
    assert found.table["items"].to_list() == [["tea"]]


def test_what_is_no_table_is_called_by_its_type():
    with closing(sqlite3.connect(":memory:")) as link, pytest.raises(bateia.InputError) as error:
        bateia.cluster(link)
    assert str(error.value).endswith("not this Connection.")


@pytest.mark.parametrize("work", [bateia.cluster, bateia.rules])
def test_a_reader_of_tables_is_no_open_file(work):
    with pytest.raises(bateia.InputError, match="ParquetFile"):
        work(pq.ParquetFile(io.BytesIO(FRAME.to_parquet())))


@pytest.mark.parametrize(
    ("data", "is_advised"), [([1.5, 2.5], True), (["a", "b"], False), (np.ones((2, 2, 2)), False)]
)
def test_only_a_run_of_numbers_is_told_to_reshape(data, is_advised):
    with pytest.raises(bateia.InputError, match="2-D array") as error:
        bateia.cluster(data)
    assert ("reshape" in str(error.value)) == is_advised


def test_an_open_file_is_not_called_a_damaged_model():
    with pytest.raises(bateia.InputError, match="by its path, not from this BytesIO"):
        bateia.load(io.BytesIO(OTHER_FORMATS["saved Bateia model"]))


def written_by(save):
    save(content := io.BytesIO())
    return content.getvalue()


def zipped(name):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(name, TEXT)
    return content.getvalue()


OTHER_FORMATS = {
    "SQLite": b"SQLite format 3\0\x10\0",
    "JSON": FRAME.to_json(orient="records"),
    "the JSON format": FRAME.to_json(orient="values"),
    "Arrow stream": written_by(pl.from_pandas(FRAME).write_ipc_stream),
    "ORC": written_by(lambda file: orc.write_table(pa.table(FRAME), file)),
    "MATLAB": written_by(lambda file: savemat(file, {"x": FRAME.to_numpy()})),
    "(tar)": gzip.compress(tarfile.TarInfo("table.csv").tobuf(), mtime=0),
    "HTML": FRAME.to_html(),
    "zip": zipped("table.csv"),
    "Word": zipped("word/document.xml"),
    "saved Bateia model": (
        Path(__file__).parents[2] / "store/saved/version-1/kmeans.bateia"
    ).read_bytes(),
}


@pytest.mark.parametrize("command", ["inspect", "cluster", "rules"])
@pytest.mark.parametrize("name", OTHER_FORMATS)
def test_another_format_is_named(write, run, command, name):
    code, _, errors = run(command, write(OTHER_FORMATS[name], "data"))
    assert code == 2
    assert name in " ".join(errors.split())


@pytest.mark.parametrize("read", [batches, parts_of])
@pytest.mark.parametrize("name", ["JSON", "HTML"])
def test_a_large_file_of_another_format_is_named(write, monkeypatch, read, name):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 20)
    with pytest.raises(bateia.InputError, match=name):
        list(read(write(OTHER_FORMATS[name], "data"), Reading(), bateia.Limits()))


@pytest.mark.parametrize("name", ["x^2", "ORCAMENTO", "MATLAB"])
def test_text_that_starts_as_another_format_does(write, name):
    assert bateia.read(write(f"{name},y\n1,2\n4,3\n")).rows() == [(1, 2), (4, 3)]


@pytest.mark.parametrize("path", ["s3://bucket/*.parquet", "https://example.org/a.csv?x=1"])
def test_an_address_is_refused_by_name(run, path):
    assert f"not {path.partition('/')[0]}// addresses" in run("cluster", path)[2]


def test_so_is_an_address_for_a_model_or_a_result(run, write, tmp_path):
    model = Path(__file__).parents[2] / "store/saved/version-1/kmeans.bateia"
    for command in (
        ["predict", "s3://bucket/m.bateia", write(TEXT)],
        ["predict", model, tmp_path, "--out", "s3://bucket/scored"],
        ["cluster", write(TEXT), "--out", "s3://bucket/a.csv"],
        ["cluster", write(TEXT), "--save", "s3://bucket/m.bateia"],
    ):
        assert "not s3:// addresses" in run(*command)[2]


@pytest.mark.parametrize("pattern", ["", "*", "*/*.csv", "**/*.csv", "**"])
def test_a_glob_skips_what_a_folder_does(tmp_path, pattern):
    for folder in ("day", "_temporary", ".trash"):
        (tmp_path / "_data" / folder).mkdir(parents=True)
        (tmp_path / "_data" / folder / "a.csv").write_text(TEXT)
    assert files_in(tmp_path / "_data" / pattern)[0] == [tmp_path / "_data/day/a.csv"]


@pytest.mark.parametrize("inside", ["", "*.parquet", ".."])
def test_a_delta_table_is_refused_by_name(tmp_path, run, inside):
    (tmp_path / "table/_delta_log").mkdir(parents=True)
    FRAME.to_parquet(tmp_path / "table/part-0.parquet")
    model = Path(__file__).parents[2] / "store/saved/version-1/kmeans.bateia"
    assert "Delta Lake" in run("predict", model, tmp_path / "table" / inside)[2]


def saved_by_dask(frame, path):
    dd.from_pandas(frame, npartitions=1).to_parquet(path.parent / "parts")
    (path.parent / "parts/part.0.parquet").rename(path)


SAVERS = {
    "pandas": pd.DataFrame.to_parquet,
    "named": lambda frame, path: frame.rename_axis("row").to_parquet(path),
    "dask": saved_by_dask,
}


@pytest.mark.parametrize("save", SAVERS.values(), ids=SAVERS)
def test_a_stored_index_is_neither_a_feature_nor_an_item(tmp_path, save):
    save(FRAME, path := tmp_path / "table.parquet")
    found = bateia.cluster(path, k=2)
    assert found.centers.columns == ["a", "b"]
    assert "index of the table" in found.notes[0]
    save(pd.DataFrame({"tea": [1, 1, 0, 1], "jam": [0, 1, 1, 0]}, FRAME.index), path)
    sets = bateia.itemsets(path, min_count=1, max_size=1)
    assert sets.table["items"].to_list() == [["tea"], ["jam"]]
    assert "index of the table" in " ".join(sets.notes)


def test_an_unnamed_first_column_is_an_index_in_any_order(write):
    path = write(FRAME.to_csv())
    for data in (
        path,
        pd.read_csv(path),
        pl.read_csv(path),
        write(pd.read_csv(path).to_csv(), "b"),
    ):
        found = bateia.cluster(data, k=2)
        assert list(found.centers.columns) == ["a", "b"]
        assert "index of the table" in found.notes[0]
    for header in ("", "column_1,column_2,column_3\n"):
        found = bateia.cluster(write(header + FRAME.to_csv(header=False)), k=2)
        assert found.centers.width == 3


@pytest.mark.parametrize(
    ("first", "dtype"),
    [(10**19, pl.Decimal(38, 0)), (10**19, pl.Decimal(38, 4)), (10**18, pl.Int64)],
)
def test_long_ids_are_not_called_constant(first, dtype):
    ids = pl.Series([Decimal(first + at * at) for at in range(4)]).cast(dtype)
    found = bateia.cluster(pl.from_pandas(FRAME).with_columns(card=ids), k=2)
    assert found.notes[0].startswith("Ignored card")
    assert "constant" not in found.notes[0]


def test_a_date_past_the_calendar_counts_as_missing(tmp_path, run):
    days = pl.Series([1, 5, 2_932_896, 3_000_000], dtype=pl.Int32).cast(pl.Date)
    pl.from_pandas(FRAME).with_columns(day=days).write_parquet(path := tmp_path / "a.parquet")
    assert "day (1)" in " ".join(bateia.cluster(path, k=2, columns="a,day").notes)
    assert run("inspect", path)[0] == 0
    files = "--report", tmp_path / "a.html", "--out", tmp_path / "a.xlsx"
    assert run("cluster", path, "--k", 2, "--columns", "a,day", *files)[0] == 0
    assert str(as_date(3e6)) == "9999-12-31"


def test_a_stored_index_can_name_the_baskets(tmp_path):
    lines = pd.DataFrame({"order_id": [1, 1, 2, 2], "item": ["tea", "jam", "tea", "jam"]})
    lines.set_index("order_id").to_parquet(path := tmp_path / "lines.parquet")
    assert "--basket order_id --item item" in bateia.itemsets(path).notes[0]
    assert len(bateia.itemsets(path, basket="order_id", item="item", min_count=2)) == 3


UNUSUAL = {
    "period": lambda: pa.array(pd.Series(pd.period_range("2020-01", periods=4, freq="M"))),
    "interval": lambda: pa.array(pd.Series(pd.interval_range(0, 4))),
    "json": lambda: pa.array(["{}", "1", "2", "[]"], pa.json_()),
    "duration": lambda: pa.array(pd.to_timedelta([1, 2, 3, 4], "D")),
    "bytes": lambda: pa.array([b"\xff", b"a", b"b", b"\xfe"]),
}


@pytest.mark.slow
@pytest.mark.parametrize("column", UNUSUAL.values(), ids=UNUSUAL)
@pytest.mark.skipif(not hasattr(pl, "BaseExtension"), reason="needs Polars' extension types")
def test_a_column_of_an_unusual_type(tmp_path, run, column):
    path = tmp_path / "table.parquet"
    pq.write_table(pa.table({"odd": column(), "a": FRAME["a"], "b": FRAME["b"]}), path)
    assert run("inspect", path)[0] == 0
    for suffix in ("csv", "xlsx", "parquet"):
        out = tmp_path / f"out.{suffix}"
        code, printed, _ = run("cluster", path, "--k", 2, "--json", "--out", out)
        assert (code, json.loads(printed)["sizes"]) == (0, [2, 2])
    for flags in ([], ["--layout", "rows"], ["--layout", "onehot"], ["--layout", "table"]):
        assert run("itemsets", path, *flags)[0] in (0, 2)
    assert run("itemsets", path, "--basket", "odd", "--item", "a")[0] in (0, 2)


def test_durations_are_not_called_lists():
    lines = pl.DataFrame({"order": pd.to_timedelta([1, 1], "D"), "item": ["tea", "jam"]})
    with pytest.raises(bateia.InputError, match=r"order holds .* durations"):
        bateia.itemsets(lines, basket="order", item="item")


def book_with(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets:
        sheet = book.create_sheet(name)
        for row in [["a", "b"], *([at, at % 3] for at in range(rows))]:
            sheet.append(row)
    return book


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_a_stray_cell_far_away_is_refused_in_little_memory(tmp_path):
    book = book_with(("Data", 5), ("Other", 3))
    book["Data"]["XFD1048576"] = " "
    book.save(path := tmp_path / "book.xlsx")
    capped = ["sh", "-c", 'ulimit -d 2000000; exec "$@"', "sh", sys.executable, "-m", "bateia"]
    done = subprocess.run([*capped, "inspect", path], capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "row 1048576 and column XFD" in done.stderr
    assert len(bateia.read(path, sheet="Other")) == 3


def test_so_is_a_sheet_that_uses_every_row_and_column_but_is_nearly_empty(tmp_path):
    book = book_with(("Data", 4000))
    book["Data"].append(range(3100))
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(bateia.InputError, match="row 4002 and column DOF"):
        bateia.read(tmp_path / "book.xlsx")


def ods(last_cell):
    """A small table, and one more cell in the sheet's last row and column."""
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
    rows = "".join(f"<table:table-row>{cell.format(at) * 2}</table:table-row>" for at in (7, 9))
    spaces = (
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table")
    )
    content = f"""<office:document-content {" ".join(spaces)}><table:table table:name="Data">{rows}
    <table:table-row table:number-rows-repeated="1048573"><table:table-cell/></table:table-row>
    <table:table-row><table:table-cell table:number-columns-repeated="16383"/>{last_cell}
    </table:table-row></table:table></office:document-content>"""
    with zipfile.ZipFile(book := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", re.sub(r">\s+<", "><", content))
    return book.getvalue()


def test_so_is_a_stray_cell_in_an_ods_workbook(write):
    assert bateia.read(write(ods("<table:table-cell/>"))).rows() == [(7, 7), (9, 9)]
    with pytest.raises(bateia.InputError, match="row 1048576 and column XFD"):
        bateia.read(write(ods('<table:table-cell office:value-type="float" office:value="1"/>')))


def test_a_far_cell_that_only_has_a_format_is_no_content(tmp_path):
    book = book_with(("Data", 5))
    book["Data"]["XFD1048576"].number_format = "0%"
    book.save(tmp_path / "book.xlsx")
    assert len(bateia.read(tmp_path / "book.xlsx")) == 5


def test_a_hidden_sheet_is_read_only_on_request(tmp_path):
    book = book_with(("Data", 5), ("Lookup", 50))
    book["Lookup"].sheet_state = "hidden"
    book.save(path := tmp_path / "book.xlsx")
    assert (len(bateia.read(path)), len(bateia.read(path, sheet="Lookup"))) == (5, 50)
    assert "hidden sheet Lookup" in bateia.cluster(path, k=2).notes[0]


@pytest.mark.parametrize(
    ("content", "note"),
    [(TEXT + ",\n,\n", "2 empty rows"), (TEXT.replace("\n", ",,\n"), "2 empty columns")],
)
def test_what_is_empty_at_the_edge_is_noted_too(write, content, note):
    assert note in bateia.cluster(write(content), k=2).notes[0]


def test_orders_with_no_line_left_are_counted(write):
    lines = write("order,item,qty\n1,tea,1\n1,jam,-1\n2,tea,-1\n3,,2\n")
    found = bateia.itemsets(lines, basket="order", item="item", quantity="qty", min_count=1)
    assert "2 whole baskets" in " ".join(found.notes)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bateia.cluster(FRAME, n_clusters=2), r"^cluster\(\) .*'n_clusters'.* 'k'\?"),
        (lambda: bateia.rules([], min_suport=2), r"^rules\(\) .* 'min_support'\?"),
        (lambda: bateia.itemsets([], max_len=2), r"^itemsets\(\) .* 'max_size'\?"),
        (lambda: bateia.read("a.csv", sep=";"), r"^read\(\) .* 'separator'\?"),
        (lambda: bateia.cluster(FRAME, k=2).predict(FRAME, zzz=1), r"^predict\(\) .* It takes"),
    ],
)
def test_an_unknown_keyword_names_the_function_and_what_was_meant(call, message):
    with pytest.raises(TypeError, match=message):
        call()


@pytest.mark.parametrize("option", ["separator", "encoding"])
def test_an_option_that_is_no_text_is_refused(write, option):
    with pytest.raises(bateia.InputError, match="5"):
        bateia.read(write(TEXT), **{option: 5})
