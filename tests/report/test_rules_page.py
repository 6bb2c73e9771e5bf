"""The page of rules as a reader meets it: the table, and the box to try a basket."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import bateia
from bateia.cli import main
from bateia.facts.baskets.offers import reason_for
from bateia.report.page_budget import PageBudget
from bateia.results.base import page_of
from bateia.text import in_language
from bateia.text.figures import items_text

NAMES = ["chocolate", "cola light", "juice", "ice cream", "ham", "hamburger meat", "Açúcar", "rice"]

# Types each basket into the box, reads the offers, and empties the box again.
TRY_BASKETS = """baskets => baskets.map((basket) => {
  const box = document.querySelector("#basket");
  for (const item of basket) {
    box.querySelector("input").value = item;
    box.querySelector("form").requestSubmit();
  }
  const offers = [...box.querySelectorAll(".offers li")].map((line) => line.textContent);
  const remark = box.querySelector(".remark").textContent;
  while (box.querySelector(".chips button")) box.querySelector(".chips button").click();
  return [offers, remark];
})"""
CELLS = "rows => rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim()))"


@pytest.fixture(scope="module")
def baskets():
    """A shop with ties: the last six products are three pairs of twins, never sold apart."""
    random = np.random.default_rng(0)
    names = [*NAMES, *(f"item {number}" for number in range(22))]
    held = random.random((700, len(names))) < np.linspace(0.4, 0.04, len(names))
    held[:, 1::2] |= held[:, ::2] & (random.random((700, len(names) // 2)) < 0.6)
    held[:, -5::2] = held[:, -6::2]
    return [[names[at] for at in np.flatnonzero(row)] for row in held if row.any()] + [["saffron"]]


@pytest.fixture(scope="module")
def rules(baskets):
    return bateia.rules(baskets, min_count=12, max_size=3)


@pytest.fixture(scope="module")
def recommender(baskets):
    return bateia.recommender(baskets)


@pytest.fixture(scope="module")
def html(rules):
    return page_of(rules)


@pytest.fixture
def opened(visit):
    def open_and_wait(result, **options):
        tab = visit(result, **options)
        tab.evaluate("ready")
        return tab

    return open_and_wait


def cells(tab):
    return tab.locator("#rules tbody tr").evaluate_all(CELLS)


def texts(tab, selector):
    return tab.locator(selector).all_text_contents()


def type_in(tab, item):
    tab.fill("#basket input", item)
    tab.press("#basket input", "Enter")


def offered(model, basket, **options):
    offers = model.recommend(basket, **options)
    return [f"{offer.item} {reason_for(offer, items_text)}" for offer in offers]


def saved(result, folder):
    result.save(folder / "model.bateia")
    return bateia.load(folder / "model.bateia")


def with_room(monkeypatch, packed_bytes):
    room = replace(PageBudget(), packed_bytes=packed_bytes)
    monkeypatch.setattr("bateia.report.PageBudget", lambda: room)


def test_search_and_sort_reach_every_rule(opened, rules, html):
    tab, table = opened(html), rules.table
    assert len(table) > 2_000
    assert len(cells(tab)) == 20
    tab.click("#rules th:has-text('lift')")
    assert cells(tab)[0][5] == f"{table['lift'].max():.2f}"
    tab.click("#rules th:has-text('lift')")
    assert cells(tab)[0][5] == f"! {table['lift'].min():.2f}"

    sides = table.select(pl.concat_list("antecedent", "consequent")).to_series()
    tab.fill("#rules input", "HAM")
    count = sides.list.contains("ham").sum()
    assert tab.inner_text("#rules [role=status]") == f"Showing 20 of {count} with exactly “ham”."
    tab.click("#rules .choices button:has-text('hamburger meat')")
    count = sides.list.contains("hamburger meat").sum()
    assert f"of {count} with exactly" in tab.inner_text("#rules [role=status]")


@pytest.mark.parametrize(("kind", "lang"), [("orders", "pt"), ("table", "pt"), ("pairs", "en")])
def test_the_scripts_write_the_rows_that_python_does(opened, examples, recommender, kind, lang):
    result = recommender
    if kind == "orders":
        result = bateia.rules(examples / "orders.csv")
    elif kind == "table":
        result = bateia.rules(examples / "customers.csv", layout="table", min_count=30, max_size=2)
    with in_language(lang):
        page = page_of(result)
    written = cells(opened(page.replace("window.DecompressionStream", "false")))
    tab = opened(page)
    if len(written) > 20:
        tab.click("#rules .more")
    assert cells(tab) == written
    assert len(written[0]) == (11 if kind == "orders" else 7)


@pytest.mark.parametrize("kind", ["recommender", "untested", "tested", "taxonomy"])
def test_the_box_gives_the_offers_of_recommend(opened, baskets, recommender, tmp_path, kind):
    options = {
        "untested": {"min_count": 20, "max_size": 3, "max_consequent": 2},
        "taxonomy": {"min_count": 40, "max_size": 2, "taxonomy": dict.fromkeys(NAMES[:4], "sweet")},
    }
    model = recommender
    if kind != "recommender":
        model = saved(bateia.rules(baskets, **options.get(kind, {})), tmp_path)
    items = sorted({item for one in baskets for item in one})
    tried = baskets[-10:] + [[item] for item in items[::2]]
    answers = opened(model).evaluate(TRY_BASKETS, tried)
    assert [offers for offers, _ in answers] == [offered(model, basket) for basket in tried]


@pytest.mark.parametrize(("kind", "room"), [("recommender", 4_500), ("rules", 12_000)])
def test_a_model_that_does_not_fit_gives_its_offers_or_says_why_not(
    opened, request, baskets, monkeypatch, tmp_path, kind, room
):
    model = saved(request.getfixturevalue(kind), tmp_path)
    with_room(monkeypatch, room)
    tab = opened(model)
    assert "use the command bateia recommend" in tab.inner_text("#basket .warning")
    assert "--out" in tab.inner_text("#rules .warning >> nth=0")
    tried = [basket[:3] for basket in baskets[:20]] + [[f"item {number}"] for number in range(22)]
    outcomes = set()
    for basket, (offers, remark) in zip(tried, tab.evaluate(TRY_BASKETS, tried), strict=True):
        outcomes.add(bool(offers))
        assert offers == offered(model, basket) or "bateia recommend" in remark
    assert outcomes == {True, False}


def test_each_browser_unpacks_the_table_and_the_box(visit_in_each, html, recommender):
    tab = visit_in_each(html)
    rows = f"({CELLS})([...document.querySelectorAll('#rules tbody tr')])"
    assert len(tab.evaluate(f"ready.then(() => {rows})")) == 20
    ((offers, _),) = tab.evaluate(f"({TRY_BASKETS})([['ham', 'item 20']])")
    assert offers == offered(recommender, ["ham", "item 20"])


def test_the_box_never_adds_another_product(opened, html):
    tab = opened(html)
    for typed, choices in [("cola", ["cola light"]), ("ice", ["ice cream"]), ("late", [])]:
        type_in(tab, typed)
        assert (texts(tab, ".chips button"), texts(tab, "#basket .choices button")) == ([], choices)
    assert tab.inner_text("#basket [role=status]").startswith("No match for “late”")
    for typed in ("ham", "ACUCAR", "saffron", "ice"):
        type_in(tab, typed)
    tab.keyboard.press("Enter")
    assert texts(tab, ".chips button") == ["ham", "Açúcar", "saffron", "ice cream"]


def test_the_page_of_recommend_opens_with_its_basket(browser, opened, recommender, tmp_path):
    recommender.save(model := tmp_path / "model.bateia")
    page = tmp_path / "page.html"
    flags = ["-n", "3", "--exclude-items", "hamburger meat", "--report", str(page)]
    assert main(["recommend", str(model), "ham", "caviar", *flags]) == 0
    options = {"n": 3, "never": ["hamburger meat"]}

    tab = opened(page.read_text("utf-8"))
    assert texts(tab, ".chips button") == ["ham"]
    assert "caviar" in tab.inner_text("#basket .warning")
    type_in(tab, "rice")
    assert texts(tab, ".offers li") == offered(recommender, ["ham", "rice"], **options)
    tab.emulate_media(media="print")
    assert (tab.is_visible(".offers"), tab.locator("input:visible").count()) == (True, 0)

    with browser.new_context(java_script_enabled=False) as without_scripts:
        (tab := without_scripts.new_page()).goto(page.as_uri())
        tab.emulate_media(media="print")
        assert tab.locator("#basket .offers").is_visible()
        assert texts(tab, ".offers li") == offered(recommender, ["ham"], **options)
        assert tab.locator("#rules tbody tr").count() == 100
        assert tab.locator("input:visible, button:visible").count() == 0


def test_a_lift_under_one_is_marked_and_is_no_reason(opened, examples, tmp_path):
    rules = saved(bateia.rules(examples / "store.csv", min_count=2), tmp_path)
    tab = opened(rules)
    low = [row for row in cells(tab) if row[5].startswith("!")]
    assert len(low) == (rules.table["lift"][:20] < 1).sum() > 0
    assert tab.locator("#rules .warning:has-text('Lift under 1')").is_visible()
    assert "base rate" in tab.inner_text("#strongest li >> nth=0")

    rules = saved(bateia.rules([["a", "b"]] + [["a"], ["b"]] * 2, min_count=1), tmp_path)
    type_in(tab := opened(rules), "a")
    reason = "It is a best seller, in 60% of all baskets. It is no likelier with a (33%)."
    assert texts(tab, ".offers span") == [reason]


def test_back_restores_the_table_and_the_basket(opened, html):
    tab = opened(html)
    tab.fill("#rules input", "juice")
    tab.click("#rules th:has-text('lift')")
    type_in(tab, "ham")
    before = cells(tab), texts(tab, ".offers li")
    tab.goto("about:blank")
    tab.go_back()
    tab.evaluate("ready")
    assert tab.input_value("#rules input") == "juice"
    assert (cells(tab), texts(tab, ".offers li")) == before


def test_focus_stays_in_the_box_and_a_finger_fits(opened, html):
    tab = opened(html, width=375)
    for item in ("ham", "rice", "juice", "item"):
        type_in(tab, item)
    sizes = "all => all.map((one) => Math.min(one.offsetWidth, one.offsetHeight))"
    assert min(tab.locator("button:visible, input:visible").evaluate_all(sizes)) >= 44
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375
    tab.click("#rules button:has-text('lift')", timeout=10_000)
    assert tab.get_attribute("#rules th:has-text('lift')", "aria-sort") == "descending"

    tab.get_by_label("Remove rice").focus()
    for focused in ("Remove juice", "Remove ham", "Type a product"):
        tab.keyboard.press("Enter")
        assert tab.evaluate("document.activeElement.getAttribute('aria-label')") == focused


def test_long_names_keep_what_tells_them_apart(opened):
    coffee = "Organic Colombian single origin coffee, medium roast, in a resealable bag of {} " + (
        "with whole beans from the high farms of the Huila region, packed by hand"
    )
    small, large = coffee.format("250g"), coffee.format("500g")
    tab = opened(bateia.rules([[small, "milk"], [large, "sugar"]] * 5, min_count=2))
    for place in (".family li", "#strongest b", "#rules td"):
        shown = " ".join(texts(tab, place))
        assert ("250g" in shown, "500g" in shown) == (True, True)


def test_no_customer_is_in_the_packed_columns(opened, examples):
    lines = pl.read_csv(examples / "orders.csv").head(1_500)
    lines = lines.with_columns(pl.format("secret{}", "customer_id").alias("customer_id"))
    page = page_of(bateia.rules(lines, min_count=5, customer="customer_id"))
    unpack = """async () => {
      const { listing, box, digits } = JSON.parse(document.querySelector("#data").text);
      return JSON.stringify([await unpacked(listing, digits), await unpacked(box.columns, digits)]);
    }"""
    columns = opened(page).evaluate(unpack)
    assert '"customers"' in columns
    assert "secret" not in page + columns


def test_search_and_sort_work_in_firefox(visit_in_firefox, rules, html):
    tab, table = visit_in_firefox(html), rules.table
    tab.evaluate("ready.then(() => null)")
    tab.click("#rules th:nth-child(6) button")
    assert tab.inner_text("#rules tbody td:nth-child(6)") == f"{table['lift'].max():.2f}"
    tab.fill("#rules input", "ACUCAR")
    sides = table.select(pl.concat_list("antecedent", "consequent")).to_series()
    count = sides.list.contains("Açúcar").sum()
    assert f"of {count} with exactly “Açúcar”" in tab.inner_text("#rules [role=status]")


def test_the_box_works_in_firefox(visit_in_firefox, recommender):
    tab = visit_in_firefox(recommender, width=375)
    tab.evaluate("ready.then(() => null)")
    for typed in ("ham", "acucar", "late"):
        type_in(tab, typed)
    assert tab.texts(".chips button") == ["ham", "Açúcar"]
    assert tab.texts(".offers li") == offered(recommender, ["ham", "Açúcar"])
    tab.click(".chips button")
    assert tab.texts(".offers li") == offered(recommender, ["Açúcar"])
