"""A plan adds up to its export, names its segments truly, and keeps ids off its page."""

import json
import re

import openpyxl
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import bateia
from bateia.facts.sales.segments import segments_of
from bateia.results.base import page_of
from bateia.tables.writing import formats
from bateia.text import in_language

SMALL = """\
order,date,customer,product,quantity,price
1,2025-01-01,ana,tea,2,5.00
1,2025-01-01,ana,Postage,1,3.00
2,2025-01-11,ana,=1+1,1,4.00
2,2025-01-11,ana,tea,1,5.00
3,2025-01-12,ana,tea,-1,5.00
4,2025-01-16,bia,tea,1,5.00
4,2025-01-16,bia,<b>jam,1,2.00
5,2025-01-20,caio,tea,-2,5.00
6,2025-01-21,,tea,1,5.00
6,2025-01-21,,<b>jam,1,2.00
"""


@pytest.fixture(scope="module")
def orders(examples):
    return pl.read_csv(examples / "orders.csv")


@pytest.fixture(scope="module")
def shop(orders):
    return bateia.sales(orders, threads=1)


@pytest.mark.parametrize("named", [{}, {"basket": "order"}, {"basket": "order", "item": "product"}])
def test_the_customer_table_by_hand(write, named):
    small = bateia.sales(write(SMALL), **named)
    assert small.customers.drop("cluster", "name").rows() == [
        ("ana", 10, 2, 17.0, 8.5, 3, 20),
        ("bia", 5, 1, 7.0, 7.0, 2, 5),
        ("caio", 20, 0, -10.0, None, 0, 20),
    ]
    totals = small.to_dict()["totals"]
    assert (totals["revenue"], totals["revenue_without_customer"]) == (21, 7)
    assert small.segments is None
    assert "Postage" not in small.recommender.next_order()["item"]
    for words in "Postage does not look", "returns but no orders", "has no customer", "No segments":
        assert words in " ".join(small.notes)


def test_segments_are_large_enough_and_add_up(shop, orders):
    segments = shop.to_dict()["segments"]
    assert 4 <= len(segments) == len(set(shop.segments.names)) <= 6
    assert min(one["share"] for one in segments) >= 0.05
    revenue = (orders["quantity"] * orders["unit_price"]).sum()
    assert sum(one["revenue"] for one in segments) == pytest.approx(revenue)
    assert shop.segments.predict(shop.customers).tolist() == shop.customers["cluster"].to_list()
    assert {"New", "Lost", "Loyal big spenders"} <= set(shop.segments.names)
    assert set(shop.rules.by_group()["group"]) <= set(shop.segments.names)


def test_names_follow_from_the_figures_and_differ():
    figures = {
        "Loyal big spenders": (5, 30, 9000, 360),
        "Loyal": (15, 12, 500, 350),
        "Lapsing": (100, 5, 200, 260),
        "Lost, spending more": (300, 1, 90, 300),
        "Lost, spending less": (290, 1, 10, 290),
        "New": (10, 1, 30, 10),
    }
    rows = [(*one, 3, at) for at, one in enumerate(figures.values())]
    columns = ["recency", "frequency", "monetary", "tenure", "different_items", "cluster"]
    found = segments_of(pl.DataFrame(rows, columns, orient="row"), {})
    assert [str(one.name) for one in found] == list(figures)
    with in_language("pt"):
        assert str(found[3].name) == "Perdidos, que gastam mais"


def test_a_later_plan_keeps_the_saved_names(shop, orders, tmp_path):
    shop.save(tmp_path)
    saved = bateia.load(tmp_path / "segments.bateia")
    assert saved.names == shop.segments.names
    saved.rename({0: "Mine"}).save(tmp_path / "segments.bateia")
    later = bateia.sales(orders.filter(pl.col("date") < "2025-12-20"), like=tmp_path, threads=1)
    assert later.segments.names == ["Mine", *saved.names[1:]]


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_the_page_and_the_json_hold_no_ids(shop, lang):
    with in_language(lang):
        page, facts = page_of(shop), json.dumps(shop.to_dict(), allow_nan=False)
    assert not re.search(r"\bC\d{3}\b", page + facts)
    assert ("Fiéis de alto valor" in page, "Loyal" in page) == (lang == "pt", lang == "en")


def test_the_workbook_keeps_text_and_splits_a_long_sheet(write, tmp_path, monkeypatch):
    small = bateia.sales(write(SMALL), never=["tea"])
    monkeypatch.setattr(formats, "EXCEL_ROWS", 4)
    small.write(tmp_path / "plan.xlsx")
    book = openpyxl.load_workbook(tmp_path / "plan.xlsx")
    cells = [cell for name in ("Next offers", "Next offers 2") for cell in book[name]["C"][1:]]
    assert sorted(cell.value for cell in cells) == ["<b>jam"] * 3 + ["=1+1"] * 3
    assert {cell.data_type for cell in cells} == {"s"}
    assert {sheet.freeze_panes for sheet in book} == {"A2"}
    assert "<b>jam" not in page_of(small)


@pytest.mark.parametrize(
    ("column", "flag"),
    [("unit_price", "--price"), ("customer_id", "--customer"), ("date", "--time")],
)
def test_it_says_what_is_missing(orders, run, tmp_path, column, flag):
    orders.head(1200).drop(column).write_csv(file := tmp_path / "orders.csv")
    files = "--report", tmp_path / "plan.html", "--out", tmp_path / "plan.xlsx"
    code, out, err = run("sales", file, *files, "--save", tmp_path / "shop", "--threads", 1)
    assert (code, f"name it with {flag}" in err, out.count("?")) == (0, True, 4)
    assert err.count("holds customer ids") == (0 if flag == "--customer" else 2)


@pytest.mark.parametrize(
    ("flags", "words"),
    [(["--out", "plan.csv"], "must end in .xlsx"), (["--save", "a/b/c"], "Give a folder")],
)
def test_a_wrong_destination_is_refused_first(run, flags, words):
    code, _, err = run("sales", "missing.csv", *flags)
    assert (code, words in err) == (2, True)


def test_a_table_that_is_no_export_is_refused(examples):
    with pytest.raises(bateia.InputError, match="needs an order export"):
        bateia.sales(examples / "customers.csv")


def test_pandas_comes_back(write):
    pandas = pytest.importorskip("pandas")
    small = bateia.sales(pandas.read_csv(write(SMALL)), exclude_items="Postage")
    assert_frame_equal(
        pl.DataFrame({"monetary": small.customers["monetary"].to_numpy()}),
        pl.DataFrame({"monetary": [14.0, 7.0, -10.0]}),
    )
    assert isinstance(small.customers, pandas.DataFrame)
