"""Whole commands, from the start of the process to its end.

To compare with another checkout, such as the first release, give `BATEIA_BASELINE` the PYTHONPATH
that imports it: its `src`, and any folder of packages that only it needs.
"""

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
    return run_command(words, os.environ | {"NUMBA_CACHE_DIR": cache, "BATEIA_COMPILE": ""})


def timed(words):
    """With an empty kernel cache, then with that cache filled."""
    with TemporaryDirectory() as cache:
        first, _ = run(words, cache)
        seconds, peaks = zip(
            *(run(words, cache) for _ in range(3 if first < 25 else 1)), strict=True
        )
    return f"{first:.2f}", f"{statistics.median(seconds):.2f}", f"{max(peaks):.0f}"


def taking_turns(words, repeats):
    """Give the cells of a row of `later_runs`. The first round, which may compile, is dropped."""
    path = os.environ.get("BATEIA_BASELINE")
    sides = [os.environ, *([os.environ | {"PYTHONPATH": path}] if path else [])]
    rounds = [[run_command(words, side) for side in sides] for _ in range(repeats + 1)][1:]
    ours, *theirs = (statistics.median(s for s, _ in side) for side in zip(*rounds, strict=True))
    compared = (f"{theirs[0]:.2f}", f"{ours / theirs[0]:.2f}x") if theirs else ("", "")
    return f"{ours:.2f}", f"{max(one[0][1] for one in rounds):.0f}", *compared


def over_baseline(words, seconds):
    """Divide by the baseline's later runs, which use its usual cache. It has no `sales`."""
    path = os.environ.get("BATEIA_BASELINE")
    if not path or words[0] == "sales":
        return ""
    runs = [run_command(words, os.environ | {"PYTHONPATH": path})[0] for _ in range(4)]
    return f"{seconds / statistics.median(runs[1:]):.2f}x"


def first_runs():
    """The store and the README's commands, on an empty cache and in the three runs after it."""
    header("command", "first, s", "second, s", "later, s", "first / later", "later / baseline")
    with TemporaryDirectory() as folder:
        report, out = ["--report", Path(folder, "page.html")], ["--out", Path(folder, "plan.xlsx")]
        commands = {
            "the store": ["rules", "examples/store.csv", *STORE.split()],
            "README: rules": ["rules", "examples/bakery.csv", *report],
            "README: cluster": ["cluster", "examples/customers.csv", *report],
            "README: sales": ["sales", "examples/orders.csv", *report, *out],
        }
        for name, words in commands.items():
            with TemporaryDirectory() as cache:
                first, *rest = (run(words, cache)[0] for _ in range(4))
            later = statistics.median(rest)
            times = (f"{seconds:.2f}" for seconds in (first, rest[0], later))
            row(name, *times, f"{first / later:.2f}x", over_baseline(words, later))


def later_runs(repeats=5):
    """Larger jobs once their kernels are cached. This checkout and the baseline take turns."""
    header("command", "seconds", "peak MB", "baseline, s", "over the baseline")
    with TemporaryDirectory() as folder:
        million = Path(folder, "million.csv")
        # Made elsewhere: a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_csv, million, 1_000_000, 10).result()
        commands = {
            "`--help`": ["--help"],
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
            row(name, *taking_turns(words, repeats))


def main():
    first_runs()
    print()
    later_runs()
