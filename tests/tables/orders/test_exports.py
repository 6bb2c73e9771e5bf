"""Order exports need no flags. The files in synthetic/ hold the same six invented orders."""

import json
import shlex
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest

import bateia
from bateia.tables.baskets.loading import BasketReading, load_baskets
from bateia.tables.orders.columns import OrderColumns
from bateia.tables.orders.exports import completed, read_export
from bateia.tables.reading.sources import open_table

SYNTHETIC = Path(__file__).with_name("synthetic")
ORDERS = [
    ["Mug", "Tea"],
    ["Tea"],
    ["Honey", "Spoon, steel", "Tea"],
    ["Mug", "Spoon, steel"],
    ["Honey"],
    ["Honey", "Mug", "Tea"],
]
# In the order of the record: basket, item, label, quantity, price, amount, customer, time.
ROLES = {
    "shopify": "Name|Lineitem name||Lineitem quantity|Lineitem price||Email|Created at",
    "woocommerce": "Order Number|Product Id|Item Name|Quantity (- Refund)|Item Cost||"
    "Email (Billing)|Order Date",
    "erp": "Nº Pedido|Cód. Produto|Descrição do produto|Qtde|Vlr. Unit.|Vlr. Total|Cód. Cliente|"
    "Dt. Emissão",
    "till": "Receipt,Date|PLU|Description|Qty||Amount||Date",
}


def load(data, **options):
    return load_baskets(data, BasketReading(**options), bateia.Limits())


def baskets(data, **options):
    coded = load(data, **options)
    names = coded.vocabulary.names.gather(coded.items).to_list()
    return [sorted(names[a:b]) for a, b in zip(coded.bounds, coded.bounds[1:], strict=False)]


def notes(data, **options):
    return " ".join(map(str, load(data, **options).notes))


@pytest.fixture
def file(write):
    """Save lines that are written with " / " between them."""
    return lambda lines: write(lines.replace(" / ", "\n") + "\n")


@pytest.mark.parametrize("shop", ROLES)
def test_every_role_is_worked_out(shop):
    path = SYNTHETIC / f"{shop}.csv"
    basket, *others = (name or None for name in ROLES[shop].split("|"))
    assert load(path).order_columns == OrderColumns(tuple(basket.split(",")), *others)
    assert baskets(path) == ORDERS


@pytest.mark.parametrize("shop", ROLES)
def test_the_flags_in_the_note_give_the_same_itemsets(run, shop):
    words = "itemsets", SYNTHETIC / f"{shop}.csv", "--min-count", 1, "--json"
    found = json.loads(run(*words)[1])
    flags = shlex.split(found["notes"][0].partition(" with ")[2].partition(". To take")[0])
    assert flags[0] == "--basket"
    assert json.loads(run(*words, *flags)[1])["itemsets"] == found["itemsets"]


def test_a_typed_frame_in_any_order():
    lines = pl.read_csv(SYNTHETIC / "woocommerce.csv", try_parse_dates=True).sort("Item Name")
    assert sorted(baskets(lines)) == sorted(baskets(lines.to_pandas())) == sorted(ORDERS)
    assert bateia.recommender(lines).recommend(["102"], n=1)[0].item in ("Mug", "Honey")


@pytest.mark.parametrize(
    "lines",
    [
        "Pedido;Item;Descrição do produto;Qtde / 501;1;a;10 / 501;2;b;10 / 502;1;c;1",
        "NUNOTA;SEQUENCIA;CODPROD;DESCRPROD / 7;10;3;a / 7;20;1;b / 8;10;2;c",
        "order_item_id,order_id,product_name,category / 1,7,a,x / 2,7,b,y / 3,8,c,y",
        "Name,Created at,Lineitem name,Lineitem sku / #1,2024-05-01,a, / #1,2024-05-01,b,"
        " / #2,2024-05-01,c,",
        "Member_number,Date,itemDescription / 8,21-07-2015,a / 8,22-07-2015,c / 8,21-07-2015,b",
        "cliente,data,produto / 8,2024-05-01 09:10,a / 8,2024-05-01 17:45,b / 8,2024-05-02 09:10,c",
        "cliente,data,produto / 8,2024-05-01,a / ,,b / 8,2024-05-02,c",
        "loja,cupom,produto / 1,1,a / 1,1,b / 1,2,c / 2,1,a / 2,1,b / 2,2,c",
        "order_id,order_number,user_id,product / 1,1,5,a / 1,1,5,b / 2,1,6,c / 3,2,6,c",
        "order,item,qty returned,qty / 1,a,0,1 / 1,b,0,2 / 2,c,1,1 / 2,a,0,-1",
        "Name,Total,Lineitem name / #1,5.50,a / ,,b / #2,3.00,c",
        "socia,data,produto / 8,2024-05-01,a / 8,2024-05-01,b / 9,2024-05-01,c / 8,2024-05-02,c",
        "factura,cosa / 1,a / 1,b / 2,c",
        "1,a / 1,b / 2,c",
    ],
)
def test_names_and_behaviour_decide_together(file, lines):
    assert set(map(tuple, baskets(file(lines)))) == {("a", "b"), ("c",)}


@pytest.mark.parametrize("thing", ["product", "pizza"])
def test_a_category_or_a_size_is_neither_the_item_nor_its_label(thing):
    draw = np.random.default_rng(0)
    items = draw.integers(12, size=600)
    lines = {
        "order_id": np.arange(600) // 3,
        f"{thing}_size": draw.choice(["S", "M", "L"], 600),
        f"{thing}_category": np.array(["veggie", "classic", "sweet"])[items % 3],
        f"{thing}_id": items,
        f"{thing}_detail": np.array(list("abcdefghijkl"))[items],
    }
    found = load(pl.DataFrame(lines)).order_columns
    assert (found.item, found.label) == (f"{thing}_id", f"{thing}_detail")


def test_line_numbers_alone_are_not_mined(file):
    with pytest.raises(bateia.InputError, match="Name the columns"):
        load(file("Pedido;Item;Qtde / 1;1;5 / 1;2;5 / 2;1;3"))


def test_orders_scattered_over_a_long_table():
    draw = np.random.default_rng(0)
    lines = {"order": draw.integers(40_000, size=120_000), "sku": draw.integers(500, size=120_000)}
    assert load(pl.DataFrame(lines)).order_columns == OrderColumns(("order",), "sku")


def test_members_days_scattered_over_a_long_table():
    draw = np.random.default_rng(0)
    visits = draw.integers(40_000, size=120_000)
    lines = {
        "member": visits % 200,
        "date": pl.Series(visits // 200).cast(pl.Date),
        "item": draw.integers(500, size=120_000),
    }
    assert len(load(pl.DataFrame(lines))) == len(set(visits))


def test_two_plausible_readings_stop_with_a_command_for_each(run, file):
    path = file("pedido,nota,produto / 1,7,a / 1,7,b / 1,8,c / 1,8,a / 2,9,a / 2,9,c")
    code, _, errors = run("itemsets", path, "--json")
    commands = [shlex.split(line)[1:] for line in errors.splitlines()[1:]]
    assert code == 2
    assert [json.loads(run(*words)[1])["baskets"] for words in commands] == [2, 3]


def test_naming_a_column_turns_the_working_out_off(file):
    path = file("order,sku,name,qty / 1,A1,a,1 / 1,B2,b,-1 / 2,A1,a,1 / 2,B2,b,1")
    assert baskets(path) == [["a"], ["a", "b"]]
    assert baskets(path, basket="order", item="sku") == [["A1", "B2"]] * 2
    assert baskets(path, label="sku") == [["A1"], ["A1", "B2"]]
    with pytest.raises(bateia.InputError, match="--basket order --item sku"):
        load(path, basket="order")


def test_what_stands_only_on_a_first_line_is_filled_down(file):
    path = file(
        "order,date,customer,item / 1,2024-05-01,c1,a / ,,,b / 2,2024-05-02,,c / ,,,a"
        " / 3,2024-05-03,c2,c / ,,,b"
    )
    assert baskets(path) == [["a", "b"], ["a", "c"], ["b", "c"]]
    assert "each blank took the value above it" in notes(path)
    table = open_table(path, BasketReading(), bateia.Limits())
    cells = completed(table, *read_export(table).readings).cells
    assert cells["customer"].to_list() == ["c1", "c1", None, None, "c2", "c2"]
    assert cells["date"].null_count() == 0
    assert baskets(path, basket="order", item="item") == [["a"], ["c"], ["c"]]
    assert "Without --basket and --item" in notes(path, basket="order", item="item")


def test_a_blank_among_repeated_ids_is_not_filled(file):
    assert baskets(file("order,item / 1,a / 1,b / ,c / 2,a / 2,c")) == [["a", "b"], ["a", "c"]]


@pytest.mark.parametrize("named", [{}, {"basket": "Pedido", "item": "Produto"}])
@pytest.mark.parametrize("more", [[], [2]])
def test_merged_order_numbers(tmp_path, named, more):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Pedido", "Produto", *["Qtde"] * len(more)])
    for number, order in enumerate(ORDERS, 501):
        for item in order:
            sheet.append([number, item, *more])
        sheet.merge_cells(f"A{sheet.max_row - len(order) + 1}:A{sheet.max_row}")
    book.save(tmp_path / "orders.xlsx")
    assert baskets(tmp_path / "orders.xlsx", **named) == ORDERS


PACKED = [
    'order_id,items / 1,"rice, beans" / 2,"rice, beans, oil"',
    "pedido;data;produtos;total / 1;01/05/2024;rice|beans;9,5 / 2;02/05/2024;rice|beans|oil;12",
    '"rice, beans" / "rice, beans, oil"',
    'items / "rice, beans" / "rice, beans, oil"',
    """,items / 0,"['rice', 'beans']" / 1,"['rice', 'beans', 'oil']\"""",
    "['rice', 'beans'] / ['rice', 'beans', 'oil']",
    "order,items / 1,['rice' 'beans'] / 2,['rice' 'beans' 'oil']",
]
SPLIT = [["beans", "rice"], ["beans", "oil", "rice"]]


@pytest.mark.parametrize("lines", PACKED)
def test_a_basket_in_one_cell_is_split(file, lines):
    assert baskets(file(lines)) == SPLIT
    assert "--item-separator none" in notes(file(lines))


def test_a_plural_heading_needs_no_parts_to_recur(file):
    assert baskets(file('order,items / 1,"a, b" / 2,"c, d"')) == [["a", "b"], ["c", "d"]]


def test_lists_of_numbers_and_of_names_with_commas(file):
    assert baskets(file('id,items / 1,"[11, 12]" / 2,[11]')) == [["11", "12"], ["11"]]
    lines = """id,items / 1,"['a, b', ""c's""]" / 2,['d']"""
    assert baskets(file(lines)) == [["a, b", "c's"], ["d"]]


@pytest.mark.parametrize("named", [{}, {"basket": "order", "item": "items"}])
@pytest.mark.parametrize("cells", [SPLIT, ["rice; beans", "rice; beans; oil"]])
def test_a_frame_with_a_basket_in_each_cell(named, cells):
    assert baskets(pl.DataFrame({"order": [1, 2], "items": cells}), **named) == SPLIT


def test_the_item_separator(file):
    named = {"basket": "order_id", "item": "items"}
    whole = [["rice, beans"], ["rice, beans, oil"]]
    assert baskets(file(PACKED[0]), **named, item_separator="none") == whole
    assert baskets(file(PACKED[0]), item_separator="none") == whole
    assert baskets(file(PACKED[2]), item_separator="none") == whole
    path = file("order,item / 1,rice + beans / 2,rice + beans / 2,oil")
    assert baskets(path, item_separator="+") == SPLIT
    with pytest.raises(bateia.InputError, match="--item-separator takes"):
        load(path, item_separator="")


@pytest.mark.parametrize(
    "lines",
    [
        'order,item / 1,"Mug, blue" / 1,Mug / 2,"Mug, blue, tall" / 2,"Mug, blue"',
        'order,item / 1,"Mug, blue" / 2,"Mug, red" / 3,"Plate, blue"',
    ],
)
def test_names_with_commas_stay_whole(file, lines):
    assert "Mug, blue" in baskets(file(lines), basket="order", item="item")[0]


@pytest.mark.parametrize("prefix", ["", "T"])
@pytest.mark.parametrize("header", ["", "transaction,items / "])
def test_leading_receipt_numbers_are_left_out(file, prefix, header):
    bought = [["15", "7"], ["1", "19", "4"], ["1", "19"], ["3"], ["2", "7", "8"]]
    lines = " / ".join(",".join([f"{prefix}{at}", *one]) for at, one in enumerate(bought, 1))
    assert baskets(file(header + lines)) == bought
    assert baskets(file(lines), layout="rows")[3] == ["3", f"{prefix}4"]


def test_a_first_item_that_recurs_is_no_receipt(file):
    assert baskets(file("1,7 / 1,8,9 / 2,7 / 3,9,8,7 / 4,5,6"))[0] == ["1", "7"]


def test_likely_non_products_are_named_with_the_flag():
    bought = [["DOTCOM POSTAGE", "Manual", "postage stamp album"], ["Taxa de entrega", "NONE"]]
    assert notes(bought).endswith("--exclude-items 'DOTCOM POSTAGE,Manual,NONE,Taxa de entrega'")
    flag = shlex.split(notes(bought, exclude_items="NONE").partition("--exclude-items")[2])[0]
    assert baskets(bought, exclude_items=flag) == [["postage stamp album"], []]
    assert "product" not in notes(bought, exclude_items=flag)


def test_online_retail(data):
    path = data("baskets/online-retail.csv.gz")
    found = load(path)
    roles = "StockCode", "Description", "Quantity", "UnitPrice", None, "CustomerID", "InvoiceDate"
    assert found.order_columns == OrderColumns(("InvoiceNo",), *roles)
    named = load(path, basket="InvoiceNo", item=roles[0], label=roles[1], quantity=roles[2])
    assert len(found) == 20_728
    assert np.array_equal(found.items, named.items)
    assert np.array_equal(found.bounds, named.bounds)
    shown = found.vocabulary.names[found.vocabulary.find("85123A")]
    assert shown.startswith("WHITE HANGING HEART")
    assert "DOTCOM POSTAGE" in str(found.notes[-1])


def test_items_to_exclude_may_be_a_generator():
    bought = [["DOTCOM POSTAGE", "tea"], ["Manual", "jam"]]
    assert notes(bought, exclude_items=iter(["tea"])) == notes(bought, exclude_items=["tea"])
