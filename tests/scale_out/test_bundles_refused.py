"""Bundles need the baskets in memory."""

import polars as pl
import pytest

import bateia


def test_bundles_are_refused_by_name(client, tmp_path):
    lines = pl.DataFrame({"order": [1, 1, 2, 2], "item": ["tea", "jam"] * 2})
    lines.write_parquet(tmp_path / "lines.parquet")
    found = bateia.rules(tmp_path, basket="order", item="item", min_count=1, scheduler=client)
    with pytest.raises(bateia.InputError, match="do not run on Dask"):
        found.bundles()
