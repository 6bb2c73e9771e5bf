"""The ways of reading, mining and listing that only large inputs take, against the plain ones."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import bateia
from bateia.association.data import commonest_first
from bateia.association.mining.fast import condensed
from bateia.facts.baskets import itemsets as facts
from bateia.tables.baskets.in_python import numbered_lists
from bateia.tables.baskets.in_python.lists import from_lists
from tests.association.baskets import shop


def as_read(baskets):
    try:
        coded = from_lists(baskets)
    except bateia.InputError as error:
        return str(error)
    names = coded.vocabulary.names
    return coded.items.tolist(), coded.bounds.tolist(), names.to_list(), names.dtype


@pytest.mark.parametrize("step", [1, 7])
def test_lists_of_numbers_are_read_where_they_lie(step):
    baskets = [[], *([step * item for item in basket] for basket in shop(0, 2000, 60, 6, 300))]
    coded = numbered_lists.from_numbered_lists(baskets)
    names = sorted({item for basket in baskets for item in basket})
    assert coded.vocabulary.names.to_list() == names
    assert [names[code] for code in coded.items] == [item for basket in baskets for item in basket]
    assert np.diff(coded.bounds).tolist() == list(map(len, baskets))


ODD_ITEMS = [-1, 2**31, 2**32 + 1, 2**63, -(2**70), True, 2.0, 2.5, None, "tea", np.int64(3), [1]]


@pytest.mark.parametrize("last", [*([1, item] for item in ODD_ITEMS), (1, 2), {4}, None, "ab", 3])
def test_anything_else_among_many_numbers_is_read_as_among_few(last, monkeypatch):
    baskets = [*[[1, 2]] * 2000, last]
    assert numbered_lists.from_numbered_lists(baskets) is None
    many = as_read(baskets)
    monkeypatch.setattr(numbered_lists, "_LEAST_BASKETS", len(baskets) + 1)
    assert many == as_read(baskets)


@pytest.mark.parametrize("most_cells", [2**20, 4])
@pytest.mark.parametrize("threads", [1, 2])
def test_a_long_table_is_built_as_a_short_one(threads, most_cells, monkeypatch):
    baskets = [[10**12 * item - 5 for item in basket] for basket in shop(1, 300, 11, 20, 80)]
    short = bateia.itemsets(baskets, min_count=3).table
    monkeypatch.setattr(facts, "BLOCK_ROWS", 0)
    monkeypatch.setattr(commonest_first, "_MOST_CELLS", most_cells)
    monkeypatch.setattr(commonest_first, "spans", lambda rows: [slice(1), slice(1, rows)])
    assert_frame_equal(bateia.itemsets(baskets, min_count=3, threads=threads).table, short)
    assert short.schema["items"] == pl.List(pl.Int64)
    assert len(short) > 200


@pytest.mark.parametrize("kind", ["closed", "maximal"])
@pytest.mark.parametrize(
    ("baskets", "min_count", "max_size"),
    [
        (shop(2, 700, 10, 25, 400), 30, None),
        (shop(3, 700, 12, 30, 9), 2, 4),
        ([*shop(4, 300, 64, 5, 200), *[list(range(64))] * 2], 2, None),
        ([[1], [1], [2]], 2, None),
    ],
)
def test_dense_classes_find_what_projected_ones_do(kind, baskets, min_count, max_size, monkeypatch):
    def table(dense):
        monkeypatch.setattr(condensed, "is_dense", lambda job: dense)
        return bateia.itemsets(baskets, min_count=min_count, max_size=max_size, kind=kind).table

    assert_frame_equal(table(dense=True), table(dense=False))


@pytest.mark.parametrize("items", [64, 65])
def test_dense_baskets_on_both_sides_of_a_word(items):
    everything = list(range(items))
    found = bateia.itemsets([everything, everything[1:]] * 200, min_count=2, kind="closed")
    assert found.table.rows() == [(everything[1:], 400, 1.0), (everything, 200, 0.5)]
