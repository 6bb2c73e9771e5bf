import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import dask
import polars as pl
import psutil
import pytest
from distributed import Client, LocalCluster
from polars.testing import assert_frame_equal

import bateia
from bateia.runtime import progress
from bateia.runtime.distributed import scheduler
from bateia.runtime.distributed.dask_blocks import DaskBlocks
from tests.scale_out.clusters import LOOPBACK


class Killer:
    """Kills a worker's process in the middle of the fourth pass."""

    def __init__(self, process):
        self.process, self.seen, self.has_killed = process, 0, False

    @contextmanager
    def task(self, label, steps):
        self.seen += label.key == "progress.parts"
        yield self.kill if label.key == "progress.parts" else lambda: None

    def kill(self):
        if self.seen == 4 and not self.has_killed:
            os.kill(self.process, signal.SIGKILL)
            self.has_killed = True

    def compiling(self):
        pass


@pytest.fixture
def three_workers():
    """A cluster to kill workers of. Dask does not always bring a killed one back."""
    with (
        LocalCluster(n_workers=3, threads_per_worker=1, **LOOPBACK) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.mark.slow
def test_killed_workers_change_nothing(three_workers, in_parts, blobs, small_sample, small_slices):
    client = three_workers
    first, second, _ = client.run(os.getpid).values()
    small_slices(10_000)
    table = in_parts(blobs, range(1000, 20_000, 1000))
    lines = blobs.select(order=pl.col("id") % 3000, item=pl.col("c").round().cast(pl.Int64))
    orders = in_parts(lines, range(1000, 20_000, 1000), name="orders")

    def groups():
        found = bateia.cluster(table, k=4, method="kmeans", scheduler=client)
        return found.importance().with_columns(inertia=found.inertia), found.labels

    def rules():
        return bateia.rules(
            orders, basket="order", item="item", min_count=100, scheduler=client
        ).table

    (figures, labels), table_of_rules = groups(), rules()
    with progress.reported_to(killer := Killer(first)):
        after = groups()
    assert killer.has_killed
    assert_frame_equal(after[0], figures, check_exact=True)
    assert after[1].tolist() == labels.tolist()
    with progress.reported_to(killer := Killer(second)):
        assert_frame_equal(rules(), table_of_rules, check_exact=True)
    assert killer.has_killed


@pytest.mark.slow
def test_local_starts_a_cluster_and_leaves_nothing_behind(run, examples):
    before = set(psutil.Process().children(recursive=True))
    words = "itemsets", examples / "bakery.csv", "--min-support", "5%"
    assert run(*words, "--scheduler", "local", "--threads", 1) == run(*words)
    assert set(psutil.Process().children(recursive=True)) <= before


def test_an_unreachable_scheduler(run, examples, monkeypatch):
    monkeypatch.setattr(scheduler, "_CONNECT_SECONDS", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        code, _, errors = run("cluster", examples / "customers.csv", "--scheduler", address)
    assert (code, f"No scheduler answers at {address}" in errors) == (2, True)
    assert "local, an address" in run("rules", examples / "bakery.csv", "--scheduler", "lokal")[2]


def test_a_scheduler_without_workers(examples, monkeypatch):
    monkeypatch.setattr(scheduler, "_WORKER_SECONDS", 0.2)
    with (
        LocalCluster(n_workers=0, **LOOPBACK) as cluster,
        pytest.raises(bateia.InputError, match="has no workers"),
    ):
        bateia.cluster(examples / "customers.csv", scheduler=cluster.scheduler_address)


def test_losing_every_worker_ends_in_an_error_once_the_scheduler_gives_up():
    with (
        dask.config.set({"distributed.scheduler.no-workers-timeout": "100ms"}),
        LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOOPBACK) as cluster,
    ):
        connected = scheduler.Scheduler(cluster.scheduler_address)
        cluster.scale(0)
        cluster.sync(cluster._correct_state)
        with pytest.raises(bateia.InputError, match="has no workers"):
            DaskBlocks.of([-1], connected).map(abs)
        connected.close()


@pytest.mark.slow
def test_without_the_extra(examples):
    program = (
        "import sys; sys.modules.update(distributed=None, dask=None); import bateia.cli as cli"
    )
    words = ["itemsets", str(examples / "store.csv")]
    for flags, code in (([], 0), (["--scheduler", "local"], 2)):
        command = [sys.executable, "-c", f"{program}; sys.exit(cli.main())", *words, *flags]
        ended = subprocess.run(command, capture_output=True, text=True)
        assert (ended.returncode, "bateia[dask]" in ended.stderr) == (code, bool(code))


def test_data_that_does_not_suit_the_way_it_is_run(client, in_parts, blobs, tmp_path):
    with pytest.raises(bateia.InputError, match="--scheduler local"):
        bateia.cluster(in_parts(blobs, [10]))
    with pytest.raises(bateia.InputError, match="needs no scheduler"):
        bateia.cluster(blobs, scheduler=client)
    with pytest.raises(bateia.InputError, match="no Parquet or CSV files"):
        bateia.rules(tmp_path / "*.csv", scheduler=client)
    for job in (bateia.cluster, bateia.rules):
        with pytest.raises(bateia.InputError, match="no rows"):
            job(in_parts(blobs[:0], [0], name=job.__name__), scheduler=client)
