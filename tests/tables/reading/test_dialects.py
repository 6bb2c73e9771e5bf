"""A table as people save it reads as its clean twin."""

import csv
import gzip
import io

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bateia

CLEAN = """cidade,idade,gasto
São Paulo,30,5.5
Belém,41,12.25
Maceió,25,7.0
Belém,58,30.5
São Paulo,33,2.75
"""
EXPECTED = {
    "cidade": ["São Paulo", "Belém", "Maceió", "Belém", "São Paulo"],
    "idade": [30, 41, 25, 58, 33],
    "gasto": [5.5, 12.25, 7.0, 30.5, 2.75],
}
HEADER, BODY = CLEAN.split("\n", 1)
BRAZILIAN = CLEAN.replace(",", ";").replace(".", ",")


def read(path, **options):
    return bateia.read(path, **options).to_dict(as_series=False)


def notes(path, **options):
    return " ".join(bateia.cluster(path, k=2, **options).notes)


SAVED_AS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": BRAZILIAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "cp1252": BRAZILIAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "sep line": "sep=;\n" + BRAZILIAN,
    "separator after every row": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "separator after every line": CLEAN.replace("\n", ",\n"),
}
SURROUNDED = {
    "title": ("Clientes de 2025\n\n" + CLEAN, "Clientes de 2025"),
    "title padded by a spreadsheet": ("Clientes de 2025,,\n,,\n" + CLEAN, "Clientes de 2025"),
    "second header": ("Local,Pessoa,Pessoa\n" + CLEAN, "above the table"),
    "source": (CLEAN + "\nFonte: cadastro da loja\n", "Fonte"),
    "quoted note": (CLEAN + '"Nota: valores\nem reais, sem impostos"\n', "below the table"),
    "legend": (CLEAN + "\nLegenda:\n-,zero\n...,sem dado\n", "below the table"),
    "total": (CLEAN + "Total,187,58.0\n", "Total row"),
    "empty rows": (CLEAN.replace("7.0\n", "7.0\n,,\n"), "empty row"),
    "empty column": ("".join(f",{line}\n" for line in CLEAN.splitlines()), "empty column"),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_saved_another_way(write, content):
    assert read(write(content)) == EXPECTED


@pytest.mark.parametrize(("content", "note"), SURROUNDED.values(), ids=SURROUNDED)
def test_what_surrounds_the_table_is_left_out_with_a_note(write, content, note):
    assert read(write(content)) == EXPECTED
    assert note in notes(write(content))


def test_an_extra_field_is_an_error_with_its_line(write):
    with pytest.raises(bateia.InputError, match=r"Line 4 .*'9'"):
        read(write(CLEAN.replace("7.0", "7.0,9")))


def test_numbers_without_a_header(write):
    assert bateia.read(write("1,2.5\n3,4\n5,6\n")).rows() == [(1, 2.5), (3, 4), (5, 6)]


def test_two_columns_with_one_name(write):
    with pytest.raises(bateia.InputError, match="1 and 3 are both named 'a'"):
        read(write("a,b,a\n1,2,3\n4,5,6\n"))


def test_overrides(write):
    assert read(write(CLEAN.replace(",", "~")), separator="~") == EXPECTED
    assert read(write(CLEAN.encode("cp850")), encoding="cp850") == EXPECTED
    assert read(write("2020,2021\n1,2\n3,4\n"), header_row=1) == {"2020": [1, 3], "2021": [2, 4]}
    assert len(bateia.read(write(CLEAN), header_row="none")) == 6


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n\n", "empty"),
        (bytes(range(256)) * 9, "not Parquet"),
        (b"PK\3\4x", "read"),
    ],
)
def test_what_is_no_table_says_why(write, content, cause):
    with pytest.raises(bateia.InputError, match=cause):
        read(write(content))


def test_parquet(tmp_path):
    pl.DataFrame(EXPECTED).write_parquet(tmp_path / "table.parquet")
    assert read(tmp_path / "table.parquet") == EXPECTED


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_the_largest_sheet_is_read(tmp_path):
    rows = [["Clientes"], [], list(EXPECTED), *zip(*EXPECTED.values(), strict=True)]
    path = save_workbook(tmp_path / "book.xlsx", Capa=[["a", "b"], [1, 2]], Dados=rows)
    assert read(path) == EXPECTED
    assert "Capa" in notes(path)
    assert read(path, sheet="Capa") == read(path, sheet=1) == {"a": [1], "b": [2]}
    with pytest.raises(bateia.InputError, match="Dados"):
        read(path, sheet="Outra")


def test_a_sheet_is_typed_from_all_its_rows(tmp_path):
    rows = [["a", "b"], *([row, row % 7] for row in range(1500)), [0.5, "sete"]]
    table = bateia.read(save_workbook(tmp_path / "book.xlsx", Dados=rows))
    assert table.row(-1) == (0.5, "sete")


WORDS = ["maçã", "pão, fatiado", 'tela 15"', "café; moído", "açúcar|mel", "duas\nlinhas", "limão"]


@given(
    rows=st.lists(
        st.tuples(st.sampled_from(WORDS), st.integers(-999, 999), st.integers(-(10**8), 10**8)),
        min_size=3,
        max_size=12,
    ),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([("", "."), (",", "."), ("", ","), (".", ",")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.sampled_from([[], [["Relatório de vendas"]], [["Relatório", "", ""], []]]),
    below=st.sampled_from([[], [[], ["Fonte: caixa"]], [["", "", ""]]]),
    padding=st.sampled_from(["", " "]),
)
def test_random_dialects(
    write, rows, separator, marks, encoding, line_end, quoting, above, below, padding
):
    spelling = str.maketrans({",": marks[0], ".": marks[1]})
    lines = [
        (word, f"{padding}{count}", f"{cents / 100:,.2f}{padding}".translate(spelling))
        for word, count, cents in rows
    ]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows([*above, ("descrição", "estoque", "preço"), *lines, *below])
    table = bateia.read(write(text.getvalue().encode(encoding)))
    assert table.columns == ["descrição", "estoque", "preço"]
    assert table.rows() == [(word, count, cents / 100) for word, count, cents in rows]
