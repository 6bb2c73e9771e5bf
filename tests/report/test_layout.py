"""Long labels stay distinct, and nothing is cut, on a screen or on paper."""

import json

import numpy as np
import polars as pl
import pytest

import bateia
from bateia.cli.views.figures import fitted_cells
from bateia.results.base import page_of

ask = "On a scale from 1 to 10, how would you rate the {} of our service?".format
bag = (
    "Organic fair trade Colombian coffee, roasted in small lots, {} bag of whole beans, "
    "with a valve and a zip".format
)
THINGS = ["price", "speed", "quality"]
MARGIN = 12 / 25.4 * 72

# Text that leaves the screen, its card or its scrolling box, or that has a few letters to a line.
CUT_TEXT = """(() => {
  document.querySelectorAll("details").forEach((one) => (one.open = true));
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  const range = document.createRange(), cut = [];
  while (walker.nextNode()) {
    const node = walker.currentNode, text = node.data.trim();
    range.selectNode(node);
    const lines = [...range.getClientRects()].filter((line) => line.width);
    const box = node.parentElement.closest(".card, .scrolls, body").getBoundingClientRect();
    const isOut = lines.some((line) => line.left < box.left - 1 || line.right > box.right + 1);
    const isSplit = lines.length > (/^[\\d,.]+$/.test(text) ? 1 : 2 + text.length / 6);
    if (text && (isOut || isSplit)) cut.push(text);
  }
  return cut;
})()"""


def texts(tab, selector, field="textContent.trim()"):
    found = f"document.querySelectorAll({json.dumps(selector)})"
    return tab.evaluate(f"[...{found}].map(one => one.{field})")


def printed(tab):
    """The text of each A4 sheet. A letter that reaches into the margin fails the test."""
    pdfium = pytest.importorskip("pypdfium2")
    sheets = []
    for sheet in pdfium.PdfDocument(tab.pdf(format="A4")):
        text = sheet.get_textpage()
        right = max(text.get_rect(at)[2] for at in range(text.count_rects()))
        assert right <= sheet.get_width() - MARGIN + 1
        sheets.append(" ".join(text.get_text_bounded().split()))
    return sheets


def grouped(names, k, size=1.0, rows=96):
    random = np.random.default_rng(0)
    centres = random.uniform(1.5, 9.5, (k, len(names)))
    values = centres[np.arange(rows) % k] + random.normal(0, 0.05, (rows, len(names)))
    return pl.DataFrame(values * size, names, orient="row")


@pytest.fixture(scope="module")
def answers():
    sizes = pl.Series("bag", [bag("250g"), bag("500g"), bag("250g")] * 32)
    return grouped(list(map(ask, THINGS)), 3).with_columns(sizes)


@pytest.fixture(scope="module")
def survey(answers):
    return bateia.cluster(answers, k=3, method="kmeans")


@pytest.fixture(scope="module", params=[4, 8])
def large_figures(request):
    names = ["PURCHASES_INSTALLMENTS_FREQUENCY", "CASH_ADVANCE", "BALANCE", "PAYMENTS"]
    table = grouped(names, request.param, 1e8)
    return page_of(bateia.cluster(table, k=request.param, method="ward", value="PAYMENTS"))


def test_long_labels_keep_what_differs_with_the_full_text_at_hand(visit_in_each, survey):
    tab = visit_in_each(survey)
    lines = texts(tab, ".heat tbody th")
    assert {f"…{thing}…" for thing in THINGS} <= set(lines)
    assert any("500g" in line for line in lines)
    assert set(map(ask, THINGS)) <= set(texts(tab, ".heat abbr", "title"))
    assert len(set(texts(tab, ".card h3 > :last-child"))) == 3
    assert "On a scale" not in " ".join(texts(tab, ".card, .plot, #tree, #importance"))


def test_paper_has_a_key_to_the_short_labels(visit, survey):
    text = " ".join(printed(visit(survey)))
    assert all(f"…{thing}… {ask(thing)}" in text for thing in THINGS)


def test_a_comparison_has_the_same_short_labels(visit, survey, answers):
    tab = visit(survey.compare(answers), width=375)
    assert {f"…{thing}…" for thing in THINGS} <= set(texts(tab, "#changes tbody th"))
    assert set(map(ask, THINGS)) <= set(texts(tab, "#full-names td"))
    assert tab.evaluate(CUT_TEXT) == []


def test_a_plan_keeps_the_size_in_the_middle_of_a_products_name(visit, examples):
    orders = pl.read_csv(examples / "orders.csv").drop("customer_id")
    names = {"Descaler": bag("250g"), "Decaf beans 500 g": bag("500g")}
    tab = visit(bateia.sales(orders.with_columns(pl.col("product").replace(names))), width=375)
    forms = dict(
        zip(*(texts(tab, "#together abbr", of) for of in ("title", "innerText")), strict=True)
    )
    assert all(size in forms[bag(size)] for size in ("250g", "500g"))
    assert tab.evaluate(CUT_TEXT) == []


def test_a_notebook_tells_long_names_apart(answers):
    labels = [f"{bag(size)}, {'and more ' * 20}" for size in ("250g", "500g")] * 48
    shown = bateia.explain(answers.drop("bag"), labels)._repr_html_()
    assert "250g" in shown
    assert "500g" in shown


def test_many_groups_with_long_labels_stay_under_a_megabyte():
    names = [ask(f"<thing {number}> " * 40) for number in range(12)]
    html = page_of(bateia.cluster(grouped(names, 60, rows=120), k=60, method="ward"))
    assert len(html.encode()) < 1_000_000
    assert 'id="full-names"' in html


def test_the_terminal_keeps_what_differs_too():
    cells = [
        f"I would say that I {word} agree with that ({at}.5)"
        for at, word in enumerate(["do", "never"])
    ]
    first, second = fitted_cells(cells, 26)
    assert ("do" in first, "never" in second) == (True, True)
    assert (first[-5:], second[-5:]) == ("(0.5)", "(1.5)")
    assert max(len(first), len(second)) <= 26


@pytest.mark.parametrize("width", [375, 1200])
def test_nothing_is_cut_on_a_screen(visit_in_each, large_figures, width):
    assert visit_in_each(large_figures, width=width).evaluate(CUT_TEXT) == []


def test_every_digit_reaches_the_paper(visit_in_each, large_figures):
    tab = visit_in_each(large_figures)
    figures = texts(tab, ".heat td, .traits td.n, .outcomes td.n b")
    assert min(map(len, figures)) == len("123,456,789")
    words = " ".join(printed(tab)).split()
    assert all(words.count(figure) >= figures.count(figure) for figure in figures)


def test_the_tallest_dendrogram_stays_on_one_sheet_with_its_axis(visit):
    rows = np.random.default_rng(0).normal(size=(140, 2))
    sheets = printed(visit(bateia.cluster(rows, k=65, method="ward")))
    (sheet,) = (text for text in sheets if "Dendrogram" in text)
    assert "distance at which branches join" in sheet


def test_a_headline_with_outcomes_has_a_line_for_each_sentence(visit):
    table = grouped(["a", "b", "spent"], 3).with_columns(left=pl.Series(["yes", "no", "no"] * 32))
    found = bateia.cluster(table, k=3, method="kmeans", outcome="left", value="spent")
    tab = visit(found)
    assert texts(tab, "h1") == [repr(found)]
    value, verdict = texts(tab, "h1 > span")
    assert "of spent" in value
    assert verdict.endswith("in 96 rows.")
    assert [aside[:13] for aside in texts(tab, "h1 small")][:1] == ["(95% interval"]
