"""`--out`, and the limits on input."""

import csv
import gzip

import openpyxl
import polars as pl
import pytest

import bateia

TYPED = """code;note;spend;cluster
007;=1+1;R$ 1.200,50;a
012;@home;R$ 3,00;b
020;-2 days;-4,5;a
031;[red]x[/red];R$ 1.100,00;b
"""
ROWS = list(csv.reader(TYPED.splitlines(), delimiter=";"))


@pytest.fixture
def save(run, write, tmp_path):
    def out(name):
        code, _, err = run("cluster", write(TYPED), "--k", 2, "--out", tmp_path / name)
        assert code == 0
        return tmp_path / name, err

    return out


def test_csv_has_the_rows_as_typed_but_no_formula(save):
    path, err = save("out.csv")
    header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert header == [*ROWS[0], "cluster_2"]
    assert [row[1] for row in rows] == ["'=1+1", "'@home", "'-2 days", "[red]x[/red]"]
    assert [(row[0], *row[2:4]) for row in rows] == [(row[0], *row[2:]) for row in ROWS[1:]]
    assert "apostrophe before 3 cells" in err


def test_text_in_a_workbook_is_text(save):
    sheet = openpyxl.load_workbook(save("out.xlsx")[0]).active
    assert [[cell.value for cell in row[:4]] for row in sheet] == ROWS
    assert {cell.data_type for row in sheet for cell in row[:4]} == {"s"}


def test_parquet_keeps_cells_as_typed(save):
    assert [list(row[:4]) for row in pl.read_parquet(save("out.parquet")[0]).rows()] == ROWS[1:]


def test_the_input_is_never_overwritten(run, write, tmp_path):
    path = write(TYPED)
    (tmp_path / "link.csv").symlink_to(path)
    for out in (path, tmp_path / "link.csv"):
        code, _, err = run("cluster", path, "--k", 2, "--out", out)
        assert (code, "overwrite" in err, path.read_text()) == (2, True, TYPED)


def test_a_failed_write_leaves_the_old_file(run, write, tmp_path):
    path = write("a,note\n1,x\n2,y\n9," + "z" * 40_000 + "\n")
    old = write("old", "out.xlsx")
    assert run("cluster", path, "--k", 2, "--out", old)[0] == 2
    assert old.read_text() == "old"
    assert set(tmp_path.iterdir()) == {path, old}


@pytest.mark.parametrize("command", ["inspect", "cluster"])
def test_markup_and_control_characters_stay_text(run, write, command):
    rows = "".join(f"{row % 7},[red]\x1b[2J{row % 2}\n" for row in range(30))
    _, out, err = run(command, write("[bold]a\x07,b\n" + rows))
    assert "[bold]a" in out
    assert "[red]" in out
    assert not {"\x1b", "\x07"} & set(out + err)


@pytest.mark.parametrize(
    ("name", "value"), [("file_bytes", 500), ("columns", 2), ("categories", 3), ("cells", 100)]
)
def test_limits(write, name, value):
    rows = "".join(f"{row % 9},{row % 7},c{row % 5}\n" for row in range(200))
    path = write(gzip.compress(f"a,b,c\n{rows}".encode()), "input.csv.gz")
    assert bateia.cluster(path, k=2, categories="c").k == 2
    with pytest.raises(bateia.LimitError, match=name):
        bateia.cluster(path, k=2, categories="c", limits=bateia.Limits(**{name: value}))
