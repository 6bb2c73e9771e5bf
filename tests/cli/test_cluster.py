import json

import polars as pl
import pytest

import bateia


def test_the_first_screen(run, examples):
    code, out, err = run("cluster", examples / "customers.csv")
    assert code == 0
    assert out.startswith("4 ")
    assert all(word in out for word in ("income", "channel = ", "importance", "impact"))
    assert "customer_id" in err


def test_json_is_what_the_library_gives(run, examples):
    path = examples / "customers.csv"
    code, out, _ = run("cluster", path, "--k", "2-4", "--weights", "age=2,spend=0.5", "--json")
    expected = bateia.cluster(path, k=range(2, 5), weights={"age": 2, "spend": 0.5}).to_dict()
    assert (code, json.loads(out)) == (0, expected)


def test_out_adds_a_column_under_a_free_name(run, write, tmp_path):
    path = write("size,cluster\n1.50,a\n9.0,b\n1.6,a\n")
    assert run("cluster", path, "--k", "2", "--out", tmp_path / "out.csv")[0] == 0
    written = pl.read_csv(tmp_path / "out.csv", infer_schema=False)
    assert written.columns == ["size", "cluster", "cluster_2"]
    assert written.rows() == [("1.50", "a", "0"), ("9.0", "b", "1"), ("1.6", "a", "0")]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--k", "many"], "--k takes"),
        (["--k", "900"], "400 distinct"),
        (["--columns", "agee"], "Did you mean 'age'"),
        (["--weights", "age"], "--weights age=2"),
        (["--limit", "cells=10"], "--limit cells=N"),
        (["--limit", "speed=10"], "--limit must be one of"),
        (["--restarts", "x"], "--restarts"),
        (["--unknown"], "--unknown"),
    ],
)
def test_a_mistake_exits_with_2_and_its_cause(run, examples, flags, cause):
    code, out, err = run("cluster", examples / "customers.csv", *flags)
    assert (code, out) == (2, "")
    assert cause in err
