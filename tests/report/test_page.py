"""What the page holds, and the geometry behind its charts."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from sklearn.decomposition import PCA

import bateia
from bateia.analysis.maps import renumbered_like
from bateia.drawing.chart import Axis
from bateia.drawing.dendrogram import draw
from bateia.results.base import page_of

MEGABYTE = 1_000_000


@pytest.mark.slow
def test_a_large_table_is_sampled_and_says_so():
    rows = np.random.default_rng(0).normal(size=(30_000, 2))
    html = page_of(bateia.cluster(rows, k=3, method="bisecting", restarts=1))
    assert len(html.encode()) < MEGABYTE / 5
    assert "of the 30,000 rows" in html
    assert "by the bisecting method on 2,000 rows" in html


def test_many_rules_with_long_names_all_fit_in_a_megabyte():
    random = np.random.default_rng(0)
    items = [f"{'<&>' * 100} {number}" for number in range(150)]
    baskets = [[items[at] for at in random.choice(150, 12, replace=False)] for _ in range(500)]
    rules = bateia.rules(baskets, min_count=3, max_size=3)
    html = page_of(rules)
    assert len(html.encode()) < MEGABYTE
    assert len(rules) > 10_000
    assert "fit in this page" not in html


@pytest.mark.slow
@pytest.mark.parametrize("exclude", [None, ["customer_id"]])
def test_no_id_reaches_the_page(examples, exclude):
    table = pl.read_csv(examples / "customers.csv")
    table = table.with_columns(customer_id=pl.format("secret{}", pl.row_index()))
    assert "secret" not in page_of(bateia.cluster(table, k=3, method="kmedoids", exclude=exclude))


def test_the_same_result_gives_the_same_page(examples):
    first, second = (page_of(bateia.cluster(examples / "customers.csv", k=3)) for _ in range(2))
    assert first == second


def test_the_map_states_the_variance_that_it_shows():
    rows = np.random.default_rng(0).normal(size=(200, 5)) * [5, 4, 3, 2, 1]
    shown = PCA(2).fit(rows).explained_variance_ratio_.sum()
    assert f"show {shown:.0%} of the variance" in page_of(bateia.cluster(rows, k=2, scale="none"))


def test_two_columns_are_mapped_in_their_own_units():
    rows = np.random.default_rng(0).uniform([100, 0], [200, 1], size=(100, 2))
    found = bateia.cluster(rows, k=2)
    plot = found._page().map
    places, texts = zip(*plot.x.labels(), strict=True)
    read_off = np.interp([pin.left for pin in plot.pins], places, [float(text) for text in texts])
    assert read_off == pytest.approx(found.centers["x0"].to_numpy(), abs=0.3)


def test_a_refitted_group_keeps_the_colour_of_its_likeness():
    known = np.array([0, 0, 0, 1, 1, 1, -1])
    assert renumbered_like(np.array([2, 2, 0, 1, 1, -1, 1]), known).tolist() == [
        0,
        0,
        2,
        1,
        1,
        -1,
        1,
    ]


@pytest.mark.parametrize("method", ["ward", "single", "average"])
def test_the_dendrogram_has_scipys_branches(method):
    merges = hierarchy.linkage(np.random.default_rng(0).normal(size=(80, 2)), method)
    plot = draw(merges, np.arange(79)[-11:], np.zeros(80, np.int32))
    theirs = hierarchy.dendrogram(merges, 12, "lastp", no_plot=True)["ivl"]
    sizes = [text.strip("()") if text.startswith("(") else "1" for text in theirs]
    assert [text for _, text in plot.y.ticks] == sizes


def test_a_tree_that_is_one_long_chain_is_drawn():
    merges = hierarchy.linkage(np.arange(3_000)[:, None] ** 2, "single")
    plot = draw(merges, np.arange(2_999)[-3:], np.zeros(3_000, np.int32))
    assert [text for _, text in plot.y.ticks] == ["1", "1", "1", "2,997"]


@pytest.mark.parametrize("method", ["ward", "diana", "bisecting"])
def test_the_cut_crosses_one_branch_for_each_group(examples, method):
    found = bateia.cluster(examples / "customers.csv", k=4, method=method)
    *branches, cut = found._page().dendrogram.plot.marks
    crossed = [one.style for one in branches if one.xs[0] < cut.xs[0] <= one.xs[1]]
    assert sorted(crossed) == [f"g{group}" for group in range(4)]


def test_a_cut_through_tied_heights_says_so():
    rows = np.array([[0.0], [1], [10], [11]])
    for k, is_tied in ((2, False), (3, True)):
        html = page_of(bateia.cluster(rows, k=k, method="single", scale="none"))
        assert ("right on the line" in html) == is_tied


@pytest.mark.parametrize("explained", [False, True])
def test_a_saved_model_shows_what_it_kept(examples, tmp_path, explained):
    found = bateia.cluster(examples / "customers.csv", k=4)
    if explained:
        found.to_dict()
    found.save(tmp_path / "groups.bateia")
    html = page_of(bateia.load(tmp_path / "groups.bateia"))
    assert html.count('class="card ') == 4
    assert html.count("This chart needs the rows") == 3
    assert ("not computed before" in html) != explained
    assert ('id="importance"' in html) == explained


@given(st.floats(-1e9, 1e9), st.just(0) | st.floats(1e-2, 1e9))
def test_an_axis_holds_its_values_and_a_few_different_ticks(low, span):
    low = round(low, 3)
    axis = Axis.over("", [low, low + span])
    assert axis.start < low <= low + span < axis.end
    assert 2 <= len({text for _, text in axis.ticks}) == len(axis.ticks) <= 7
