"""Headers on several lines, rows that hold no data, and text as other programs write it."""

import openpyxl
import pytest

import bateia
from bateia.tables.parts import chunks

ROWS = "Alfa;10;200;12;210\nBeta;90;5;95;6\nGama;11;190;13;185\nDelta;85;6;80;7\n"
TITLE = "Tabela 1\nMunicípio;Ano x Produto\n"
CROPS = "Município;Milho;Soja;Milho;Soja\n"
JOINED = ["Município", "2021 Milho", "2021 Soja", "2022 Milho", "2022 Soja"]


def notes(path, **options):
    return " ".join(bateia.cluster(path, k=2, method="kmeans", **options).notes)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (TITLE + "Município;2021;;2022\n" + CROPS, JOINED),
        ("Município;2021;2021;2022;2022\n" + CROPS, JOINED),
        (";2021;;2022;\n" + CROPS, JOINED),
        ("Município;Ano;;;\n;2021;;2022;\n;Milho;Soja;Milho;Soja\n", JOINED),
        (
            "UF;Homens;;Mulheres;\n;N;%;N;%\n",
            ["UF", "Homens N", "Homens %", "Mulheres N", "Mulheres %"],
        ),
        (
            "UF;2021;;2022\nUF;Milho;Soja;Milho;Soja\nUF;Área;Área;Área;Área\n",
            ["UF", *(f"{name} Área" for name in JOINED[1:])],
        ),
        (TITLE + "Município;2021;;2022\nMunicípio;a;b;c;d\n", ["Município", *"abcd"]),
        ("UF;1991;2000;2010;2022\n", ["UF", "1991", "2000", "2010", "2022"]),
        (TITLE + "Município;1991;2000;2010;2022\n", ["Município", "1991", "2000", "2010", "2022"]),
    ],
)
def test_stacked_headers(write, header, names):
    table = bateia.read(write(header + ROWS))
    assert (table.columns, len(table)) == (names, 4)


def test_a_joined_header_is_noted_and_found_again_in_every_part(write, run, tmp_path, monkeypatch):
    path = write(TITLE + "Município;2021;;2022\n" + CROPS + ROWS * 50)
    found = bateia.cluster(path, k=2, method="kmeans")
    assert "Joined the headers on lines 3 to 4" in " ".join(found.notes)
    found.save(tmp_path / "m.bateia")
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 500)
    assert run("predict", tmp_path / "m.bateia", path, "--out", tmp_path / "out.csv")[0] == 0
    assert bateia.read(tmp_path / "out.csv")["cluster"].to_list() == found.labels.tolist()


def test_a_caption_does_not_tell_two_names_apart(write):
    with pytest.raises(bateia.InputError, match="both named 'a'"):
        bateia.read(write("Gerado em:;ontem;hoje\nb;a;a\n1;2;3\n4;5;6\n"))


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (TITLE + "Município;2022\nMunicípio;Soja\n", ["Município", "Soja"]),
        (TITLE + "Município;2022\n", ["Município", "2022"]),
        ("Município;2022\n", ["Município", "2022"]),
    ],
)
def test_one_year_in_the_header(write, header, names):
    table = bateia.read(write(header + "Alfa;200\nBeta;5\nGama;190\nDelta;6\n"))
    assert (table.columns, table[:, 1].to_list()) == (names, [200, 5, 190, 6])


def test_a_value_like_a_year_is_data(write):
    assert len(bateia.read(write("town;soy\nAlfa;2000\nBeta;5\nGama;190\n"))) == 3
    assert len(bateia.read(write("Ana;1990\nBia;1985\nCris;2001\n"))) == 3


def test_a_last_column_with_no_name(write):
    path = write("altura,peso,\n170,65,\n182,80,35\n158,52,40\n")
    assert bateia.read(path).to_dict(as_series=False) == {
        "altura": [170, 182, 158],
        "peso": [65, 80, 52],
        "column_3": [None, 35, 40],
    }
    assert "'35' on line 3" in notes(path)


PEOPLE = [f"{at},{20 + at * 7 % 40},{at * 131 % 900},{'NS'[at % 2]}" for at in range(1, 25)]


@pytest.mark.parametrize("first", [0, 1], ids=["with ids", "without"])
@pytest.mark.parametrize(
    ("at", "line", "note"),
    [
        (0, ",years,R$,", "line 2, which gives units"),
        (0, "-,(anos),R$ mil,-", "line 2, which gives units"),
        (9, "revised in March by the office", "on line 11"),
        (9, "Note: some ages, as told", "on line 11"),
    ],
)
def test_lines_that_hold_no_data(write, first, at, line, note):
    def file(*more):
        lines = ["id,age,income,zone", *PEOPLE[:at], *more, *PEOPLE[at:]]
        cut = (text.split(",", first)[-1] if text.count(",") == 3 else text for text in lines)
        return write("\n".join(cut))

    clean = bateia.read(file())
    assert bateia.read(file(line)).equals(clean)
    assert note in notes(file(line))


def test_a_stray_line_is_no_category_and_a_known_label_stays(write):
    rows = [f"{'NS'[at % 2]},{at * 7 % 40},{at * 131 % 900}" for at in range(20)]
    table = bateia.read(write("\n".join(["zone,a,b", *rows[:5], "revised", "N,,", *rows[5:]])))
    assert (len(table), table.row(5)) == (21, ("N", None, None))


def test_units_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["name", "age", "mass"], [None, "years", "kg"], ["a", 30, 70.5], ["b", 41, 82.0]]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    assert bateia.read(tmp_path / "book.xlsx").row(0, named=True) == {
        "name": "a",
        "age": 30,
        "mass": 70.5,
    }


def test_an_encoding_that_was_worked_out_is_named(write):
    text = "cidade;a\nBelém;1\nMaceió;5\nBelém;9\n"
    assert "read as cp1252" in notes(write(text.encode("cp1252")))
    assert "--encoding" not in notes(write(text.encode("cp1252")), encoding="cp1252")
    assert "--encoding" not in notes(write(text.encode("utf-8-sig")))
    baskets = write("pão,café\npão,café,maçã\npão\n".encode("cp1252"))
    assert "read as cp1252" in " ".join(bateia.itemsets(baskets).notes)


def test_full_width_digits_and_letters(write):
    path = write("kind,n\nAB,１２\nＡＢ,３．５\nAB,7¹\nC,40\nC,41\nC,45\n")
    assert bateia.read(path)["n"].to_list() == [12, 3.5, 7, 40, 41, 45]
    found = bateia.cluster(path, k=2, method="kmeans")
    assert sorted(found.centers["kind"]) == ["AB", "C"]
    assert found.preparation["action"][0].startswith("2 categories")


@pytest.mark.parametrize(
    ("field", "cell"),
    [
        (r'"tv 32\" led"', 'tv 32" led'),
        (r'"tv 32\""', 'tv 32"'),
        (r'"\"a\", b\\c"', r'"a", b\c'),
        (r'"C:\new\"', "C:\\new\\"),
        (r'"say \""hi"""', r'say \"hi"'),
    ],
)
def test_quotes_after_a_backslash(write, field, cell):
    table = bateia.read(write(f'name,price\n{field},900\n"radio",50\n'))
    assert table.rows() == [(cell, 900), ("radio", 50)]
