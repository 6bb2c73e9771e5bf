"""`min_size` holds on all the rows, and changes nothing that meets it already."""

from functools import partial

import numpy as np
import pytest

import bateia


def blobs(*sizes):
    centers = np.repeat([[0, 0], [30, 0], [30, 20]][: len(sizes)], sizes, axis=0)
    return centers + np.random.default_rng(0).normal(size=centers.shape)


ROWS = blobs(100, 88, 12)
cluster = partial(bateia.cluster, scale="none")


@pytest.mark.parametrize("bound", [12, "12", 0.06, "6%", "5,9 %", np.int64(12)])
def test_a_bound_that_is_met_changes_nothing(bound):
    found = cluster(ROWS, k=range(2, 5), method="kmeans", min_size=bound)
    assert found.sizes == [100, 88, 12]


@pytest.mark.parametrize(
    "options",
    [{}, {"k": range(2, 5), "method": "kmeans"}, {"method": "ward"}, {"metric": "manhattan"}],
)
def test_a_candidate_with_a_small_group_is_passed_over(options):
    found = cluster(ROWS, min_size=13, **options)
    assert min(found.sizes) >= 13


def test_the_reason_names_what_was_passed_over():
    found = cluster(ROWS, k=range(2, 5), method="kmeans", min_size="6.1%")
    assert "at least 13 rows. The first choice, kmeans with k = 3" in found.to_dict()["reason"]


def test_it_is_counted_on_all_the_rows_and_not_on_the_sample():
    rows, options = blobs(3000, 2700, 300), {"k": range(2, 4), "method": "kmeans"}
    assert cluster(rows, min_size=300, **options).sizes == [3000, 2700, 300]
    assert cluster(rows, min_size=301, **options).k == 2


def test_hdbscan_looks_for_groups_of_that_size():
    rows = blobs(100, 93, 7)
    assert cluster(rows, method="hdbscan").k == 2
    assert cluster(rows, method="hdbscan", min_size=7).sizes == [100, 93, 7]


@pytest.mark.parametrize(
    ("bound", "said"),
    [(13, "leaves a group of 12"), ("40%", "more than the 200 rows")]
    + [
        (bad, "a number of rows such as")
        for bad in (0, -1, 1.5, True, "x", "100%", "1,000", np.nan)
    ],
)
def test_refusals(bound, said):
    with pytest.raises(bateia.InputError, match=said):
        cluster(ROWS, k=3, method="kmeans", min_size=bound)


def test_it_holds_in_a_refit_that_keeps_the_names():
    earlier = cluster(ROWS, k=3, method="kmeans").rename({0: "Bulk"})
    found = cluster(ROWS, like=earlier, k=range(2, 4), min_size=13)
    assert (found.sizes, found.names[0]) == ([100, 100], "Bulk")
