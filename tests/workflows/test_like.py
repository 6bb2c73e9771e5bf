"""Names that last: `rename`, and refits with `like=`."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import bateia
from bateia.clustering.methods import METHODS

PLACES = {"lapsed": (300, 20), "loyal": (20, 200), "new": (20, 20), "big": (300, 200)}
NAMES = ["lapsed", "loyal", "new"]


def customers(seed, places=PLACES, **sizes):
    random = np.random.default_rng(seed)
    rows = [random.normal(places[kind], 5, (size, 2)) for kind, size in sizes.items()]
    table = pl.DataFrame(np.vstack(rows), schema=["recency", "spend"])
    return table.with_columns(kind=pl.Series(np.repeat(list(sizes), list(sizes.values()))))


def fitted(method="kmeans", **options):
    table = customers(0, lapsed=90, loyal=60, new=30)
    k = {"k": 3} if METHODS[method].takes_k else {}
    found = bateia.cluster(table, exclude="kind", method=method, **k, **options)
    return found.rename(dict(enumerate(NAMES)))


@pytest.fixture(scope="module")
def earlier():
    return fitted()


def names_of_rows(found):
    return [found.names[group] for group in found.labels]


def changes(found):
    return [tuple(one.values()) for one in found.to_dict()["like"]["changes"]]


def test_rename_gives_a_copy_and_reaches_the_model_and_the_page(earlier, tmp_path):
    renamed = earlier.rename({1: "<b>Campeões</b>"})
    renamed.save(tmp_path / "m.bateia")
    loaded = bateia.load(tmp_path / "m.bateia")
    loaded.rename({2: "Fresh"}).report(tmp_path / "p.html")
    page = (tmp_path / "p.html").read_text(encoding="utf-8")
    assert earlier.names == NAMES
    assert loaded.names == loaded.to_dict()["names"] == ["lapsed", "<b>Campeões</b>", "new"]
    assert "&lt;b&gt;Campeões" in page
    assert "Fresh" in page


@pytest.mark.parametrize(
    ("names", "problem"),
    [
        ({3: "x"}, "no group 3"),
        ({-1: "x"}, "no group -1"),
        ({0: " "}, "must be text"),
        ({0: 7}, "must be text"),
        ({0: "new"}, "both be called"),
        (["a", "b", "c"], "number with its name"),
    ],
)
def test_bad_names_are_refused(earlier, names, problem):
    with pytest.raises(bateia.InputError, match=problem):
        earlier.rename(names)


@pytest.mark.parametrize("method", METHODS)
def test_groups_keep_their_names_and_numbers_when_their_sizes_swap(method):
    later = customers(1, lapsed=30, loyal=60, new=90)
    found = bateia.cluster(later, like=fitted(method))
    assert (found.method, found.names) == (method, NAMES)
    assert found.sizes == [30, 60, 90]
    assert names_of_rows(found) == later["kind"].to_list()
    assert found.predict(later).tolist() == found.labels.tolist()


def test_blank_rows_do_not_sort_the_groups_again(earlier):
    later = customers(1, lapsed=30, loyal=60, new=90)
    found = bateia.cluster(pl.concat([later, later.clear(1)]), like=earlier)
    assert names_of_rows(found)[:-1] == later["kind"].to_list()


def test_a_new_group_is_told_and_takes_the_free_number(earlier):
    found = bateia.cluster(customers(1, big=99, lapsed=30, loyal=60, new=50), like=earlier, k=4)
    assert (found.names[:3], found.sizes) == (NAMES, [30, 60, 50, 99])
    assert changes(found) == [("new", [], [3])]
    assert "Group 3 is new: it matches no earlier group." in found.notes


def test_k_is_chosen_again_where_auto_is_asked_for(earlier):
    later = customers(1, big=50, lapsed=30, loyal=60, new=50)
    assert bateia.cluster(later, like=earlier, k="auto").k == 4


def test_a_group_that_is_gone_leaves_no_gap_in_the_numbers(earlier):
    found = bateia.cluster(customers(1, loyal=60, new=90), like=earlier, k=2)
    assert found.names == ["new", "loyal"]
    assert changes(found) == [("gone", [0], [])]
    assert any('2 "new" is now group 0' in note for note in found.notes)


def test_splits_and_merges_are_told_and_saved(earlier, tmp_path):
    later = customers(1, lapsed=200, loyal=20, new=20)
    split = bateia.cluster(later, like=earlier, k=4)
    merged = bateia.cluster(customers(1, lapsed=90, loyal=60, new=30), like=earlier, k=2)
    merged.save(tmp_path / "m.bateia")
    assert changes(split) == [("split", [0], [0, 3])]
    assert changes(bateia.load(tmp_path / "m.bateia")) == [("merge", [1, 2], [1])]


def test_columns_that_moved_as_a_whole_are_matched_by_position(earlier):
    later = customers(1, lapsed=50, loyal=70, new=60)
    later = later.with_columns(pl.col("recency") + 90, pl.col("spend") / 100)
    found = bateia.cluster(later, like=earlier)
    assert names_of_rows(found) == later["kind"].to_list()
    assert any("moved as a whole" in note for note in found.notes)


def test_a_table_with_no_gaps_is_cut_where_it_was():
    first, second = (np.random.default_rng(seed).normal(size=(1500, 2)) for seed in (0, 1))
    earlier = bateia.cluster(first, k=4, method="kmeans")
    found = bateia.cluster(second, like=earlier)
    assert (found.labels == earlier.predict(second)).mean() > 0.75


@pytest.mark.parametrize("scale", ["auto", "standard", "minmax", "robust", "none"])
def test_columns_are_treated_as_they_were(scale):
    table = customers(0, lapsed=40, loyal=30, new=20).with_columns(
        zone=pl.int_range(90) % 3 + 10,
        size=pl.Series(["P", "M", "G"] * 30),
        day=pl.date(2024, 1, 1) + pl.duration(days=pl.int_range(90)),
    )
    earlier = bateia.cluster(
        table,
        k=3,
        method="kmedoids",
        metric="manhattan",
        scale=scale,
        columns="recency,spend,zone,size,day",
        categories="zone",
        ordered={"size": ["P", "M", "G"]},
        weights={"spend": 2},
    )
    found = bateia.cluster(table, like=earlier)
    assert found.preparation.equals(earlier.preparation)
    assert (found.labels == earlier.labels).all()
    assert found.to_dict()["like"]["unmoved"] == 1


def test_an_outcome_may_be_a_new_column_or_one_that_was_fitted(earlier):
    later = customers(1, lapsed=30, loyal=60, new=90).with_columns(left=pl.col("kind") == "lapsed")
    assert bateia.cluster(later, like=earlier, outcome="left").outcomes()["value"][0] == 1
    assert bateia.cluster(later, like=earlier, outcome="spend").centers.columns[-1] == "recency"


def test_a_model_of_the_first_format_can_be_refitted(examples):
    path = Path(__file__).parents[1] / "store/saved/version-1/kmeans.bateia"
    earlier = bateia.load(path)
    assert bateia.cluster(examples / "customers.csv", like=path).names == earlier.names


def test_other_tables_and_other_models_are_refused(earlier):
    other = {"age": [1, 2, 3, 9], "visits": [4, 1, 7, 7]}
    with pytest.raises(bateia.InputError, match="recency"):
        bateia.cluster(other, like=earlier)
    with pytest.raises(bateia.InputError, match="none of the earlier model's columns"):
        bateia.cluster(other, like=earlier, columns="age,visits")
    with pytest.raises(bateia.InputError, match="takes a Segmentation"):
        bateia.cluster(other, like=bateia.rules([["a", "b"]] * 3))


def test_the_command_names_groups_and_refits(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers(0, lapsed=90, loyal=60, new=30).drop("kind").write_csv("may.csv")
    customers(1, lapsed=30, loyal=60, new=90).write_csv("june.csv")
    names = [word for at, name in enumerate(NAMES) for word in ("--name", f"{at}={name}")]
    run("cluster", "may.csv", "--k", "3", "--method", "ward", *names, "--save", "m.bateia")
    code, output, _ = run("cluster", "june.csv", "--like", "m.bateia", "--json", "--out", "o.csv")
    found = json.loads(output)
    assert (code, found["method"], found["names"], found["sizes"]) == (
        0,
        "ward",
        NAMES,
        [30, 60, 90],
    )
    run("predict", "m.bateia", "june.csv", "--out", "p.csv")
    for written in map(pl.read_csv, ("o.csv", "p.csv")):
        assert written["name"].to_list() == written["kind"].to_list()
