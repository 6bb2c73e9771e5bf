"""Whole commands, from the start of the process to its end."""

import os
import statistics
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import data_file, header, row, run_command
from benchmarks.synthetic import write_csv

STORE = "--max-antecedent 2 --min-antecedent-support 1/7 --min-confidence 2/7"
ORDERS = "--basket InvoiceNo --item StockCode --quantity Quantity"
STUDENTS = "--columns age,health,absences,G1,G2,G3 --scale minmax --k 2"


def run(words, cache):
    return run_command(words, os.environ | {"NUMBA_CACHE_DIR": cache})


def timed(words):
    """With an empty kernel cache, then with that cache filled."""
    with TemporaryDirectory() as cache:
        first, _ = run(words, cache)
        seconds, peaks = zip(
            *(run(words, cache) for _ in range(3 if first < 25 else 1)), strict=True
        )
    return f"{first:.2f}", f"{statistics.median(seconds):.2f}", f"{max(peaks):.0f}"


def main():
    header("command", "first time, s", "compiled, s", "peak MB")
    with TemporaryDirectory() as folder:
        million = Path(folder, "million.csv")
        # Made elsewhere: a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_csv, million, 1_000_000, 10).result()
        commands = {
            "`--help`": ["--help"],
            "the store": ["rules", "examples/store.csv", *STORE.split()],
            "the students": ["cluster", data_file("tables/student-por.csv"), *STUDENTS.split()],
            "cc-general.csv, no options": ["cluster", data_file("tables/cc-general.csv")],
            "online-retail, no thresholds": [
                "rules",
                data_file("baskets/online-retail.csv.gz"),
                *ORDERS.split(),
            ],
            "1,000,000 x 10, no options": ["cluster", million],
        }
        for name, words in commands.items():
            row(name, *timed(words))
