"""The pages as a reader meets them."""

import numpy as np
import polars as pl
import pytest
from sklearn.cluster import DBSCAN

import bateia
from bateia.text import in_language

HOSTILE = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(2)>',
    "</script><!--{item}{0}$&",
]


def blobs(rows=150, columns=3):
    random = np.random.default_rng(0)
    centres = 8 * random.normal(size=(3, columns))
    return centres[np.arange(rows) % 3] + random.normal(size=(rows, columns))


def shopping(items, baskets=600):
    """Each even item tends to come with the next."""
    random = np.random.default_rng(0)
    held = random.random((baskets, len(items))) < np.linspace(0.25, 0.05, len(items))
    held[:, 1::2] |= held[:, ::2] & (random.random((baskets, len(items) // 2)) < 0.7)
    return [[items[at] for at in np.flatnonzero(row)] for row in held if row.any()]


@pytest.fixture(scope="module")
def baskets():
    return shopping(["Açúcar", "café", *(f"item {number}" for number in range(18))])


@pytest.fixture(scope="module")
def rules(baskets):
    return bateia.rules(baskets, min_count=15, max_size=2)


def column(tab, number):
    tab.evaluate("ready")
    return tab.locator(f"#rules td:nth-child({number})").all_inner_texts()


def put_in_basket(tab, *items):
    for item in items:
        tab.fill("#basket input", item)
        tab.press("#basket input", "Enter")
    return tab.locator(".offers b").all_text_contents()


def overflows(tab):
    return tab.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_the_page_on_groups_has_every_part(visit, examples):
    found = bateia.cluster(examples / "customers.csv")
    tab = visit(found, "bateia cluster customers.csv")
    assert tab.inner_text("h1") == repr(found)
    assert tab.locator(".card h3 span:last-child").all_text_contents() == found.names
    assert tab.locator("#map .pin").count() == found.k
    assert tab.locator("#other-maps .plot").count() == 4
    for part in ("profiles", "importance", "tree", "silhouettes", "stability", "scores"):
        assert tab.locator(f"#{part} .how").first.is_visible()
    assert tab.locator("#dendrogram .guide").count() == 1
    assert tab.inner_text("body").rstrip().endswith("bateia cluster customers.csv")

    def colours(selector, paint):
        script = f"all => all.map(one => getComputedStyle(one).{paint})"
        return tab.locator(selector).evaluate_all(script)

    of_cards = colours(".card .badge", "backgroundColor")
    assert len(set(of_cards)) == found.k
    assert colours("#map .dots", "stroke") == colours("#silhouettes .area", "fill") == of_cards


SHAPES = {
    "one group": lambda: bateia.cluster(blobs(), k=1),
    "two rows": lambda: bateia.cluster(blobs(2), k=2),
    "many groups": lambda: bateia.cluster(blobs(300), k=75, method="ward"),
    "one feature": lambda: bateia.cluster(np.exp(blobs(columns=1) / 2), k=3, method="bisecting"),
    "a straight line": lambda: bateia.cluster(np.outer(np.arange(40) ** 1.5, [1, 2, 3]), k=2),
    "dates": lambda: bateia.cluster(
        pl.DataFrame({"day": pl.Series(np.arange(60) ** 2).cast(pl.Date)}), k=2, columns=["day"]
    ),
    "long names": lambda: bateia.cluster(
        pl.DataFrame(blobs(60, 40), [f"{'question' * 30}{number}" for number in range(40)]),
        k=3,
        method="ward",
    ),
    "categories": lambda: bateia.cluster(
        pl.DataFrame({"a": list("xyz") * 20, "b": list("pq") * 30}), k=2, metric="gower"
    ),
    "noise": lambda: bateia.explain(blobs(), DBSCAN(1.0)),
    "no rules": lambda: bateia.rules([["a"], ["b"]]),
    "leads only": lambda: bateia.rules(shopping(list(range(12)), 60)),
    "best sellers": lambda: bateia.recommender([["a"], ["b"]]),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_odd_results_fit_a_phone(visit, shape):
    found = SHAPES[shape]()
    tab = visit(found, width=360)
    assert not overflows(tab)
    assert not {"nan", "None", "inf"} & set(tab.inner_text("body").split())
    assert repr(found) in found._repr_html_()


def test_search_ignores_case_and_accents(visit, rules):
    tab = visit(rules)
    tab.fill("#rules input", "ACUCAR caf")
    assert sorted(zip(column(tab, 1), column(tab, 2), strict=True)) == [
        ("Açúcar", "café"),
        ("café", "Açúcar"),
    ]
    tab.fill("#rules input", "no such thing")
    assert column(tab, 1) == []
    assert tab.inner_text("#rules [role=status]") == "No match for “no such thing”."


def test_sorting_reaches_the_rules_that_are_not_yet_shown(visit, rules):
    tab, lifts = (
        visit(rules),
        [f"{'! ' * (lift < 1)}{lift:.2f}" for lift in sorted(rules.table["lift"])],
    )
    assert len(lifts) > 100
    tab.click("#rules th:has-text('lift')")
    assert column(tab, 6) == lifts[::-1][:20]
    tab.click("#rules th:has-text('lift')")
    tab.click("#rules .more")
    assert column(tab, 6) == lifts[:100]
    tab.click("#rules th:has-text('then')")
    assert column(tab, 2)[0] == "Açúcar"


def test_the_trace_is_there_when_asked_for(visit, examples):
    rules = bateia.rules(examples / "store.csv", min_count=2)
    assert visit(rules).locator("#trace").count() == 0
    steps = rules.trace().table
    assert visit(rules).locator("#trace tr").count() == len(steps)


def test_markup_in_columns_and_categories_stays_text(visit):
    first, second, third = HOSTILE
    rows = blobs()
    table = pl.DataFrame({first: rows[:, 0], second: rows[:, 1], third: HOSTILE * 50})
    found = bateia.cluster(table, k=3)
    tab = visit(found, command=first)
    assert (tab.locator("script").count(), tab.locator("img").count()) == (1, 0)
    names = set(tab.locator(".heat tbody th").all_text_contents())
    assert {first, second, f"{third} = {first}"} <= {name.strip() for name in names}
    assert tab.inner_text("footer code") == first
    assert visit(found._repr_html_()).locator("script, img, style").count() == 0


def test_markup_in_items_stays_text(visit):
    rules = bateia.rules(shopping([*HOSTILE, "tea"]), min_count=5)
    rules.trace()
    tab = visit(rules)
    assert (tab.locator("script").count(), tab.locator("img").count()) == (2, 0)
    assert set(HOSTILE) <= set(tab.locator(".family li").all_text_contents())
    assert HOSTILE[1] in put_in_basket(tab, HOSTILE[0], HOSTILE[2])
    assert tab.locator(".chips button").all_text_contents() == HOSTILE[::2]
    assert tab.locator("img").count() == 0
    assert visit(rules._repr_html_()).locator("script, img, style").count() == 0


def test_printing_unfolds_the_detail(visit):
    tab = visit(bateia.cluster(blobs(), k=14, method="ward"))
    assert not tab.locator(".card").last.is_visible()
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert tab.locator(".card").last.is_visible()


def test_portuguese_reaches_the_scripts_and_the_numbers(visit, baskets):
    with in_language("pt"):
        tab = visit(bateia.rules(baskets * 10, min_count=150, max_size=2))
    assert tab.get_attribute("html", "lang") == "pt-BR"
    assert all("," in lift for lift in column(tab, 6))
    assert tab.inner_text("#rules [role=status]").startswith("Mostrando 20 de")
    put_in_basket(tab, "acucar")
    assert " de 1." in tab.locator(".offers span").first.inner_text()
