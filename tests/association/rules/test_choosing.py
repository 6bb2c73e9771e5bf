"""`filter`, `sort`, `head`, `write` and the printed form of rules."""

import json
import random

import polars as pl
import pytest

import bateia
from bateia.text import in_language

SIDES = ["antecedent", "consequent"]


@pytest.fixture(scope="module")
def lines():
    draw = random.Random(0)
    names = ["tea", "milk", "jam", "bread", "ham", "cheese", "rice", "beans"]
    rows = []
    for order in range(400):
        pair = 2 * draw.randrange(4)
        codes = {pair, pair + (draw.random() < 0.5 + pair / 20), *draw.sample(range(8), 1)}
        rows += [(order, f"0{code}", names[code]) for code in codes]
    return pl.DataFrame(rows, ["order", "sku", "name"], orient="row")


@pytest.fixture(scope="module", params=["tested", "untested", "loaded tested", "loaded untested"])
def found(request, lines, tmp_path_factory):
    count = 3 if "untested" in request.param else None
    rules = bateia.rules(lines, basket="order", item="sku", label="name", min_count=count)
    if "loaded" not in request.param:
        return rules
    rules.save(path := tmp_path_factory.mktemp("rules") / "rules.bateia")
    return bateia.load(path)


def holds(side, item):
    return pl.col(side).list.contains(item)


def test_a_filter_keeps_the_rows_that_polars_would(found):
    every = found.measures("jaccard", "p_value")
    middle = every["jaccard"].median()
    for asked, wanted in [
        ({"item": "tea"}, holds("antecedent", "tea") | holds("consequent", "tea")),
        ({"item": "00"}, holds("antecedent", "tea") | holds("consequent", "tea")),
        ({"item": "te*"}, holds("antecedent", "tea") | holds("consequent", "tea")),
        ({"antecedent": "milk"}, holds("antecedent", "milk")),
        ({"consequent": ["00"], "min_lift": 1}, holds("consequent", "tea") & (pl.col("lift") >= 1)),
        ({"min_confidence": "60%", "max_count": None}, pl.col("confidence") >= 0.6),
        ({"max_jaccard": middle}, pl.col("jaccard") <= middle),
        ({"max_p_value": 0.01, "min_leverage": -1}, pl.col("p_value") <= 0.01),
    ]:
        kept = found.filter(**asked).table
        assert len(kept), asked
        assert kept.equals(every.filter(wanted).select(kept.columns)), asked


@pytest.mark.parametrize("by", ["lift", "count", "zhang", "p_value"])
def test_sorting_is_stable_and_leads_the_first_screen(found, by):
    wanted = found.measures(by).sort(by, descending=by != "p_value", maintain_order=True)
    ordered = found.sort(by)
    assert ordered.measures(by).equals(wanted)
    assert repr(ordered) == repr(found)
    first = ordered.to_dict()["summary"]["highlights"]
    assert [rule["count"] for rule in first] == wanted["count"][:10].to_list()


def test_a_selection_is_whole(found, tmp_path):
    before = found.to_dict()
    few = found.filter(min_lift=1).sort("lift").head(2)
    assert repr(few).startswith(f"2 rules are selected, of {len(found)} ")
    halves = found.filter(min_count=30), found.filter(max_count=29)
    passing = [half.to_dict()["summary"]["passing"] for half in halves]
    assert sum(passing) == before["summary"]["passing"]
    assert few.notes[-1].startswith("head(2) kept 2 of")
    items = {item for row in few.table.select(SIDES).rows() for side in row for item in side}
    offered = {offer.item for name in [*items, "tea", "jam"] for offer in few.recommend([name])}
    assert offered <= items
    few.save(tmp_path / "few.bateia")
    loaded = bateia.load(tmp_path / "few.bateia")
    assert (loaded.to_dict(), str(loaded)) == (few.to_dict(), str(few))
    assert found.to_dict() == before


def test_an_empty_selection_is_whole_too(found, tmp_path):
    none = found.filter(min_lift=99).sort("lift").head(3)
    assert (len(none), none.recommend(["tea"]), none.to_dict()["rules"]) == (0, [], [])
    none.report(tmp_path / "none.html")
    assert str(none) in (tmp_path / "none.html").read_text("utf-8")


def test_offers_meet_the_filter_and_a_note_tells_of_other_directions(lines):
    found = bateia.rules(lines, basket="order", item="name")
    [first], [then] = found.table.select(SIDES).row(0)
    assert [offer.item for offer in found.head(1).recommend([then])] == [first]
    assert found.filter(consequent=then).recommend([then]) == []
    assert "listed in another direction" in found.filter(consequent=first).notes[-1]


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda rules: rules.filter(min_lfit=2), "no argument min_lfit"),
        (lambda rules: rules.filter(lift=2), "no argument lift"),
        (lambda rules: rules.filter(item="caviar"), "'caviar', which is not an item"),
        (lambda rules: rules.filter(min_confidence=60), "min_confidence"),
        (lambda rules: rules.filter(min_lift=float("nan")), "must be a number"),
        (lambda rules: rules.filter(min_value=1), "--price"),
        (lambda rules: rules.sort("customers"), "--customer"),
        (lambda rules: rules.sort("best"), "confidence"),
        (lambda rules: rules.head(-1), "whole number"),
        (lambda rules: rules.write("rules.pdf"), "rules.pdf"),
    ],
)
def test_bad_arguments_are_named(found, call, said):
    with pytest.raises(bateia.InputError, match=said):
        call(found)


def test_value_and_customers_are_measures_too(examples):
    found = bateia.rules(examples / "orders.csv", max_size=2)
    middle = found.table["value"].median()
    wanted = found.table.filter(pl.col("value") >= middle)
    kept = found.filter(min_value=middle).sort("customers")
    assert kept.table.equals(wanted.sort("customers", descending=True, maintain_order=True))
    assert str(kept).splitlines()[1].endswith("value")


def test_exports_keep_codes_beside_labels(run, lines, tmp_path):
    lines.write_parquet(source := tmp_path / "lines.parquet")
    flags = ["--basket", "order", "--item", "sku", "--label", "name", "--min-count", 3]
    out = tmp_path / "out.parquet"
    printed = run("rules", source, *flags, "--sort", "lift", "--top", 3, "--json", "--out", out)[1]
    found = bateia.rules(source, basket="order", item="sku", label="name", min_count=3)
    found.sort("lift").head(3).write(tmp_path / "own.parquet")
    written, code_of = pl.read_parquet(out), dict(lines.select("name", "sku").rows())
    assert written.equals(pl.read_parquet(tmp_path / "own.parquet"))
    assert written["lift"].to_list() == sorted(found.table["lift"], reverse=True)[:3]
    for rule in json.loads(printed)["rules"] + written.to_dicts():
        for side in SIDES:
            assert rule[f"{side}_codes"] == [code_of[name] for name in rule[side]]


def test_the_printed_form_shows_measures_and_fits_a_screen():
    found = bateia.rules([["tea", "milk"], ["tea", "milk"], ["tea"], ["jam"]], min_count=2)
    assert str(found).splitlines() == [
        repr(found),
        "if    then  baskets  confidence  lift",
        "milk  tea         2        100%  1.33",
        "tea   milk        2         67%  1.33",
    ]
    with in_language("pt"):
        assert str(found).endswith("1,33")
    long = [f"\x1b[2Ja very long name for the product {n}" for n in range(5)]
    lines = str(bateia.rules([long], min_count=1)).splitlines()
    assert len(lines) <= 24
    assert all(len(line) <= 80 and line.isprintable() for line in lines)
    assert lines[-1].endswith("more in table.")
