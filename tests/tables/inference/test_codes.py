"""Codes and ids are told from amounts. The tables are synthetic."""

import numpy as np
import polars as pl
import pytest

from bateia.runtime.limits import Limits
from bateia.tables.inference.loading import load
from bateia.tables.inference.roles import assign_roles, role_notes
from bateia.tables.options import Reading

ROWS = 300
DRAW = np.random.default_rng(0)
HEIGHT = DRAW.normal(170, 9, ROWS)
PARTIES = DRAW.choice([10, 11, 13, 15, 22, 45, 50, 77], ROWS)


def between(low, high):
    return DRAW.integers(low, high, ROWS)


def judged(data, **options):
    roles = assign_roles(load(data, Reading(), Limits()), Limits(), **options)
    return {role.name: role.role for role in roles}, " ".join(map(str, role_notes(roles)))


CODES = {
    "SQ_CANDIDATO": between(10_001_600_000, 10_001_800_000),
    "NR_PARTIDO": PARTIES,
    "NR_ZONA": between(10, 99),
    "CD_OCUPACAO": between(1, 999),
    "CO_ENTIDADE": between(11_000_000, 53_000_000),
    "CO_REGIAO": between(1, 6),
    "TP_COR_RACA": between(0, 6),
    "postcode": between(800, 7999),
    "store_key": between(1, 60),
    "driverid": between(1, 90),
    "celular": between(11_900_000_000, 99_999_999_999),
    "CUSTNUM": between(10**8, 10**9),
    "flight_no": between(1000, 1100),
    "rownames": np.cumsum(between(1, 5)),
    "documento": between(10**8, 10**9),
    "respondent": DRAW.permutation(np.cumsum(between(1, 4))) + 60_000,
}
AMOUNTS = {
    "NR_IDADE": between(18, 90),
    "NU_NOTA_REDACAO": between(20, 50) * 20,
    "NR_FILHOS": between(0, 5),
    "NR_VOTOS": between(1000, 9999),
    "QT_MATRICULAS": between(100, 999),
    "num_orders": between(10, 99),
    "num_preg": between(0, 12),
    "amountpaid": between(10_000, 99_999),
    "uric_acid": between(100, 999),
    "sq_ft": between(1000, 4000),
    "CO_ppm": between(10, 99),
    "cd4": between(100, 999),
    "price_index": between(100, 150),
    "revenue": between(10**8, 10**9),
    "populacao": between(10**6, 10**7),
    "x": between(100_000, 999_999),
}


@pytest.mark.parametrize("name", CODES)
def test_codes_are_not_amounts(name):
    assert judged({"height": HEIGHT, name: CODES[name]})[0][name] != "numeric"


@pytest.mark.parametrize("name", AMOUNTS)
def test_amounts_stay_amounts_with_no_doubt(name):
    roles, notes = judged({"height": HEIGHT, name: AMOUNTS[name]})
    assert (roles[name], notes) == ("numeric", "")


def test_a_doubt_names_the_flag_that_settles_it():
    table = {"height": HEIGHT, "NR_PARTIDO": PARTIES, "room_no": between(1, 40)}
    roles, notes = judged(table)
    assert (roles["NR_PARTIDO"], roles["room_no"]) == ("category", "numeric")
    assert "Took NR_PARTIDO for codes" in notes
    assert "Took room_no for amounts" in notes
    assert "--categories" in notes
    assert judged(table, columns=list(table)) == (dict.fromkeys(table, "numeric"), "")


def test_codes_beside_their_labels_count_once():
    labels = [f"party {chr(code + 200)}" for code in PARTIES]
    table = {"height": HEIGHT, "partido": PARTIES, "nome_partido": labels}
    assert list(judged(table)[0].values()) == ["numeric", "ignored", "category"]
    assert judged(table, exclude="nome_partido")[0]["partido"] == "category"


def test_a_price_that_goes_with_its_plan_is_an_amount():
    table = {"plan": [f"plan {code}" for code in PARTIES], "plan_price": PARTIES}
    assert judged(table)[0]["plan_price"] == "numeric"


def test_row_names_of_a_real_survey(data):
    roles = judged(data("tables/bfi.csv"))[0]
    assert [name for name, role in roles.items() if role == "ignored"] == ["rownames"]


def test_no_real_measurement_is_taken_for_codes(data):
    for path in sorted(data("known-groups").glob("*/*.csv.gz")):
        roles = assign_roles(load(path, Reading(), Limits()), Limits())
        assert [r.name for r in roles if r.column.kind == "code" or r.may_be_codes] == [], path
        numbers = [role for role in roles if role.column.kind == "number"]
        assert [role.name for role in numbers if role.cause in ("id", "code")] == [], path


@pytest.mark.parametrize(
    ("values", "gap", "is_missing"),
    [
        (["male", "female"], "NA", True),
        (["male", "female"], "", False),
        (["EU", "APAC"], "NA", False),
    ],
)
def test_na_among_categories_is_missing_where_the_numbers_use_it(write, values, gap, is_missing):
    rows = [f"{values[row % 2]},{row % 7}" for row in range(30)] + [f"NA,{gap}", "NA,3"]
    kind, _ = load(write("\n".join(["kind,mass", *rows])), Reading(), Limits()).columns
    assert kind.values[-2:].equals(pl.Series([None if is_missing else "NA"] * 2, dtype=pl.String))
