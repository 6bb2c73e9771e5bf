"""Baskets keep their customers, times and amounts."""

from datetime import date, datetime

import numpy as np
import polars as pl
import pytest

from bateia import InputError, Limits
from bateia.tables.baskets.loading import BasketReading, load_baskets
from bateia.tables.orders.line_values import times_of

EXPORT = """Pedido;Data;Cliente;Produto;Quantidade;Preço unitário
1;13/01/2024 12:00;Ana;Café;2;R$ 10,50
1;13/01/2024 12:00;ana ;Frete;1;R$ 5,00
2;14/01/2024 06:00;;café;1;R$ 10,50
2;14/01/2024 06:00;;Pão;10;R$ 0,80
3;15/01/2024 00:00;Rui;Pão;5;R$ 0,80
3;15/01/2024 00:00;Rui;Leite;1;
4;16/01/2024 00:00;Ana;CAFÉ;-1;R$ 10,50
4;16/01/2024 00:00;Ana;Frete;-1;R$ 5,00
"""
DAY = (date(2024, 1, 13) - date(1970, 1, 1)).days


def load(data, **options):
    return load_baskets(data, BasketReading(**options, with_details=True), Limits())


@pytest.fixture
def export(tmp_path):
    (tmp_path / "pedidos.csv").write_text(EXPORT, encoding="utf-8")
    return tmp_path / "pedidos.csv"


def test_an_export_keeps_its_details_when_items_are_merged_and_left_out(export):
    found = load(export, exclude_items="frete", customer="Cliente")
    details, names = found.details, found.vocabulary.names
    lines = list(zip(names.gather(found.items).str.to_lowercase(), details.amounts, strict=True))
    assert lines == [("café", 21), ("café", 10.5), ("pão", 8), ("pão", 4), ("leite", 0)]
    assert details.customers.values.to_list() == ["Ana", "Rui"]
    assert details.customers.codes.tolist() == [0, -1, 1]
    assert details.times.tolist() == [DAY + 0.5, DAY + 1.25, DAY + 2]
    assert details.returns.drop("item").rows() == [(0, DAY + 3, -10.5)]
    assert found.returned.tolist() == [found.vocabulary.find("café")]


def test_only_named_columns_are_used_once_the_basket_is_named(export):
    details = load(export, basket="Pedido", item="Produto", customer="cliente").details
    assert (details.times, details.amounts, details.columns.customer) == (None, None, "Cliente")


def test_a_negative_amount_is_a_return_where_there_is_no_quantity():
    lines = pl.DataFrame({"o": [1, 1, 2], "i": ["a", "b", "a"], "total": [3.0, 4.0, -3.0]})
    found = load(lines, basket="o", item="i", amount="total")
    assert (len(found), found.details.returns["amount"].to_list()) == (1, [-3])


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"price": "Cliente"}, "holds no numbers"),
        ({"time": "Cliente"}, "neither dates nor numbers"),
        ({"customer": "Clente"}, "Cliente"),
        ({"price": "Quantidade", "amount": "Quantidade"}, "not both"),
    ],
)
def test_a_named_column_that_cannot_serve_is_refused(export, options, problem):
    with pytest.raises(InputError, match=problem):
        load(export, **options)


@pytest.mark.parametrize(
    "cell",
    ["2024-01-13T18:00:00", "1/13/2024 6:00 PM", datetime(2024, 1, 13, 18), (DAY + 0.75) * 86400],
)
def test_times_are_read_in_their_usual_spellings(cell):
    found = times_of(pl.Series([cell]))
    assert (found.days.tolist(), found.is_dated) == ([DAY + 0.75], True)


def test_columns_may_be_named_by_an_array(export):
    by_array, by_list = (
        load(export, basket=kind(["Pedido", "Data"]), item="Produto") for kind in (np.array, list)
    )
    assert by_array.items.tolist() == by_list.items.tolist()


def test_a_column_named_for_one_role_is_not_guessed_for_another(export):
    assert load(export).details.columns.time == "Data"
    assert load(export, customer="Data").details.columns.time is None
