"""SPSS and Stata files, written here from a synthetic survey."""

import sys

import pandas as pd
import polars as pl
import pyreadstat
import pytest

import bateia

ANSWERS = pd.DataFrame(
    {
        "often": [3.0, 1, 9, 3, 1, 4],
        "sex": [1.0, 2, 2, None, 1, 1],
        "rating": [1.0, 3, 4, 5, 2, 5],
        "age": [30.0, 99, 41, 25, 38, 52],
        "town": ["Belém", "", "Natal", "Natal", "Belém", "Natal"],
    }
)
LABELS = {
    "often": {4: "Sempre", 1: "Nunca", 2: "Às vezes", 3: "Muito", 9: "Não sei"},
    "sex": {1: "F", 2: "M"},
    "rating": {1: "Péssimo", 5: "Ótimo"},
    "age": {99: "Recusou"},
}


def spss(path, **options):
    pyreadstat.write_sav(
        ANSWERS,
        path,
        variable_value_labels=LABELS,
        missing_ranges={"often": [9], "age": [{"lo": 98, "hi": 99}]},
        variable_measure={"often": "ordinal", "sex": "nominal", "rating": "ordinal"},
        **options,
    )
    return path


@pytest.mark.parametrize("name", ["survey.sav", "survey.zsav"])
def test_spss(tmp_path, name):
    table = bateia.read(spss(tmp_path / name, compress=name.endswith("zsav")))
    assert table.to_dict(as_series=False) == {
        "often": ["Muito", "Nunca", None, "Muito", "Nunca", "Sempre"],
        "sex": ["F", "M", "M", None, "F", "F"],
        "rating": [1, 3, 4, 5, 2, 5],
        "age": [30, None, 41, 25, 38, 52],
        "town": ["Belém", None, "Natal", "Natal", "Belém", "Natal"],
    }
    assert table.dtypes[:2] == [pl.Enum(["Nunca", "Às vezes", "Muito", "Sempre"]), pl.String]


def test_stata_with_its_own_missing_codes(tmp_path):
    path, answers = tmp_path / "survey.dta", ANSWERS.assign(often=[3, 1, "a", 3, 1, 4])
    labels = LABELS | {"often": {1: "Nunca", 3: "Muito", 4: "Sempre", "a": "Não sei"}}
    pyreadstat.write_dta(
        answers, path, variable_value_labels=labels, missing_user_values={"often": ["a"]}
    )
    assert bateia.read(path)["often"].to_list()[:3] == ["Muito", "Nunca", None]
    notes = " ".join(bateia.cluster(path, k=2, method="kmeans").notes)
    assert "In age, 99 is labelled 'Recusou'" in notes
    assert "In rating" not in notes


def test_fit_write_and_predict(tmp_path, run):
    path, model = spss(tmp_path / "survey.sav"), tmp_path / "m.bateia"
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    assert run("cluster", path, "--k=2", "--method=kmeans", "--out", first, "--save", model)[0] == 0
    assert run("predict", model, path, "--out", second)[0] == 0
    assert first.read_bytes() == second.read_bytes()
    assert "Muito,F,1,30,Belém," in first.read_text("utf-8")


def test_a_damaged_file_and_too_many_cells(tmp_path, write):
    path = spss(tmp_path / "survey.sav")
    with pytest.raises(bateia.InputError, match="Could not read"):
        bateia.read(write(path.read_bytes()[:300], "cut.sav"))
    with pytest.raises(bateia.LimitError):
        bateia.read(path, limits=bateia.Limits(cells=20))


def test_without_the_extra(tmp_path, monkeypatch):
    path = spss(tmp_path / "survey.sav")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(bateia.InputError, match=r"SPSS .*bateia\[spss\]"):
        bateia.read(path)
