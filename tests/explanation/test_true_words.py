"""The figures shown tell the groups apart, and the sentences beside them are true."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import bateia
from bateia.explanation.profiles import lone_driver
from bateia.report.groups import GroupsView
from bateia.results.segmentation import facts_of, headline_of
from bateia.text import in_language


def kmeans(table, k, **options):
    return bateia.cluster(table, k=k, method="kmeans", **options)


def view_of(found):
    return GroupsView("", [], *facts_of(found, in_full=False), None)


def blobs_at(*centres, rows=150):
    random = np.random.default_rng(0)
    return np.concatenate([random.normal((centre, 0), 1, (rows, 2)) for centre in centres])


@pytest.fixture(scope="module")
def people():
    random, first = np.random.default_rng(0), np.arange(2000) < 1000
    place = np.arange(2000) % 1000
    return pl.DataFrame(
        {
            "latitude": np.where(first, -23.51, -23.54) + random.normal(0, 0.001, 2000),
            "born": np.where(first, 1960, 1990) + np.arange(2000) % 5 - 2,
            "senior": (place < np.where(first, 190, 400)).astype(int),
            "fraud": (place < np.where(first, 1, 4)).astype(int),
            "children": np.where(place < np.where(first, 100, 300), 1 + place % 2, 0),
        }
    )


def test_profiles_have_means_beside_the_medians(people):
    profiles = kmeans(people, 2, columns="latitude,born").profiles().filter(feature="senior")
    assert sorted(profiles["mean"]) == pytest.approx([0.19, 0.4])
    assert profiles["overall_mean"][0] == pytest.approx(0.295)
    assert (profiles["value"].to_list(), profiles["summary"][0]) == ([0, 0], "share")


def test_means_follow_the_row_weights():
    table = {"x": [1, 2, 3, 21, 22, 23], "flag": [1, 0, 0, 1, 1, 0], "w": [8, 1, 1, 1, 1, 2]}
    profiles = kmeans(table, 2, columns="x", row_weights="w").profiles()
    assert sorted(profiles.filter(feature="flag")["mean"]) == pytest.approx([0.5, 0.8])


@pytest.mark.parametrize(("lang", "mark", "mean"), [("en", ".", "mean"), ("pt", ",", "média")])
def test_the_terminal_and_the_page_tell_the_groups_apart(people, run, tmp_path, lang, mark, mean):
    people.write_csv(path := tmp_path / "people.csv")
    flags = "--columns", "latitude,born", "--method", "kmeans", "--k", 2, "--lang", lang
    _, out, _ = run("cluster", path, *flags, "--report", page := tmp_path / "page.html")
    text = re.sub(r"<[^>]+>", " ", page.read_text(encoding="utf-8"))
    lines = {
        "senior = 1": ["19%", "40%"],
        "fraud = 1": ["0.1%", "0.4%"],
        f"children ({mean})": ["0.15", "0.45"],
        "latitude": ["-23.51", "-23.54"],
        "born": ["1960", "1990"],
    }
    for shown in (out, text):
        for name, expected in lines.items():
            wanted = {figure.replace(".", mark) for figure in expected}
            assert any(name in line and wanted <= set(line.split()) for line in shown.splitlines())
        assert not re.search(r"\b1[.,]9[6-9]\d\b", shown)


def test_years_in_rules_and_changes_have_no_thousands_mark(people, run, tmp_path):
    people.write_csv(path := tmp_path / "people.csv")
    flags = "--columns", "born", "--method", "kmeans", "--k", 2, "--why", 0
    out = run("cluster", path, *flags)[1]
    assert re.search(r"born > 19\d\d", out)
    assert re.search(r"with: born = 19\d\d", out)


def test_a_model_without_means_shows_medians():
    old = bateia.load(Path(__file__).parents[1] / "store/saved/version-1/kmeans.bateia")
    view = view_of(old)
    assert "mean" not in old.profiles().columns
    for group, name in enumerate(old.names):
        card = view.card(group)
        assert all(line.cell.shown == line.cell.value for line in card)
        assert card[0].cell.feature in name


@pytest.mark.parametrize(("seed", "k"), [(0, 5), (1, 5), (2, 8)])
def test_names_agree_with_their_cards_and_tell_the_groups_apart(seed, k):
    random = np.random.default_rng(seed)
    keen = random.normal(size=1000)
    found = kmeans(
        {
            "recency": np.minimum(np.exp(random.normal(4 - 0.7 * keen)), 370).round(),
            "frequency": np.ceil(np.exp(random.normal(1 + keen, 0.4))),
            "revenue": np.exp(random.normal(6 + keen, 0.6)),
        },
        k,
    )
    view, names = view_of(found), [set(name.split(", ")) for name in found.names]
    for group, phrases in enumerate(names):
        card = {line.cell.feature: line.cell for line in view.card(group)}
        for phrase in phrases:
            *_, word, column = phrase.split()
            gap = card[column].shown - card[column].shown_overall
            assert {"high": gap > 0, "low": gap < 0, "medium": True}[word]
        assert sum(phrases <= other for other in names) == 1
    assert max(Counter(phrase for name in names for phrase in name).values()) <= max(2, k / 2)


def test_cards_say_what_a_group_is_and_the_heat_map_holds_what_differs_most():
    random, kind = np.random.default_rng(0), np.arange(600) % 3
    extras = {
        f"extra {letter}": np.where(kind == 0, "no internet", random.choice(["yes", "no"], 600))
        for letter in "abcd"
    }
    found = kmeans(
        {
            "internet": np.array(["none", "fibre", "cable"])[kind],
            "bill": random.normal(20 + 40 * kind, 3),
            "gender": random.choice(["f", "m"], 600),
            **extras,
        },
        3,
    )
    view = view_of(found)
    shares = [line.cell for group in range(3) for line in view.card(group) if line.cell.category]
    assert all(cell.value >= cell.overall for cell in shares)
    lines = [trait.first.line for trait in view.heat(7)]
    assert {("internet", "fibre"), ("internet", "cable")} <= set(lines)
    assert "gender" not in dict(lines)
    assert sum(category == "no internet" for _, category in lines) <= 1


def test_only_groups_that_are_all_apart_are_called_distinct():
    apart, cut = (kmeans(blobs_at(0, 12, 24), k, scale="none") for k in (3, 4))
    assert (apart.verdict, cut.verdict) == ("clear", "clear")
    assert repr(apart) == "3 distinct groups in 450 rows."
    assert "not all of these are well defined" in repr(cut)
    assert cut.to_dict()["evidence"].endswith("but not between groups 2 and 3.")
    with in_language("pt"):
        assert cut.to_dict()["evidence"].endswith("mas não há lacuna entre os grupos 2 e 3.")


def test_groups_that_do_not_come_back_are_not_called_distinct():
    corners = np.repeat([[0, 0], [0, 20], [20, 0], [20, 20]], 100, axis=0)
    found = kmeans(np.random.default_rng(0).normal(corners), 2)  # two cuts are equally good
    facts = facts_of(found, in_full=True)[0]
    assert (found.verdict, facts.shaky) == ("clear", [0, 1])
    assert "distinct" not in headline_of(found, facts)
    assert "resampled" in facts.resampling


def test_gaps_are_said_to_be_sought_in_the_numbers_alone():
    x, y = blobs_at(0, 12, 24).T
    found = kmeans({"x": x, "y": y, "shop": ["a", "b", "b"] * 150}, 4, scale="none")
    assert found.to_dict()["evidence"].endswith("categories may still part the groups.")


def test_three_rows_have_no_outliers_and_no_best_k():
    found = kmeans({"x": [1.5, 2.5, 9.5], "y": [1.5, 9.5, 7.5]}, "auto")
    assert not any("outliers" in note for note in found.notes)
    assert found.to_dict()["reason"] == "Chose k = 2, the only value that could be tried."


def test_one_group_has_no_boundaries_to_speak_of():
    said = kmeans(blobs_at(0, 12), 1).to_dict()["evidence"]
    assert said.startswith("The table does show signs of natural groups")


def test_a_split_is_not_just_one_column_if_a_small_group_stands_out_in_another():
    random, group = np.random.default_rng(0), np.repeat([0, 1, 2], [600, 390, 10])
    table = {"price": random.normal(50 + 30 * group), "quantity": random.normal(9, 1, 1000)}

    def warns(lift):
        changed = table | {"quantity": table["quantity"] + lift * (group == 2)}
        facts = facts_of(kmeans(changed, 3, scale="none"), in_full=False)[0]
        assert facts.explained["quantity"] < 0.1
        return bool(lone_driver(facts.profiles, facts.explained))

    assert (warns(0), warns(2.5)) == (True, False)


def test_importance_is_not_said_to_end_at_1(write, run):
    path = write("x,y\n1.5,1.5\n2.5,9.5\n9.5,7.5\n")
    out = run("cluster", path, "--k", 2, "--method", "kmeans")[1]
    assert "about 1 or more" in " ".join(out.split())
    assert "from 0 to 1" not in " ".join(out.split())


def test_candidates_are_said_to_be_sampled_only_if_there_are_any():
    rows = blobs_at(0, 12, rows=2600)
    settled = kmeans(rows, 2)
    assert not any("candidates" in note for note in settled.notes)
    assert settled.candidates["silhouette"].to_list() == [settled.silhouette]
    assert any("candidates" in note for note in kmeans(rows, range(2, 4)).notes)
