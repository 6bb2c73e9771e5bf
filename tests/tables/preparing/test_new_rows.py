"""Rows and column names as they really come."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import bateia
from bateia.cli import main


@pytest.fixture
def table():
    group = np.arange(60) % 3
    return pd.DataFrame(
        {
            0: np.random.default_rng(0).normal(group * 9),
            1: pd.Categorical(group * 1.0),
            "visits": pd.array([None, *group[1:] * 4], "Int64"),
            "city": [np.nan, *np.array(["Natal", "Recife", "Belém"])[group[1:]]],
        }
    )


@pytest.mark.parametrize("at", [0, 1, 2])
def test_a_row_taken_from_pandas_is_explained_as_its_position_is(table, at):
    found = bateia.cluster(table, k=3)
    row, why = table.iloc[at], found.why(at)
    assert found.why(row) == found.why(dict(row)) == why


def test_a_counterfactual_merges_into_a_row_with_numbers_for_keys(table):
    found = bateia.cluster(table[[0]], k=3)
    row = dict(table.iloc[1])
    why = found.why(row)
    assert found.predict([row | why.counterfactual]).tolist() == [why.runner_up]


def test_a_name_that_polars_takes_for_a_pattern_is_refused_in_words():
    with pytest.raises(bateia.InputError, match="Rename it"):
        bateia.cluster(pl.DataFrame({"^a$": [0.5, 1.5, 9.5]}), k=2)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_such_a_name_passes_through_scoring(tmp_path, suffix):
    model, new, out = (tmp_path / name for name in ("m.bateia", "new.csv", f"out.{suffix}"))
    bateia.cluster(pl.DataFrame({"x": [0.5, 1.5, 9.5]}), k=2).save(model)
    new.write_text("^a$,*,x\nleft,up,1.5\nright,down,8.5\n")
    assert main(["predict", str(model), str(new), "--out", str(out)]) == 0
    read = {"csv": pl.read_csv, "xlsx": _read_sheet, "parquet": pl.read_parquet}[suffix]
    assert read(out).rows() == [("left", "up", 1.5, 0), ("right", "down", 8.5, 1)]


def _read_sheet(path):
    import fastexcel

    return fastexcel.read_excel(path).load_sheet(0).to_polars()
