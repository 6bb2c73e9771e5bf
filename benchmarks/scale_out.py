"""Whole commands with no options, on workers that cannot hold the data. Takes half an hour."""

import json
import os
import statistics
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from distributed import LocalCluster, SchedulerPlugin

from benchmarks.harness import header, row, run_command
from benchmarks.synthetic import write_order_parts, write_row_parts

WORKER_MEMORY = "500MB"
JOBS = [
    ("{:,} baskets", 200_000, write_order_parts, "rules --basket order --item item", "rules"),
    ("{:,} x 10", 500_000, write_row_parts, "cluster", "sizes"),
]


class Traffic(SchedulerPlugin):
    """Each graph is one pass. Loopback carries all that the client and the workers send."""

    def __init__(self):
        self.marks, self.lost_workers = [], 0

    def update_graph(self, *_, **__):
        self.marks.append(psutil.net_io_counters().bytes_sent / 1e6)

    def remove_worker(self, *_, **__):
        self.lost_workers += 1

    def megabytes_a_pass(self):
        self.update_graph()
        return [after - before for before, after in pairwise(self.marks)]


@contextmanager
def cluster_of(workers):
    with LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=WORKER_MEMORY,
        host="127.0.0.1",
        env={"POLARS_MAX_THREADS": "1"},
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=50,
    ) as cluster:
        yield cluster


def timed(name, words, workers, output):
    with cluster_of(workers) as cluster, output.open("w") as file:
        cluster.scheduler.add_plugin(traffic := Traffic())
        words = [*words, "--json", "--scheduler", cluster.scheduler_address]
        seconds, peak = run_command(words, os.environ, file)
        moved = traffic.megabytes_a_pass()
        network = f"{statistics.median(moved):.1f}", f"{max(moved):.0f}", traffic.lost_workers
    row(name, workers, f"{seconds:.0f}", f"{peak:.0f}", len(moved), *network)
    return seconds, json.loads(output.read_text())


def start_table():
    network = "passes", "MB sent, median pass", "largest pass", "workers lost"
    header("data", "workers", "seconds", "client, MB", *network)


def written_rows(folder, files, as_csv):
    """Write 500,000 rows a file, in another process, since a child's peak starts from ours."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write_row_parts, folder / "rows", files, as_csv=as_csv).result()
    return folder / "rows"


def large_csv(files=44):
    """CSV text of over four times the two workers' memory."""
    with TemporaryDirectory() as name:
        rows = written_rows(Path(name), files, as_csv=True)
        size = sum(path.stat().st_size for path in rows.iterdir()) / 1e9
        title = f"{files * 500_000:,} x 10, {size:.1f} GB of CSV"
        _, found = timed(title, ["cluster", rows], 2, Path(name, "out.json"))
    if sum(found["sizes"]) != files * 500_000:
        sys.exit("Not every row of the CSV files was given a group.")


def other_methods(files=5):
    """The methods that fit a sample, and then give every row its group on the workers."""
    with TemporaryDirectory() as name:
        rows = written_rows(Path(name), files, as_csv=False)
        for method in ("mixture", "spectral", "genie", "hdbscan"):
            words = ["cluster", rows, "--method", method, "--no-explain"]
            words += ["--k", 5] * (method != "hdbscan")
            title = f"{files * 500_000:,} x 10, {method}, not explained"
            _, found = timed(title, words, 2, Path(name, "out.json"))
            if found["rows"] != files * 500_000:
                sys.exit(f"{method} did not place every row.")


def main():
    start_table()
    large_csv()
    other_methods()
    for name, per_file, write, command, answer in JOBS:
        with TemporaryDirectory() as folder:
            small, large, output = (Path(folder, part) for part in ("small", "large", "out.json"))
            with ProcessPoolExecutor(2) as pool:
                list(pool.map(write, (small, large), (10, 100)))
            verb, *flags = command.split()
            with cluster_of(2) as cluster:  # to compile
                words = [verb, small, *flags, "--json", "--scheduler", cluster.scheduler_address]
                run_command(words, os.environ)
            tenth, _ = timed(name.format(10 * per_file), [verb, small, *flags], 2, output)
            (two, first), (one, second) = (
                timed(name.format(100 * per_file), [verb, large, *flags], workers, output)
                for workers in (2, 1)
            )
        if first[answer] != second[answer]:
            sys.exit(f"One worker and two give different {answer}.")
        ratios = f"two workers: {one / two:.2f}x one; ten times the data: {two / tenth:.1f}x"
        row(f"**{ratios}**", *[""] * 7)
