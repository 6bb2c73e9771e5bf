"""What each column is taken to mean."""

import numpy as np
import polars as pl
import pytest

import bateia

ROWS = 60
AGES = [20 + row * 7 % 41 for row in range(ROWS)]


@pytest.fixture
def table(write):
    """A file of ages beside a column `x`, whose cells repeat to fill it."""

    def save(*cells, name="x"):
        lines = (f"{age};{cells[row % len(cells)]}\n" for row, age in enumerate(AGES))
        return write(f"age;{name}\n" + "".join(lines))

    return save


def fit(data, **options):
    found = bateia.cluster(data, k=2, **options)
    _, role, action = found.preparation.row(-1)
    return role, action, " ".join(found.notes)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.234,5", "2,25"], [1234.5, 2.25]),
        (["1,234.5", "2.25"], [1234.5, 2.25]),
        (["1.234", "2,25"], [1234, 2.25]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["R$ 12,50", "-R$ 1.000,00"], [12.5, -1000]),
        (["$80.00", "$1,200.50"], [80, 1200.5]),
        (["15%", "7,5%"], [15, 7.5]),
        ([" 12 ", "3\u00a0"], [12, 3]),
        (["1e3", "-2.5E-1"], [1000, -0.25]),
    ],
)
def test_numbers_however_written(table, cells, numbers):
    assert bateia.read(table(*cells))["x"][:2].to_list() == numbers


def test_the_decimal_mark_is_decided_for_the_file(write):
    assert bateia.read(write("a;b\n1,234;2,5\n5,678;3,75\n"))["a"].to_list() == [1.234, 5.678]


def test_an_ambiguous_mark_asks_for_the_flag(table):
    path = table("1,234", "5,678")
    with pytest.raises(bateia.InputError, match="--decimal"):
        bateia.read(path)
    assert bateia.read(path, decimal=",")["x"][0] == 1.234
    assert bateia.read(path, decimal=".")["x"][0] == 1234


@pytest.mark.parametrize("blank", ["", "NA", "N/A", "null", "?", "..", "...", "X", "-"])
def test_missing_numbers_are_counted_and_their_rows_kept(table, blank):
    path = table("1", "2", blank, "9")
    assert bateia.read(path)["x"].to_list() == [1, 2, None, 9] * 15
    role, action, notes = fit(path)
    assert role == "numeric"
    assert "15 missing" in action
    assert "x (15)" in notes


def test_a_dash_can_mean_zero(table):
    path = table("1", "-", "9")
    assert "--dash zero" in fit(path)[2]
    assert bateia.read(path, dash="zero")["x"][:3].to_list() == [1, 0, 9]


@pytest.mark.parametrize("cells", [["12", "15", "ten"], ["12", "15", "ten", *map(str, range(57))]])
def test_a_word_among_numbers_is_quoted_with_its_line(table, cells):
    notes = fit(table(*cells))[2]
    assert "'ten'" in notes
    assert "line 4" in notes


@pytest.mark.parametrize("word", ["NA", "None"])
def test_na_among_categories_is_a_category(table, word):
    assert fit(table(word, "EU", "APAC"))[:2] == (
        "category",
        "3 categories, one-hot at half height",
    )


def test_spellings_of_a_category_are_merged(table):
    _, action, notes = fit(table("Yes", "yes", "YES ", "No"))
    assert action.startswith("2 categories")
    assert "merged" in notes


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("x", range(1, ROWS + 1), "an id"),
        ("customer_id", [row * 37 % 1009 for row in range(ROWS)], "id"),
        ("x", [f"{row * 7:03d}" for row in range(ROWS)], "id"),
        ("x", [f"C{row}" for row in range(ROWS)], "an id"),
        ("x", [f"the parcel number {row} came late and was wet" for row in range(ROWS)], "text"),
        ("x", ["7"], "constant"),
        ("x", ["1", "", "", "2", ""], "half empty"),
        ("x", ["2024-01-31", "2024-02-15"], "dates"),
        ("x", ["31/01/2024", "15/02/2024"], "dates"),
        ("x", ["Jan 31, 2024", "Feb 15, 2024"], "dates"),
        ("x", ["31/01/2024 10:30", "15/02/2024 08:00"], "dates"),
    ],
)
def test_ignored_with_the_reason(table, name, cells, reason):
    role, action, notes = fit(table(*cells, name=name))
    assert role == "ignored"
    assert reason in action
    assert f"Ignored {name}" in notes


def test_unique_amounts_are_no_id(table):
    assert fit(table(*(row * 37 % 1009 for row in range(ROWS)), name="spend"))[0] == "numeric"


def test_an_id_is_used_when_named(table):
    assert fit(table(*range(ROWS)), columns=["age", "x"])[0] == "numeric"


def test_named_dates_are_days(table):
    found = bateia.cluster(table("31/01/2024", "10/02/2024", "01/12/2024"), k=2, columns="x")
    assert found.labels[:3].tolist() == [0, 0, 1]
    assert str(found.centers["x"][0]) == "2024-02-05"


def test_named_dates_must_show_day_from_month(table):
    with pytest.raises(bateia.InputError, match="ambiguous"):
        fit(table("01/02/2024", "03/04/2024"), columns="x")


def test_column_names_in_another_case_or_misspelt(table):
    path = table("1", "5", name="Spend")
    assert fit(path, columns=["AGE", "spend"])[0] == "numeric"
    with pytest.raises(bateia.InputError, match="Did you mean 'Spend'"):
        fit(path, columns=["spnd"])


def test_codes_as_categories(table):
    assert fit(table("1", "2", "30"), categories="x")[0] == "category"


@pytest.fixture
def mixed():
    generator = np.random.default_rng(0)
    spend = generator.lognormal(0, 1.5, 300)
    age = generator.normal(40, 5, 300)
    age[:3] = 12, np.nan, np.nan
    return pl.DataFrame({"spend": spend, "age": age, "city": generator.choice(list("abc"), 300)})


def test_the_recipe_against_its_plain_statement(mixed):
    spend, age, city = (column.to_numpy() for column in mixed)
    numbers = np.c_[np.log1p(spend / np.median(spend)), age]
    filled = np.nan_to_num(numbers, nan=np.nanmedian(age))
    scores = np.clip((filled - np.nanmean(numbers, 0)) / np.nanstd(numbers, 0), -4, 4)
    rows = np.c_[scores, 0.5 * (city[:, None] == np.unique(city))]
    found = bateia.cluster(mixed, k=3)
    groups = [rows[found.labels == group] for group in range(3)]
    inertia = sum(((group - group.mean(0)) ** 2).sum() for group in groups)
    assert found.inertia == pytest.approx(inertia)


def test_predict_replays_the_preparation(mixed):
    found = bateia.cluster(mixed, k=3)
    assert found.predict(mixed[:5]).tolist() == found.labels[:5].tolist()
    assert found.predict(mixed[1:2]).tolist() == found.labels[1:2].tolist()


def test_a_category_is_dropped_whole(mixed):
    found = bateia.cluster(mixed, k=3, weights={"city": 8})
    without = bateia.cluster(mixed, k=3, exclude="city")
    importance = found.importance()
    assert importance["feature"].to_list() == mixed.columns
    assert importance["impact"][2] == pytest.approx(found.silhouette - without.silhouette)
