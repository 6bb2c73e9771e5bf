"""Rules on the rows of a table, where a blank is unknown."""

import numpy as np
import polars as pl
import pytest

import bateia
from tests.association.baskets import measures_of, sides_of
from tests.association.rules import naive_evidence


def survey(rows=400, seed=0):
    """`b` mostly copies `a`. All columns but `d` have blanks."""
    random = np.random.default_rng(seed)
    values = random.choice(list("xyz"), (4, rows))
    values[1] = np.where(random.random(rows) < 0.7, values[0], values[1])
    gaps = random.random((4, rows)) < [[0.2], [0.4], [0.1], [0]]
    return pl.DataFrame(
        pl.Series(name, column).scatter(np.flatnonzero(blank), None)
        for name, column, blank in zip("abcd", values, gaps, strict=True)
    )


def as_baskets(table):
    rows = table.iter_rows(named=True)
    return [{f"{name}={value}" for name, value in row.items() if value} for row in rows]


def check_against_known_rows(rules, baskets, columns_of):
    assert rules
    for rule in rules:
        left, right = map(set, sides_of(rule))
        known = [
            basket
            for basket in baskets
            if all(columns_of(item) & {held[0] for held in basket} for item in left | right)
        ]
        both, lefts, rights = (sum(s <= b for b in known) for s in (left | right, left, right))
        assert rule["count"] == both
        assert rule["support"] == pytest.approx(both / len(baskets))
        assert rule["confidence"] == pytest.approx(both / lefts)
        assert rule["expected"] == pytest.approx(lefts * rights / len(known))
        assert rule["lift"] == pytest.approx(both / rule["expected"])
        p_values = [p for _, p in naive_evidence.plainly(known, left, right)]
        assert rule["p_value"] == pytest.approx(max(p_values), rel=1e-8, abs=0)


@pytest.mark.slow
@pytest.mark.parametrize("rows", [128, 9000])
def test_measures_and_evidence_are_those_of_the_known_rows(rows):
    table = survey(rows)
    found = bateia.rules(table, layout="table", min_count=2, max_consequent=2)
    rules = found.measures("expected", "p_value")
    assert rules["confidence"].is_sorted(descending=True)
    check_against_known_rows(
        rules.sample(20, seed=0).to_dicts(), as_baskets(table), lambda i: {i[0]}
    )
    assert "a, b, c have blanks" in " ".join(found.notes)


def test_a_group_is_known_where_a_column_under_it_is():
    table = survey()
    groups = {"a=x": "One", "a=y": "One", "b=x": "Two", "c=x": "Two"}
    found = bateia.rules(table, layout="table", min_count=20, taxonomy=groups)
    rules = found.measures("expected", "p_value").to_dicts()
    grouped = [
        rule for rule in rules if {"One", "Two"} & {*rule["antecedent"], *rule["consequent"]}
    ]
    baskets = [row | {groups[item] for item in row & groups.keys()} for row in as_baskets(table)]
    under = {"One": {"a"}, "Two": {"b", "c"}}
    check_against_known_rows(grouped[::10], baskets, lambda item: under.get(item, {item[0]}))


def test_thresholds_and_the_trace_use_the_known_rows():
    table = survey().select("a", "b")
    every = bateia.rules(table, layout="table", min_count=1).table
    found = bateia.rules(table, layout="table", min_count=1, min_confidence=0.7, min_lift=2)
    assert len(found) == 6
    assert found.table.equals(every.filter(pl.col("confidence") >= 0.7, pl.col("lift") >= 2))
    kept = found.trace().table.filter("kept", pl.col("consequent").list.len() > 0)
    assert sorted(kept["count"] / kept["out_of"]) == sorted(found.table["confidence"])


def test_baskets_of_column_and_value_are_a_table_unless_thresholds_alone_choose():
    table = survey()
    baskets = as_baskets(table)
    assert bateia.rules(baskets).table.equals(bateia.rules(table, layout="table").table)
    textbook = bateia.rules(baskets, min_count=20)
    share = np.mean(["b=x" in basket for basket in baskets if "a=x" in basket])
    assert measures_of(textbook)[("a=x",), ("b=x",)]["confidence"] == pytest.approx(share)
    assert 'count them as "no"' in " ".join(textbook.notes)


def test_products_with_quantities_are_no_table():
    random = np.random.default_rng(0)
    pairs = random.integers(10, size=600)
    baskets = [[f"{name}{pair}={random.integers(1, 3)}" for name in "pq"] for pair in pairs]
    assert "basket size" in repr(found := bateia.rules(baskets))
    assert len(found) == 40


def test_an_excluded_value_is_not_a_blank():
    table = survey().drop_nulls()
    found = bateia.rules(table, layout="table", min_count=1, exclude_items=["b=y", "b=z"])
    share = (table.filter(a="x")["b"] == "x").mean()
    assert measures_of(found)[("a=x",), ("b=x",)]["confidence"] == pytest.approx(share)


def test_columns_are_told_apart_whatever_their_names():
    table = survey()
    renamed = table.rename(lambda name: f"q={name}")
    plain, odd = (bateia.rules(data, layout="table").table for data in (table, renamed))
    assert plain["expected"].equals(odd["expected"])


def test_a_saved_table_keeps_its_figures_and_words(tmp_path):
    found = bateia.rules(survey(), layout="table")
    found.save(tmp_path / "m.bateia")
    loaded = bateia.load(tmp_path / "m.bateia")
    assert repr(loaded) == repr(found) == "3 associations are stronger than chance explains."
    assert loaded.table.equals(found.table)
    for item in ("a=x", "b=x"):
        assert loaded.recommend([item]) == found.recommend([item]) != []
    loaded.report(tmp_path / "m.html")
    assert "expected at the overall" in (tmp_path / "m.html").read_text("utf-8")


def test_census_rows_with_no_income_are_left_out(data):
    found = bateia.rules(data("baskets/adult.csv.gz"), consequent="income=large", max_size=2)
    wives = measures_of(found)[("relationship=Wife",), ("income=large",)]
    assert wives["confidence"] == 745 / 1568
    assert wives["expected"] == pytest.approx(1568 * 7841 / 32561)
