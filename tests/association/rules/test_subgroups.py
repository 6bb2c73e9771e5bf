"""The rules of a table: its words, its base rate, its columns, and distinct subgroups first."""

import json
import re

import numpy as np
import polars as pl
import pytest

import bateia
from bateia.association.rules.subgroups import shared_rows

COPIES = ["backup", "support", "films"]


@pytest.fixture(scope="module")
def table():
    draw = np.random.default_rng(0)
    offline, bound = draw.random((2, 900)) < [[0.3], [0.25]]
    left = draw.random(900) < np.where(offline, 0.02, np.where(bound, 0.2, 0.7))
    extras = {
        name: np.where(offline, "offline", draw.choice(["on", "off"], 900)) for name in COPIES
    }
    plan, state = np.where(bound, "yearly", "monthly"), np.where(left, "left", "stayed")
    return pl.DataFrame(extras | {"plan": plan, "state": state})


def rows_with(table, items):
    held = pl.all_horizontal(pl.col(name) == value for name, value in (i.split("=") for i in items))
    return set(table.select(held).to_series().arg_true())


def test_shared_rows_are_those_that_sets_give(table):
    found = bateia.rules(table, layout="table", min_count=150)
    rules = found._facts.model.found.rules
    subgroups = [rows_with(table, items) for items in found.table["antecedent"][:40]]
    shared = shared_rows(rules, rules.antecedents[:40], found._analysis.source)
    assert shared.tolist() == [[len(one & other) for other in subgroups] for one in subgroups]


def test_a_subgroup_is_told_once_before_any_is_told_again(table):
    found = bateia.rules(table, layout="table", consequent="state=stayed")
    sides = found.table["antecedent"].to_list()
    offline = [at for at, side in enumerate(sides) if side[0].endswith("=offline")]
    assert len(offline) == 3
    assert offline[0] == 0 < sides.index(["plan=yearly"]) < offline[1]
    untested = bateia.rules(table, layout="table", min_count=50, max_size=2).to_dict()
    counts = [(one["count"], one["confidence"]) for one in untested["summary"]["highlights"]]
    assert len(set(counts)) == len(counts) == 10


@pytest.mark.parametrize("lang", ["en", "pt"])
@pytest.mark.parametrize("flags", [[], ["--min-count", 50], ["--min-count", 899]])
def test_the_terminal_and_the_page_speak_of_rows(run, table, tmp_path, lang, flags):
    table.write_csv(path := tmp_path / "t.csv")
    page, asked = tmp_path / "t.html", ["--layout", "table", "--consequent", "state=left"]
    code, out, err = run("rules", path, *asked, *flags, "--lang", lang, "--report", page)
    shown = re.sub(r"(?s)<(script|style).*?</\1>", "", page.read_text("utf-8"))
    assert code == 0
    for text in (out + err, shown):
        assert not re.findall(r"(?i)basket|seller|bought|cesta|vendido|comprado", text)
    if 899 not in flags:
        base = rf"state=left [\w ]+ \d+%: {(table['state'] == 'left').sum()} (of|de) 900"
        assert all(re.search(base, " ".join(text.split())) for text in (out, shown))


def test_columns_can_be_chosen_or_left_out(run, table, tmp_path):
    table.write_csv(path := tmp_path / "t.csv")
    alone = bateia.rules(table.drop(COPIES), layout="table")
    assert bateia.rules(table, layout="table", columns="plan,state").table.equals(alone.table)
    flags = "--layout", "table", "--exclude", ",".join(COPIES), "--json"
    printed = json.loads(run("rules", path, *flags)[1])
    assert (printed["rules"], printed["recommender"]) == (alone.to_dict()["rules"], None)
    with pytest.raises(bateia.InputError, match="plan"):
        bateia.rules(table, layout="table", exclude="plam")


def test_the_base_rate_leaves_blanks_out():
    answers = {"plan": ["a", "a", "b", "b", "a"], "state": ["left", "left", "stayed", "left", None]}
    found = bateia.rules(pl.DataFrame(answers), layout="table", min_count=1)
    base = found.filter(consequent="state=left").to_dict()["base_rate"]
    assert base == {"consequent": ["state=left"], "count": 3, "rows": 4, "share": 0.75}
    assert "base_rate" not in found.to_dict()


@pytest.mark.parametrize(
    ("answers", "items"),
    [
        (["1 - Poor", "2", "3", "4", "5 - Great"], None),
        (["Disagree", "Neutral", "Agree", "Strongly agree"], None),
        ([*"1234" * 30, "5 or more"], None),
        ([*"01234567" * 30, "8 or more"], ["0..2", "3..4", "5..6", "7..8 or more"]),
    ],
)
def test_ordered_answers_keep_their_words(write, answers, items):
    path = write("q,side\n" + "".join(f"{one},{side}\n" for one in answers * 3 for side in "ab"))
    found = bateia.rules(path, layout="table", min_count=1, consequent="side=a")
    assert {side[0] for side in found.table["antecedent"]} == {
        f"q={one}" for one in items or answers
    }
