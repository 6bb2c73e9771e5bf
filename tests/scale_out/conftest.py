import numpy as np
import polars as pl
import pytest
from distributed import Client, LocalCluster

from bateia.scale_out import distributed_table, slices
from tests.scale_out.clusters import LOOPBACK


@pytest.fixture(scope="package")
def client():
    """A scheduler and two worker processes on loopback."""
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture
def address(client):
    return client.scheduler.address


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(distributed_table, "SAMPLE_ROWS", 2000)


@pytest.fixture
def small_slices(monkeypatch):
    """Call it with how many items a worker can hold."""
    return lambda items: monkeypatch.setattr(slices, "_MOST_ITEMS", items)


@pytest.fixture
def in_parts(tmp_path):
    """Save a table as a folder of files, cut at these rows."""

    def save(table, cuts, suffix="parquet", name="parts"):
        (folder := tmp_path / name).mkdir()
        for number, (start, stop) in enumerate(zip([0, *cuts], [*cuts, len(table)], strict=True)):
            getattr(table[start:stop], f"write_{suffix}")(folder / f"part-{number}.{suffix}")
        return folder

    return save


@pytest.fixture(scope="package")
def blobs():
    """Synthetic, and sorted by group, as exports often are."""
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(4), [9000, 6000, 3500, 1500])
    centers = np.array([[0, 0, 0], [12, 0, 0], [0, 12, 0], [12, 12, 0]])
    table = pl.DataFrame(
        centers[groups] + random.normal(size=(len(groups), 3)) * [1, 1, 0], ["a", "b", "c"]
    )
    return table.with_columns(
        c=pl.col("a") + random.normal(size=len(groups)), id=pl.int_range(pl.len())
    )
