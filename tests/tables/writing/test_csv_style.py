"""`--csv-like-input` writes CSV as the input was written."""

import polars as pl
import pytest

import bateia
from bateia.tables.parts import chunks

LINES = ["cidade;gasto", "Belém;1,5", '"a;b";2,5', "Belém;1.030,5", '"a;b";1.040,5']
FIT = "--k=2", "--method=kmeans", "--csv-like-input"


@pytest.fixture
def model(write, tmp_path):
    bateia.cluster(write("\n".join(LINES)), k=2, method="kmeans").save(tmp_path / "m.bateia")
    return tmp_path / "m.bateia"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_separator_mark_and_encoding(write, run, tmp_path, model, encoding):
    path, out = write("\n".join(LINES).encode(encoding)), tmp_path / "out.csv"
    groups = ["cluster", 0, 0, 1, 1]
    expected = "".join(f"{line};{group}\n" for line, group in zip(LINES, groups, strict=True))
    for command in (["cluster", path, *FIT], ["predict", model, path, "--csv-like-input"]):
        assert "no effect" not in run(*command, "--out", out)[2]
        assert out.read_bytes() == expected.encode(encoding)
        out.unlink()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_added_numbers_and_a_file_in_parts(write, run, tmp_path, model, monkeypatch, encoding):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 100)
    path = write("\n".join([LINES[0], *[LINES[2]] * 30, LINES[1]]).encode(encoding))
    run("predict", model, path, "--why", "--csv-like-input", "--out", tmp_path / "out.csv")
    text = (tmp_path / "out.csv").read_bytes().decode(encoding)
    written = pl.read_csv(text.encode(), separator=";", decimal_comma=True)
    assert (written["cidade"][-1], written["margin"].dtype) == ("Belém", pl.Float64)
    assert "\ufeff" not in text


def test_a_character_that_the_encoding_lacks_loses_nothing(write, run, tmp_path, model):
    write("\n".join(LINES).encode("cp1252"), "part 1.csv")
    write("\n".join([*LINES, "東京;3,5"]), "part 2.csv")
    out = write("earlier", "out.csv")
    code, _, error = run("predict", model, tmp_path / "part*.csv", "--csv-like-input", "--out", out)
    assert (code, "'東'" in error, "cp1252" in error) == (2, True, True)
    assert out.read_text() == "earlier"


def test_where_it_has_no_effect(write, run, tmp_path):
    path = write("\n".join(LINES))
    assert "does not name a .csv" in run("cluster", path, *FIT, "--out", tmp_path / "a.parquet")[2]
    notes = run("cluster", tmp_path / "a.parquet", *FIT, "--out", tmp_path / "b.csv")[2]
    assert "not a text file" in notes
