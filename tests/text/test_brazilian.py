"""Whole outputs in Portuguese hold no English-style figure, and the catalog keeps to its terms."""

import html
import re
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import bateia
from bateia.text import catalog, in_language, say
from bateia.text.figures import figure, items_text

# A point that is not followed by just three digits, a comma that groups, or a year-first date.
ENGLISH = re.compile(r"\d\.(\d\d?|\d{4,})(?!\d)|\b0\.\d|\d,\d{3},\d|\d{4}-\d\d-\d\d")
NOT_PROSE = re.compile(r"<(script|style|footer|pre)\b.*?</\1>|<[^>]*>", re.DOTALL)
KMEANS = "--method", "kmeans", "--k", "2"
WITH_DATES = "--columns", "peso,cadastro"


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """Two months of a table with decimals and dates, the second of which has drifted."""
    folder, random = tmp_path_factory.mktemp("brazilian"), np.random.default_rng(0)
    for name, shift in (("before", 0), ("after", 1)):
        side = np.arange(120) % 2 + shift
        days = (400 * side + random.integers(0, 90, 120)).tolist()
        columns = {
            "peso": (2.5 + 3 * side + random.normal(0, 0.9, 120)).round(2),
            "altura": (1.5 + side + random.normal(0, 0.2, 120)).round(2),
            "cadastro": [date(2020, 1, 25) + timedelta(days=day) for day in days],
        }
        pl.DataFrame(columns).write_csv(folder / f"{name}.csv")
    return folder


@pytest.fixture
def english_in(run, tmp_path):
    """Run a command in Portuguese, and list the English figures in its screen and its page."""

    def scan(*words, page=True):
        report = tmp_path / "page.html"
        code, out, err = run(*words, "--lang", "pt", *(["--report", report] if page else []))
        assert code == 0, err
        shown = html.unescape(NOT_PROSE.sub(" ", report.read_text("utf-8"))) if page else ""
        lines = (out + err + shown).splitlines()
        return [line.strip() for line in lines if ENGLISH.search(re.sub(r"\S*/\S*/\S*", "", line))]

    return scan


def test_groups_have_brazilian_figures(english_in, tables):
    model, before, after = (tables / name for name in ("m.bateia", "before.csv", "after.csv"))
    assert english_in("inspect", before, page=False) == []
    assert english_in("cluster", before, *KMEANS, *WITH_DATES, "--why", "0", "--save", model) == []
    assert english_in("predict", model, after, "--why", "--scores", page=False) == []
    assert english_in("compare", model, after) == []


def test_rules_have_brazilian_figures(english_in, tables, examples):
    as_table = tables / "before.csv", "--layout", "table"
    assert english_in("rules", *as_table) == []
    assert english_in("itemsets", *as_table, page=False) == []
    assert english_in("rules", examples / "store.csv", "--min-count", "2", "--trace") == []


@pytest.mark.slow
def test_sales_have_brazilian_figures(english_in, examples, tmp_path):
    assert english_in("sales", examples / "orders.csv", "--k", "3", "--save", tmp_path) == []
    assert english_in("recommend", tmp_path / "recommender.bateia", "--next-order") == []


def test_dates_and_bins_follow_the_language():
    day, items = date(2020, 1, 25), ["peso=-1.5..2.25", "versão=1.10"]
    assert (figure(day), items_text(items)) == ("2020-01-25", "peso=-1.5..2.25 + versão=1.10")
    with in_language("pt"):
        assert (figure(day), items_text(items)) == ("25/01/2020", "peso=-1,5..2,25 + versão=1.10")
        assert say("condition.above", column="cadastro", low=day) == "cadastro > 25/01/2020"


def test_a_bin_can_be_typed_as_it_is_shown(tables):
    path = tables / "before.csv"
    item = bateia.rules(path, layout="table").to_dict()["rules"][0]["consequent"][0]
    with in_language("pt"):
        shown = items_text([item])
    found = bateia.rules(path, layout="table", consequent=shown).to_dict()["rules"]
    assert "," in shown
    assert {tuple(rule["consequent"]) for rule in found} == {(item,)}


@pytest.mark.parametrize(
    "avoided",
    [
        r"\b(a|da|na|pela|uma) (?-i:Bateia)",  # o Bateia
        r"\bparcelas?\b",  # proporção: in a shop, a parcela is an instalment
        r"\blinhas de pedidos?\b",  # itens de pedido
        r"\bpartidas\b",  # inicializações
        r"\bmarca (decimal|vertical)",  # separador decimal, traço vertical
    ],
)
def test_one_term_for_each_concept(avoided):
    texts = [text for section in catalog("pt").values() for text in section.values()]
    assert [text for text in texts if re.search(avoided, text, re.IGNORECASE)] == []
