"""A number stays the number that it came as, and no row changes another's answer."""

import csv
from decimal import Decimal
from pathlib import Path

import httpx
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bateia
from benchmarks.serving import served

SAVED = Path(__file__).parents[2] / "store" / "saved"
NAMES = ["peso", "renda", "plano"]


def brazilian(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Three groups, with weights near 2, 10 and 20, fitted on a file with decimal commas."""
    random, folder = np.random.default_rng(0), tmp_path_factory.mktemp("fitted")
    rows = [
        f"{brazilian(random.normal(peso, 0.3))};{brazilian(random.normal(renda, 90))};{plano}"
        for peso, renda, plano in [(2, 1200, 1), (10, 2500, 2), (20, 4000, 3)] * 30
    ]
    (folder / "fit.csv").write_text("\n".join([";".join(NAMES), *rows]))
    found = bateia.cluster(folder / "fit.csv", k=3, method="kmeans", categories="plano")
    found.save(folder / "model.bateia")
    return found, folder / "model.bateia"


def workbook(path, rows, names=NAMES):
    book = openpyxl.Workbook()
    for row in [names, *rows]:
        book.active.append(row)
    book.save(path)
    return path


def text_file(path, rows, separator):
    def cell(value):
        return brazilian(value) if separator == ";" and isinstance(value, float) else value

    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([NAMES, *(map(cell, row) for row in rows)])
    return path


def records(rows):
    return [dict(zip(NAMES, row, strict=True)) for row in rows]


FORMS = {
    "records": lambda rows, _: records(rows),
    "pandas": lambda rows, _: pd.DataFrame(rows, columns=NAMES),
    "columns": lambda rows, _: dict(zip(NAMES, map(list, zip(*rows, strict=True)), strict=True)),
    "lists": lambda rows, _: [list(row) for row in rows],
    "xlsx": lambda rows, folder: workbook(folder / "new.xlsx", rows),
    "commas": lambda rows, folder: text_file(folder / "new.csv", rows, ","),
    "semicolons": lambda rows, folder: text_file(folder / "new.csv", rows, ";"),
}
HOLES = [None, "", "NA", "n/a", "-", "ten", "sem dado"]
# A file's last line is a footnote, and no row, if all that it holds is one word.
ROWS = st.lists(
    st.tuples(
        st.sampled_from([2.125, 1.875, 9.5, 10.125, 20, 19.999, *HOLES]),
        st.sampled_from([1200, 1234.5, 2500.25, 4000, *HOLES]),
        st.sampled_from([1, 2, 3, 2.0, "3", "novo", None]),
    ).filter(lambda row: sum(cell not in (None, "") for cell in row) > 1),
    min_size=2,
    max_size=4,
)


def clean(rows):
    """The same rows with numbers alone."""
    numbers = [
        [float(c) if c == "3" or isinstance(c, int | float) else None for c in row] for row in rows
    ]
    return pl.DataFrame(numbers, dict.fromkeys(NAMES, pl.Float64), orient="row")


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@settings(max_examples=25)
@given(rows=ROWS)
def test_rows_one_by_one_get_what_they_get_together(model, tmp_path, form, rows):
    found = model[0]
    together = found.predict(form(rows, tmp_path)).tolist()
    assert together == found.predict(clean(rows)).tolist()
    assert together == [found.predict(form([row], tmp_path)).item() for row in rows]


@pytest.fixture(scope="module")
def http(model):
    with (
        served(model[1]) as port,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):
        yield lambda rows: client.post("/predict", json={"rows": records(rows)}).json()["labels"]


@pytest.mark.slow
@settings(max_examples=25)
@given(rows=ROWS, written=st.sampled_from(["2.125", "2,125", "9.5", "9,5"]))
def test_so_do_rows_sent_over_http(model, http, rows, written):
    together = http([*rows, (written, "1.234", 1)])
    assert together[:-1] == model[0].predict(clean(rows)).tolist()
    assert together == [http([row])[0] for row in [*rows, (written, "1.234", 1)]]


@pytest.mark.parametrize(
    ("content", "weight", "income"),
    [
        ("peso,renda,plano\n2.125,1234.5,1\n", 2.125, 1234.5),
        ("peso;renda;plano\n2,125;1.234;1\n", 2.125, 1234),
        ("peso\trenda\tplano\n2.125\t1234.5\t1\n", 2.125, 1234.5),
        ('peso,renda,plano\n"2,125",1.234,1\n', 2.125, 1234),
    ],
)
def test_a_cell_with_two_readings_is_settled_by_the_file_and_the_fit(
    model, write, content, weight, income
):
    values, _ = model[0]._groups.model.read(write(content), {})
    assert values.row(0)[:2] == (weight, income)


def test_a_reading_that_the_other_cells_contradict_is_refused(write):
    found = bateia.cluster(write("x;y\n0,5;1\n2,5;2\n4000,5;9\n"), k=2)
    with pytest.raises(bateia.InputError, match=r"'2\.125' on line 2 .*--decimal"):
        found.predict(path := write("x;y\n2.125;1\n3.5;2\n"))
    assert found.predict(path, decimal=".").tolist() == [0, 0]


def test_a_frame_of_nothing_but_words_is_refused_and_records_are_not(model, http):
    found, rows = model[0], [("leve", 1200, 1)] * 5
    with pytest.raises(bateia.InputError, match="peso does not hold"):
        found.predict(pd.DataFrame(rows, columns=NAMES))
    assert found.predict(records(rows)).tolist() == http(rows) == http(rows[:1]) * 5
    assert "5 words among the numbers of peso" in " ".join(found.notes)


def test_a_file_of_one_column_implies_no_decimal_mark(write):
    found = bateia.cluster(write("x\n1,5\n2,5\n4000,5\n"), k=2)
    assert found.predict(write("x\n3.125\n")).tolist() == [1]
    assert "read with a decimal comma" in " ".join(found.notes)
    assert "read with a decimal point" in bateia.cluster(write("x\n1.234\n2.125\n"), k=2).notes[0]


@pytest.mark.parametrize("numbers", [[2.125, 1.875, 3], [1.5e-11, 2.5e-11, 9.125e-11]])
def test_a_workbook_keeps_its_numbers_beside_a_gap(tmp_path, numbers):
    rows = [[value, "R$ 12,50"] for value in [*numbers, "n/a", "1.234"]]
    table = bateia.read(workbook(tmp_path / "book.xlsx", rows, ["x", "preço"]))
    assert table["x"].to_list() == [*numbers, None, 1234]


@pytest.mark.parametrize("hole", ["", "NA", "ten"])
@pytest.mark.parametrize("kind", [float, np.float64, lambda value: Decimal(str(value))])
def test_a_frame_keeps_its_numbers_beside_text(kind, hole):
    weights = [*map(kind, [2.125, 2.125, 2.125, 9.875, 9.875]), hole]
    frame = pd.DataFrame({"peso": weights, "preço": ["1,50"] * 3 + ["8,50"] * 2 + ["1,50"]})
    assert bateia.cluster(frame, k=2).centers["peso"].tolist() == [2.125, 9.875]


def test_numbers_that_are_a_pandas_category_stay_numbers(model):
    frame = pd.DataFrame({"peso": pd.Categorical([2.125, 19.999]), "renda": None, "plano": None})
    assert model[0]._groups.model.read(frame, {})[0]["peso"].to_list() == [2.125, 19.999]


RATES = [5, 8, 12, 15, 6, 55, 60, 62, 58, 70]


def with_signs(write, rates=RATES, sign="%"):
    return write("rate,x\n" + "".join(f"{rate}{sign},1\n" for rate in rates))


def as_fractions(folder, rates=RATES):
    return workbook(folder / "rates.xlsx", [[rate / 100, 1] for rate in rates], ["rate", "x"])


def test_fractions_for_a_fit_on_percentages_are_refused(write, tmp_path):
    bateia.cluster(with_signs(write), k=2).save(tmp_path / "model.bateia")
    for path in (tmp_path / "model.bateia", SAVED / "version-1/percentages.bateia"):
        found = bateia.load(path)
        assert found.predict(with_signs(write)).tolist() == [0] * 5 + [1] * 5
        assert found.predict([{"rate": 15}, {"rate": 60}]).tolist() == [0, 1]
        with pytest.raises(bateia.InputError, match="rate seems to hold fractions"):
            found.predict(as_fractions(tmp_path))


@pytest.mark.parametrize("rows", [1, 9])
def test_records_in_the_other_form_only_get_a_note(write, tmp_path, rows):
    found = bateia.cluster(with_signs(write), k=2)
    assert found.predict([{"rate": 0.6}] * rows).tolist() == [0] * rows
    assert "rate seems to hold fractions" in " ".join(found.notes)
    found = bateia.cluster(as_fractions(tmp_path), k=2)
    assert found.predict([{"rate": "15%"}] * rows).tolist() == [1] * rows
    assert "rate has % signs" in " ".join(found.notes)


@pytest.mark.parametrize(
    "rates", [[*RATES, 3000], [0] * 12 + RATES, [120, 150, 130, 400, 420], [-r for r in RATES]]
)
def test_outliers_zeros_and_signs_hide_no_mismatch(write, tmp_path, rates):
    with pytest.raises(bateia.InputError, match="rate seems to hold fractions"):
        bateia.cluster(with_signs(write, rates), k=2).predict(as_fractions(tmp_path, rates))
    with pytest.raises(bateia.InputError, match="rate has % signs"):
        bateia.cluster(as_fractions(tmp_path, rates), k=2).predict(with_signs(write, rates))


def test_small_whole_numbers_and_small_percentages_are_no_fractions(write, tmp_path):
    for found in (
        bateia.cluster(with_signs(write), k=2),
        bateia.load(SAVED / "version-1/percentages.bateia"),
    ):
        assert found.predict(as_fractions(tmp_path, [100] * 6)).tolist() == [0] * 6
        assert found.predict(with_signs(write, [1, 2] * 3, sign="")).tolist() == [0] * 6
        assert found.predict(with_signs(write, [0.5] * 6)).tolist() == [0] * 6


def test_percentages_for_a_fit_on_fractions_are_refused(write, tmp_path):
    with pytest.raises(bateia.InputError, match="rate has % signs"):
        bateia.cluster(as_fractions(tmp_path), k=2).predict(with_signs(write))


def test_a_header_that_was_written_with_an_apostrophe_is_matched(write, run, tmp_path):
    model, out = tmp_path / "model.bateia", tmp_path / "out.csv"
    table = write("+65,=x\n1.5,2\n2.5,3\n9.5,8\n8.5,9\n")
    assert run("cluster", table, "--k", 2, "--save", model, "--out", out)[0] == 0
    assert bateia.load(model).predict(out).tolist() == [0, 0, 1, 1]
