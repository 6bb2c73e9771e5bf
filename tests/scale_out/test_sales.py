"""A plan on a cluster has the customers and segments that it has on one machine."""

import polars as pl
from polars.testing import assert_frame_equal

import bateia
from bateia.results.base import page_of


def test_orders_that_span_parts_count_once(client, in_parts, examples, tmp_path):
    orders = (
        pl.read_csv(examples / "orders.csv").head(3000).sample(fraction=1, shuffle=True, seed=0)
    )
    orders.write_csv(whole := tmp_path / "whole.csv")
    options = {"k": 4, "exclude_items": "Brown sugar", "basket": "order_id"}
    here = bateia.sales(whole, **options)
    there = bateia.sales(in_parts(orders, [900, 2000], "csv"), scheduler=client, **options)
    assert_frame_equal(there.customers, here.customers)
    assert there.to_dict()["totals"] == here.to_dict()["totals"]
    assert (len(there.rules) > 0, there.recommender) == (True, None)
    assert "next_order and the recommender do not run on Dask" in page_of(there)
    there.write(tmp_path / "plan.xlsx")
