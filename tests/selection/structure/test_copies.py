"""Copied rows are no evidence, and rows that are equal by chance are."""

import numpy as np
import polars as pl
import pytest

import bateia
from bateia.selection.structure.copies import without_copies
from benchmarks.structureless import structureless


def tells_of_copies(found):
    return any("Copies are no evidence" in note for note in found.notes)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["Gaussian", "Likert"])
@pytest.mark.parametrize("copies", [60, np.arange(100) % 9 + 1], ids=["equal", "uneven"])
def test_copies_of_noise_are_noise(kind, copies):
    random = np.random.default_rng(0)
    rows = random.permutation(np.repeat(structureless(kind, 100, 6, 0), copies, axis=0))
    table = pl.DataFrame(rows).with_row_index("id")
    found = bateia.cluster(table.with_columns(shop=random.choice(["A", "B"], len(rows))))
    assert (found.verdict, sum(found.sizes)) == ("none", len(rows))
    assert found.k <= 6
    assert tells_of_copies(found)


def test_copies_of_groups_are_those_groups():
    rows = np.random.default_rng(0).normal(np.tile(np.eye(3) * 12, (20, 1)))
    found = bateia.cluster(np.repeat(rows, 20, axis=0))
    assert (found.k, found.verdict) == (3, "clear")


@pytest.mark.parametrize("points", [2, 3])
def test_a_few_heavy_points_are_the_groups(points):
    found = bateia.cluster(np.repeat([[0.3, 1.2], [2.1, -4], [5, 7]][:points], 500, axis=0))
    assert (found.sizes, found.verdict) == ([500] * points, "clear")
    assert not tells_of_copies(found)


@pytest.mark.parametrize("kind", ["Likert", "counts"])
@pytest.mark.parametrize("columns", [1, 2, 5])
def test_ratings_and_counts_are_all_kept_even_beside_their_total(kind, columns):
    rows = structureless(kind, 2000, columns, 0)
    for table in (rows, np.c_[rows, rows.sum(axis=1)]):
        assert len(without_copies(pl.DataFrame(table), 0)) == 2000


def test_blank_rows_are_not_copies():
    values = pl.DataFrame({"x": [*np.random.default_rng(0).random(50), *[None] * 30]})
    assert len(without_copies(values, 0)) == 80


@pytest.mark.parametrize("extra", [lambda r: r.integers(2, size=500), lambda r: r.normal(size=500)])
def test_a_join_that_brings_a_column_of_its_own(extra):
    random = np.random.default_rng(0)
    found = bateia.cluster(np.c_[np.repeat(random.normal(size=(100, 3)), 5, 0), extra(random)])
    assert found.verdict == "none"
    assert tells_of_copies(found)


def test_equal_rows_among_scattered_ones_are_a_group():
    random = np.random.default_rng(0)
    active = np.c_[random.poisson(20, 300), random.normal(500, 80, 300).round(2)]
    found = bateia.cluster(np.r_[np.zeros((300, 2)), active])
    assert (found.sizes, found.verdict) == ([300, 300], "clear")
    assert not tells_of_copies(found)


def test_two_points_that_differ_in_one_column_are_two_groups():
    assert bateia.cluster(np.repeat([[0, 1], [5, 1]], 500, axis=0)).verdict == "clear"
