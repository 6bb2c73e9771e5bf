"""Each kind of cell becomes the same prepared row in a database as in Python."""

import unicodedata
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest

import bateia
from bateia.results.segmentation import model_of
from bateia.sql.nodes import plus, times
from bateia.sql.preparing import SqlRows
from bateia.sql.query import SqlQuery


def fit(table, **options):
    return model_of(bateia.cluster(table, k=2, method="kmeans", **options))


def assert_prepared_alike(database, model, cells):
    """Compare a weighted sum of each prepared row, which any wrong column would change."""
    frame = pl.DataFrame(cells if isinstance(cells, dict) else {"x": cells})
    # Row by row, since a cell is not to depend on the others.
    matrix = model.place(model.read(frame.to_dicts(), {})[0])[0]
    weights = np.sqrt(np.arange(2, 2 + matrix.shape[1]))
    query = SqlQuery("t", database.dialect)
    row = SqlRows(query, model.preparation, model.dash).matrix()
    database.load(frame)
    _, found = database.run(query.written(plus(*map(times, row, weights)), "sum"))
    compared = zip(frame.rows(), found, matrix @ weights, strict=True)
    assert [one for one in compared if one[1] != pytest.approx(one[2], rel=1e-9, abs=1e-9)] == []


WRITTEN = [
    *("12", " 12.5 ", "-3", "+4", "−7", "1,234", "1.234", "1,234.5", "1.234,5", "12,5", ".5", "5."),
    *("R$ 1.200,00", "-R$ 3,50", "US$ 8", "€9", "10 EUR", "(25)", "25-", "1e2", "2.5E-1", "007"),
    *(
        "1,234,567",
        "1.234.567",
        "1,23,4",
        "1.2.3",
        "12\xa0",
        "1e-400",
        "TRUE",
        "false",
        "1-2",
        "1 234,5",
    ),
    *("", " ", "NA", "n/a", "NaN", "-", "R$ -", "?", ".", "#N/A", "abc", "12abc", "e5", "1e", None),
]


@pytest.mark.parametrize(
    ("fitted", "options"),
    [
        (["0.5", "2.25", "1500.75", "90.5"], {}),
        (["0,5", "2,25", "15,75", "9,5"], {"dash": "zero"}),
        (["900", "2000", "1500", "40000"], {}),
    ],
    ids=["point", "comma", "whole"],
)
def test_numbers_kept_as_text(database, fitted, options):
    model = fit({"x": fitted}, scale="standard", **options)
    assert_prepared_alike(database, model, WRITTEN)
    assert_prepared_alike(database, model, [1.234, -0.5, None, float("nan"), 1 / 3])


def test_logs_powers_and_clipping(database):
    steps = np.linspace(0, 1, 100)
    model = fit({"log": np.exp(12 * steps), "power": np.exp(5.5 * steps) - 3})
    log, power = (feature.scaling for feature in model.preparation.features)
    assert (log.log_unit > 0, log.power, 0 < power.power < 1) == (True, 0, True)
    values = [0, 1, 7, -3, 10**15, -(10**15), None]
    assert_prepared_alike(database, model, {"log": values, "power": values})


def test_categories_in_other_spellings(database):
    names = ["São Paulo", "Ñandú", "ЙОГА", "İzmir", "m²", "1º andar", "NA", "a'b\\", "x\ty"]
    cells = [*names, *map(str.upper, names), *(unicodedata.normalize("NFD", one) for one in names)]
    cells += [
        " são  \xa0paulo\n",
        "Sao Paulo",
        "йога",
        "m2",
        "ＮＡ",
        "São\u3000Paulo",
        "1o andar",
        "x y",
        "N/A",
        "",
        None,
    ]
    assert_prepared_alike(database, fit({"x": names * 3 + names[:2]}), cells)


def test_categories_that_are_numbers(database):
    model = fit({"x": [1, 2, 10, 10, 2, 10]}, categories="x")
    for cells in ([1, 10, 3, None], [1.0, 10.0, 2.5, float("nan")], ["1", "2.0", " 10", "-", "x"]):
        assert_prepared_alike(database, model, cells)


def test_ordered_answers(database):
    answers = ["Péssimo", "Ruim", "Satisfeito(a)", "Bom, mas caro", "Ótimo", "A+", "A-"]
    model = fit({"x": answers * 2}, ordered={"x": answers})
    cells = [*answers, "PESSIMO", "ótimo!", "ÓTIMO.", "satisfeito", "Satisfeito/a", "bom mas  caro"]
    assert_prepared_alike(database, model, [*cells, "a –", "Não sei", "other", "", None])
    model = fit({"x": [3, 1, 2, 2, 3]}, ordered={"x": [3, 1, 2]})
    assert_prepared_alike(database, model, [1.0, 2.0, 3.0, None])


@pytest.mark.parametrize("separator", [";", ", "])
def test_tick_boxes(database, separator):
    lists = [
        ["TV"],
        ["Rádio", "TV"],
        ["Books, music"],
        ["TV", "Books, music"],
        ["100%_"],
        ["Rádio"],
    ]
    model = fit({"x": [separator.join(one) for one in lists * 2]}, multiple={"x": separator})
    lists += [["RADIO.", " ", "tv "], ["TV show"], ["music"], ["Other", "TV"], ["100ab"], ["", ""]]
    lists += [
        ["Don't know"],
        ["NÃO SEI"],
        ["99 - Não sei"],
        ["N/A"],
        ["Não sei", "TV"],
        ["7"],
        [""],
    ]
    assert_prepared_alike(database, model, [*map(separator.join, lists), None])


def test_centred_rows(database):
    table = {"a": [1, 2, 5, 4, 3, 1], "b": [2, 2, 1, 5, 4, 4], "c": [5, 1, 2, 2, None, 3]}
    cells = {"a": [1, None, None, 5], "b": [2, 4, None, 5], "c": [2, 1, None, 4]}
    assert_prepared_alike(database, fit(table, center_rows=["a", "b", "c"]), cells)


def test_dates(database):
    days = [date(2023, 1, 13) + timedelta(37 * step) for step in range(12)]
    model = fit({"x": [f"{day:%d/%m/%Y}" for day in days]}, columns=["x"], scale="standard")
    cells = ["2024-02-29", "2023-02-29", "1900-02-29", "2000-12-31T23:59:00", "03/04/2024 10:30"]
    cells += ["3.4.24", "3-4-99", "31/04/2024", "20240131", "2024-03", "03/2024", "15 Jan 2024"]
    cells += [
        "1º de março de 2024",
        "Feb 3rd, 2024",
        "dez/23",
        "9999-12-31",
        "0001-01-01",
        "soon",
        "12",
        "",
        None,
    ]
    assert_prepared_alike(database, model, cells)
    assert_prepared_alike(database, model, [date(1969, 12, 31), *days, None])
    assert_prepared_alike(database, model, [datetime(2024, 3, 1, 23, 59), None])
