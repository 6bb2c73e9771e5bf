"""A whole plan against the rules alone, and its growth with ten times the lines."""

import os
import statistics
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import data_file, header, row, run_command
from benchmarks.synthetic import order_lines


def write_export(path, orders):
    """A year of orders with prices, and a customer for every five of them."""
    import polars as pl

    random, lines = np.random.default_rng(3), order_lines(orders)
    keenness = random.lognormal(0, 1, orders // 5)
    buyers = random.choice(len(keenness), orders, p=keenness / keenness.sum())
    order = lines["order"].to_numpy()
    lines.with_columns(
        customer=buyers[order],
        date=pl.Series(20_000 + order * 365 // orders, dtype=pl.Int32).cast(pl.Date),
        quantity=random.integers(1, 6, len(lines)),
        price=random.lognormal(1, 0.7, 2001).round(2)[lines["item"].to_numpy()],
    ).write_csv(path)


def timed(words, repeats):
    """The median seconds and the peak memory, after a run that compiles."""
    seconds, peaks = zip(*(run_command(words, os.environ) for _ in range(repeats + 1)), strict=True)
    return statistics.median(seconds[1:]), max(peaks[1:])


def growth(folder, files, orders, repeats):
    header("orders", "seconds", "peak MB", "growth in time (at most 12x)")
    first = None
    for count in (orders, 10 * orders):
        # Made elsewhere: a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_export, folder / "orders.csv", count).result()
        seconds, peak = timed(["sales", folder / "orders.csv", *files], repeats)
        first = first or seconds
        row(f"{count:,}", f"{seconds:.1f}", f"{peak:.0f}", f"{seconds / first:.1f}x")


def against_rules(files, repeats):
    header("online-retail", "seconds", "peak MB (under 1,500)", "times `rules` (at most 3x)")
    export = data_file("baskets/online-retail.csv.gz")
    first = None
    for name, words in (("rules", []), ("sales", files)):
        seconds, peak = timed([name, export, *words], repeats)
        first = first or seconds
        row(f"`{name}`", f"{seconds:.1f}", f"{peak:.0f}", f"{seconds / first:.1f}x")


def main(orders=20_000, repeats=2):
    with TemporaryDirectory() as name:
        folder = Path(name)
        files = ["--report", folder / "plan.html", "--out", folder / "plan.xlsx"]
        growth(folder, files, orders, repeats)
        print()
        against_rules(files, repeats)
