"""Every layout of baskets gives the same itemsets."""

import numpy as np
import pytest
import scipy.sparse

import bateia

BASKETS = [["pão", "leite", "café"], ["pão"], ["leite", "café"], ["pão", "café"], ["café"]]
ITEMS = ["pão", "leite", "café"]
LINES = [(sale, item) for sale, basket in enumerate(BASKETS, 1) for item in basket]
ORDERS = {"basket": "sale", "item": "item"}


def counts(baskets, **options):
    table = bateia.itemsets(baskets, min_count=1, **options).table
    return {frozenset(items): count for items, count in table.select("items", "count").rows()}


def notes(baskets, **options):
    return " ".join(bateia.itemsets(baskets, min_count=1, **options).notes)


def text(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("separator", [",", ";", "\t", ", "])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("header", [[], [["Item 1", "Item 2", "Item 3"]]])
def test_one_basket_a_line(write, separator, encoding, header):
    assert counts(write(text(header + BASKETS, separator).encode(encoding))) == counts(BASKETS)


def test_a_short_first_line_is_a_basket_not_a_title(write):
    assert counts(write(text(BASKETS[::-1]))) == counts(BASKETS)


def test_lines_padded_by_a_spreadsheet(write):
    assert counts(write(text([*basket, "", ""][:3] for basket in BASKETS))) == counts(BASKETS)


def test_fimi(write):
    found = counts(write("1 2 3 \n2 3 \n3 \n", "numbers.dat"))
    assert sorted(found.values()) == [1, 1, 1, 1, 2, 2, 3]


def test_order_lines_in_any_order(write):
    path = write(text([("sale", "item"), *sorted(LINES, key=lambda line: line[1])]))
    assert counts(path, **ORDERS) == counts(BASKETS)


def test_order_lines_without_flags_name_them(write):
    path = write(text([("order_id", "item"), *LINES]))
    assert counts(path) == counts(BASKETS)
    assert "--basket order_id --item item" in notes(path)


def test_a_basket_named_by_two_columns(write):
    path = write(text([("a", "b", "item"), *((sale % 2, sale // 2, item) for sale, item in LINES)]))
    assert counts(path, basket=["a", "b"], item="item") == counts(BASKETS)


def test_returns_and_zeros(write):
    lines = [(*line, 2) for line in LINES] + [(2, "leite", -1), (5, "pão", 0)]
    path = write(text([("sale", "item", "quantity"), *lines]))
    assert counts(path, quantity="quantity", **ORDERS) == counts(BASKETS)
    assert "Left out 2 lines" in notes(path, quantity="quantity", **ORDERS)
    assert "--quantity quantity" in notes(path, **ORDERS)


def test_basket_ids_are_text(write):
    ids = 9007199254740992, 9007199254740993, 7, "C7", "07", ""
    path = write(text([("sale", "item"), *((sale, "pão") for sale in ids)]))
    assert counts(path, **ORDERS) == {frozenset(["pão"]): 5}
    assert "1 line without a basket id" in notes(path, **ORDERS)


@pytest.mark.parametrize(
    "flags", [(0, 1), ("false", "true"), ("No", "Yes"), ("não", "sim"), (0, 3), ("", 1)]
)
def test_one_hot(write, flags):
    rows = [[flags[item in basket] for item in ITEMS] for basket in BASKETS]
    assert counts(write(text([ITEMS, *rows]))) == counts(BASKETS)


def test_a_sparse_matrix():
    flags = np.array([[item in basket for item in ITEMS] for basket in BASKETS])
    numbered = [[ITEMS.index(item) for item in basket] for basket in BASKETS]
    assert counts(scipy.sparse.csr_array(flags)) == counts(numbered)


def test_an_ordinary_table(write):
    rows = [("ab"[row % 2], max(0, row - 60) * 1.5) for row in range(100)]
    found = counts(write(text([("kind", "spend"), *rows])), layout="table", max_size=1)
    assert found[frozenset(["kind=a"])] == 50
    bins = [count for (item,), count in found.items() if item.startswith("spend=")]
    assert sum(bins) == 100
    assert 61 <= max(bins) < 100, "the 61 zeros share a bin"
