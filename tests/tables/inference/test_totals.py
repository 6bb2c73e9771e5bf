"""Totals and subtotals are left out wherever they stand. The tables are synthetic."""

import numpy as np
import polars as pl
import pytest

import bateia
from bateia.tables.inference.sums import summing_rows

TOWNS = ["Alfa;10;200", "Beta;90;5", "Gama;11;190", "Delta;85;6"]


@pytest.mark.parametrize("at", range(5))
def test_a_total_under_any_name_and_anywhere(write, at):
    path = write("\n".join(["Local;Milho;Soja", *TOWNS[:at], "Brasil;196;401", *TOWNS[at:]]))
    found = bateia.cluster(path, k=2, method="kmeans")
    assert found.labels.tolist() == found.predict(path).tolist() == [0, 1, 0, 1]
    assert f"the sum of other rows: Brasil (line {at + 2})" in " ".join(found.notes)


def country(sizes=((3, 4), (1, 5, 2), (6, 3)), seed=0):
    """Each region's states, and each state's towns, as rows of a name and two amounts."""
    draw = np.random.default_rng(seed)
    return [
        [[("town", *draw.lognormal(7, 1, 2).round(2)) for _ in range(towns)] for towns in states]
        for states in sizes
    ]


def summed(name, rows):
    return name, *np.sum([row[1:] for row in rows if row[0] == "town"], axis=0).round(2)


def nested(regions, place):
    def under(name, parts):
        rows = [row for part in parts for row in part]
        return place(summed(name, rows), rows)

    return under("all", [under("region", [under("state", [s]) for s in r]) for r in regions])


def in_blocks(regions):
    states = [state for region in regions for state in region]
    towns = [town for state in states for town in state]
    above = [summed("region", [town for state in r for town in state]) for r in regions]
    return [summed("all", towns), *above, *(summed("state", state) for state in states), *towns]


LAYOUTS = {
    "above": lambda regions: nested(regions, lambda total, rows: [total, *rows]),
    "below": lambda regions: nested(regions, lambda total, rows: [*rows, total]),
    "level after level": in_blocks,
}


def saved(write, rows, digits=2):
    """With a code and a rate, which do not add up."""
    lines = (
        f"{at * 7 + 11},{name} {at},{a:.{digits}f},{b:.{digits}f},{a / b:.4f}"
        for at, (name, a, b) in enumerate(rows)
    )
    return write("\n".join(["cod,place,corn,soy,ratio", *lines]))


@pytest.mark.parametrize("digits", [2, 0], ids=["exact", "rounded"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_subtotals_of_every_level(write, layout, digits):
    places = bateia.read(saved(write, LAYOUTS[layout](country()), digits))["place"]
    assert [place.split()[0] for place in places] == ["town"] * 24


def test_a_total_for_each_year_in_shuffled_rows(write):
    years = {2020 + at: state for at, state in enumerate(country(((5, 5, 5),))[0])}
    rows = [(year, *row) for year, rows in years.items() for row in [*rows, summed("all", rows)]]
    frame = pl.DataFrame(rows, ["year", "place", "corn", "soy"], orient="row")
    path = write(frame.sample(fraction=1, shuffle=True, seed=0).write_csv())
    assert bateia.read(path)["place"].to_list() == ["town"] * 15


@pytest.mark.slow
@pytest.mark.parametrize("subtotals", [True, False])
def test_in_a_long_table(write, subtotals):
    regions = country([[50] * 20] * 25)
    towns = [town for region in regions for state in region for town in state]
    rows = (
        LAYOUTS["above"](regions) if subtotals else [*towns, summed("all", towns), ("town", 0, 1)]
    )
    assert len(bateia.read(saved(write, rows))) == 25_000 + (not subtotals)


def test_regions_among_states_that_were_sorted_by_size(write):
    regions = [[states] for states in country(((7, 9, 4, 3, 4),))[0]]
    rows = [row for row in LAYOUTS["above"](regions) if row[0] != "state"]
    places = bateia.read(saved(write, sorted(rows, key=lambda row: row[2])))["place"]
    assert [place.split()[0] for place in places] == ["town"] * 27


def test_a_lone_subtotal_needs_strong_evidence(write):
    (north, others), *_ = country(((4, 20),))
    rows = [*others[:9], summed("north", north), *north, *others[9:]]
    assert len(bateia.read(saved(write, rows))) == 24


def test_sales_whose_columns_rise_together_are_no_subtotals():
    draw = np.random.default_rng(0)
    net = draw.lognormal(4, 1.2, 5000).round(2)
    assert not len(summing_rows((net[:, None] * [1, 0.18, 1.18, 0.63]).round(2), []))


def test_a_table_in_memory_keeps_its_rows():
    table = {"place": list("abcde"), "corn": [196, 10, 90, 11, 85], "soy": [401, 200, 5, 190, 6]}
    assert len(bateia.cluster(table, k=2, method="kmeans").labels) == 5


ORDINARY = {
    "ratings": lambda draw, shape: draw.integers(1, 6, shape),
    "counts": lambda draw, shape: draw.poisson(1.5, shape),
    "long tails": lambda draw, shape: draw.pareto(1, shape).round(1),
    "round prices": lambda draw, shape: draw.integers(1, 9, shape) * 500,
    "proportional": lambda draw, shape: draw.integers(1, 9, (shape[0], 1)) * draw.random(shape[1]),
    "plans": lambda draw, shape: np.array([29, 59, 88])[draw.integers(0, 3, shape)],
    "signed": lambda draw, shape: draw.normal(0, 50, shape).round(),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_tables_have_none(kind):
    draw = np.random.default_rng(0)
    for shape in [(rows, width) for rows in (5, 12, 60, 400) for width in (1, 2, 5, 20)] * 3:
        values = ORDINARY[kind](draw, shape).astype(float)
        assert not len(summing_rows(values, [draw.integers(0, shape[0] // 3 + 1, shape[0])]))


def test_series_that_add_up_by_nature_have_none():
    fibonacci = [100, 161]
    while len(fibonacci) < 30:
        fibonacci.append(sum(fibonacci[-2:]))
    for series in (fibonacci, 2 ** np.arange(20), np.arange(1000), np.repeat([1201, 3517], 50)):
        assert not len(summing_rows(np.array(series, float)[:, None], []))
