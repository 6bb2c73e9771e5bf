"""Names stay text, wide models fit the databases' limits, and mistakes get clear errors."""

import json
import sys

import numpy as np
import polars as pl
import pytest

import bateia
from bateia.sql.nodes import plus
from bateia.sql.query import SqlQuery

SMALL = {"x": [1, 2, 3, 8, 9]}


@pytest.fixture(scope="module")
def small():
    return bateia.cluster(SMALL, k=2, method="kmeans")


def test_names_and_categories_stay_text(database):
    words = ["it's", 'a "b"', "c:\\", "\\'; DROP TABLE t; --", "50%s ?", "two\nlines", "/* $1 :a"]
    table = pl.DataFrame({name: np.roll(words * 2, at) for at, name in enumerate([*words, "x_1"])})
    found = bateia.cluster(table, k=7, method="kmeans")
    assert database.labels(found, table) == found.labels.tolist()
    assert database.labels(found.tree(), table) == found.tree().predict(table).tolist()


def test_a_table_in_a_schema(database, small):
    is_sqlite = database.dialect == "sqlite"
    database.cursor.execute("ATTACH ':memory:' AS crm" if is_sqlite else "CREATE SCHEMA crm")
    for name, spelled in [("crm.my 'table\"; --", 'crm."my \'table""; --"'), ('crm."a.b"',) * 2]:
        database.load(pl.DataFrame({"x": [9, 1]}), spelled)
        assert database.run(small.to_sql(name, database.dialect))[1] == [1, 0]


def test_a_column_called_cluster_is_kept(database):
    table = pl.DataFrame(SMALL | {"Cluster": list("aabab")})
    database.load(table)
    found = bateia.cluster(table, k=2, method="kmeans", columns=["x"])
    names, labels = database.run(found.to_sql("t", database.dialect))
    assert (names, labels) == (["x", "Cluster", "row", "cluster_2"], [0, 0, 0, 1, 1])


def test_the_query_can_be_a_view_that_is_filtered(database, small):
    database.load(pl.DataFrame(SMALL), "viewed")
    database.cursor.execute(f"CREATE VIEW groups AS {small.to_sql('viewed', database.dialect)}")
    assert database.run('SELECT "row", x FROM groups WHERE cluster = 1')[1] == [8, 9]


def test_sums_and_lists_past_the_limits_on_depth_and_arguments(database):
    query = SqlQuery("t", database.dialect)
    value = query.let("x", query.cell("x"))
    total = plus(*[value] * 1100, query.engine.least(*range(300, 0, -1)))
    database.load(pl.DataFrame({"x": [2]}))
    assert database.run(query.written(total, "sum"))[1] == [2201]


def test_a_step_too_wide_for_the_database_is_refused():
    query = SqlQuery("t", "postgres")
    total = plus(*(query.let("x", query.cell("x")) for _ in range(1665)))
    with pytest.raises(bateia.InputError, match="1,665 columns at once, and postgres allows 1,664"):
        query.written(total, "sum")


def test_other_methods_offer_the_tree():
    with pytest.raises(bateia.InputError, match=r"ward .* tree\(\)\.to_sql.* kmeans, kmedoids"):
        bateia.cluster(SMALL, k=2, method="ward").to_sql("t")


@pytest.mark.parametrize("table", ["", " ", "a..b", ".a", "a.", "a.b.c.d", None, 3])
def test_a_bad_table_name(small, table):
    with pytest.raises(bateia.InputError, match="must be a name such as"):
        small.to_sql(table)


def test_an_unknown_dialect(small):
    with pytest.raises(bateia.InputError, match="postgres, sqlite, duckdb, not 'oracle'"):
        small.to_sql("t", "oracle")


def test_without_the_extra(small, monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlglot", None)
    with pytest.raises(bateia.InputError, match=r"bateia\[sql\]"):
        small.to_sql("t")


def test_the_command(small, run, tmp_path):
    small.save(model := tmp_path / "model.bateia")
    code, out, errors = run("sql", model, "--table", "ação")
    assert (code, out) == (0, small.to_sql("ação") + "\n")
    assert "cannot warn" in errors
    small.tree()
    small.save(model)
    _, out, _ = run("sql", model, "--table", "t", "--tree", "--dialect", "sqlite", "--json")
    facts = json.loads(out)
    assert (facts["sql"], facts["column"]) == (small.tree().to_sql("t", "sqlite"), "cluster")
    assert "100%" in facts["notes"][0]
