"""Cells of every type come out of `cluster --out` and `predict --out` as they went in."""

import csv
import json
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bateia.tables.writing.formats import write_batches

pytestmark = pytest.mark.skipif(not hasattr(pl, "BaseExtension"), reason="needs extension types")

ID = "a8098c1a-f86e-11da-bd1a-00112444be1e"
NOON = datetime(2024, 3, 1, 12)
SAME = object()
# A cell, its type, its text in CSV, and its value in a workbook.
CELLS = {
    "long_decimal": (Decimal("12345678901234567890"), None, "12345678901234567890", SAME),
    "fine_decimal": (Decimal("0.12345678901234567"), None, "0.12345678901234567", SAME),
    "money": (Decimal("12.5"), pa.decimal128(38, 18), "12.500000000000000000", 12.5),
    "long_integer": (2**63 - 1, None, "9223372036854775807", SAME),
    "round_integer": (10**18, None, "1000000000000000000", SAME),
    "integer": (-123456789012345, None, "-123456789012345", -123456789012345),
    "float": (0.1 + 0.2, None, "0.30000000000000004", 0.1 + 0.2),
    "tiny": (1.5e-11, None, "1.5e-11", 1.5e-11),
    "short_float": (0.1, pa.float32(), "0.1", 0.1),
    "flag": (False, None, "false", False),
    "uuid": (UUID(ID).bytes, pa.uuid(), ID, SAME),
    "binary": (b"\xa8\x00", None, "0xa800", SAME),
    "text_as_bytes": ("pão".encode(), None, "pão", SAME),
    "markup": ("<r><t>a</t></r>", None, "<r><t>a</t></r>", SAME),
    "day": (NOON.date(), None, "2024-03-01", datetime(2024, 3, 1)),
    "old_day": (date(1850, 1, 2), None, "1850-01-02", SAME),
    "time": (time(0, 30), None, "00:30:00.000000000", time(0, 30)),
    "fine_time": (time(1, 2, 3, 4), None, "01:02:03.000004000", "01:02:03.000004"),
    "moment": (NOON, None, "2024-03-01T12:00:00.000000", NOON),
    "zoned": (
        NOON.replace(tzinfo=UTC),
        pa.timestamp("ms", "America/Sao_Paulo"),
        "2024-03-01T09:00:00.000-0300",
        "2024-03-01 09:00:00.000-03:00",
    ),
    "duration": (timedelta(1, 5), None, "1 day, 0:00:05", SAME),
    "fine_duration": (5, pa.duration("ns"), "PT0.000000005S", SAME),
    "items": (["a", "b"], None, "a | b", SAME),
    "unclear_items": (["a | b", "c"], None, '["a | b", "c"]', SAME),
    "gaps": ([1, None], None, "[1, null]", SAME),
    "blobs": ([b"\xff"], None, '["0xff"]', SAME),
    "record": (
        {"paid": Decimal("1.50"), "on": NOON.date()},
        None,
        '{"paid": 1.50, "on": "2024-03-01"}',
        SAME,
    ),
    "map": ([(1, "é")], pa.map_(pa.int8(), pa.string()), '{"1": "é"}', SAME),
}


@pytest.fixture(params=["cluster", "predict"])
def written(request, run, tmp_path):
    """Run the command on a file with a column x, and give what it wrote."""

    def out(source, suffix):
        path, model = tmp_path / f"out{suffix}", tmp_path / "model.bateia"
        fit = ("cluster", source, "--k", 2, "--columns", "x")
        if request.param == "predict":
            assert run(*fit, "--save", model)[0] == 0
            fit = ("predict", model, source)
        assert run(*fit, "--out", path)[0] == 0
        return path

    return out


@pytest.fixture
def source(tmp_path):
    columns = {name: pa.array([cell, None, cell], kind) for name, (cell, kind, *_) in CELLS.items()}
    pq.write_table(pa.table({"x": [1.5, 2.5, 9.5], **columns}), tmp_path / "in.parquet")
    return tmp_path / "in.parquet"


def test_csv(written, source):
    first, blank, _ = csv.DictReader(written(source, ".csv").read_text("utf-8").splitlines())
    assert {name: first[name] for name in CELLS} == {name: one[2] for name, one in CELLS.items()}
    assert {blank[name] for name in CELLS} == {""}
    assert json.loads(first["record"])["paid"] == 1.5


def test_workbook(written, source):
    header, first, blank, _ = openpyxl.load_workbook(written(source, ".xlsx")).active.values
    expected = {name: text if cell is SAME else cell for name, (*_, text, cell) in CELLS.items()}
    assert dict(zip(header[1:-1], first[1:-1], strict=True)) == expected
    assert set(blank[1:-1]) == {None}


def test_parquet(written, source):
    before, after = pl.read_parquet(source), pl.read_parquet(written(source, ".parquet"))
    assert after.drop("cluster").schema == before.schema
    assert after.drop("cluster").rows() == before.rows()


@pytest.mark.parametrize("long", ["12345678901234567891", "99999999999999.99"])
def test_a_typed_number_that_no_float_holds_stays_text(written, write, long):
    source = write(f"x,y\n{long},1\n2.5,2\n3.5,3\n")
    assert pl.read_parquet(written(source, ".parquet"))["x"].to_list() == [long, "2.5", "3.5"]


def test_a_json_column_is_its_text(tmp_path):
    table = pl.DataFrame(pa.table({"j": pa.array(['{"a": 1}'], pa.json_())}))
    write_batches([table], tmp_path / "out.csv")
    assert pl.read_csv(tmp_path / "out.csv").item() == '{"a": 1}'


def test_an_apostrophe_does_not_merge_two_headers(tmp_path):
    write_batches([pl.DataFrame({"+a": [1], "'+a": [2]})], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "'+a,'+a\n1,2\n"


def test_numbers_beside_text_stay_numbers_in_a_workbook(written, tmp_path):
    rows = [("x", "note"), (2.125, "007"), ("NA", 1.5e-11), (3, "n/a"), (9.5, 7)]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    sheet = openpyxl.load_workbook(written(tmp_path / "in.xlsx", ".xlsx")).active
    assert [row[:2] for row in sheet.values] == rows


def test_batches_keep_their_own_columns_and_types_in_a_workbook(tmp_path):
    batches = [pl.DataFrame({"a": [1], "b": ["x"]}), pl.DataFrame({"c": [2.5], "a": ["one"]})]
    write_batches(batches, tmp_path / "out.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)
    assert rows == [("a", "b", "c"), (1, "x", None), ("one", None, 2.5)]
