"""How often `compare` raises a false alarm, what it catches, and its memory on a long file."""

import os
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import bateia
from bateia.clustering.methods import METHODS, finds_its_own_k
from benchmarks.harness import data_file, header, row, run_command

SIZES = list(product((200, 20_000), repeat=2))
SIZE_NAMES = [f"{fit:,} then {new:,}" for fit, new in SIZES]
SHARES = (0.39, 0.31, 0.2, 0.1)
REAL = (
    "telco.csv",
    "cc-general.csv",
    "municipios.csv",
    "bfi.csv",
    "letters.csv",
    "diamonds.csv.gz",
)
SAMPLES_A_MODEL = 5


def customers(rows, draw, shares=SHARES):
    """Four kinds of customer, with skew, blanks, a mostly zero column and rare categories."""
    kind = draw.choice(len(shares), rows, p=shares)
    cities = 1 / np.arange(1, 31)
    return pl.DataFrame(
        {
            "recency": draw.gamma(4, np.array([8, 50, 20, 90])[kind]).round(),
            "orders": 1 + draw.poisson(np.array([6, 1, 25, 12])[kind]),
            "money": draw.lognormal(np.array([6, 4, 8, 6.5])[kind], 0.5).round(2),
            "refunds": draw.lognormal(3, 1, rows).round(2) * (draw.random(rows) < 0.1),
            "age": np.where(draw.random(rows) < 0.05, np.nan, draw.normal(42, 12, rows).round()),
            "channel": draw.choice(["store", "site", "app"], rows, p=[0.6, 0.3, 0.1]),
            "city": np.char.add(
                "city ", draw.choice(30, rows, p=cities / cities.sum()).astype(str)
            ),
        }
    )


def fit(rows, method="kmeans", k=4):
    return bateia.cluster(rows, method=method, k="auto" if finds_its_own_k(method) else k)


def changed(change):
    return lambda rows, draw: customers(rows, draw).with_columns(change)


CASES = {
    "nothing (false alarms)": customers,
    "recency moved by 90 days": changed(pl.col("recency") + 90),
    "money divided by 100": changed(pl.col("money") / 100),
    "a segment from 31% to 0.2%": lambda rows, draw: customers(
        rows, draw, (0.564, 0.002, 0.289, 0.145)
    ),
    "age gone blank": changed(pl.lit(None).alias("age")),
    "age moved by half a standard deviation": changed(pl.col("age") + 6),
    "money up by 5%": changed(pl.col("money") * 1.05),
}


def rate(alarms):
    return f"{sum(alarms)}/{len(alarms)}"


def alarms_of(models, make, rows, draw):
    samples = range(SAMPLES_A_MODEL)
    return rate([model.compare(make(rows, draw)).drifted for model in models for _ in samples])


def synthetic(fits):
    header("what changed", *SIZE_NAMES)
    draw = np.random.default_rng(1)
    models = {rows: [fit(customers(rows, draw)) for _ in range(fits)] for rows in (200, 20_000)}
    for name, make in CASES.items():
        row(name, *(alarms_of(models[rows], make, new, draw) for rows, new in SIZES))


def methods(fits):
    """A small fit follows its own rows closely, so its groups' sizes may not hold in new ones."""
    header("false alarms, k 8", "200 then 200", "200 then 20,000")
    draw = np.random.default_rng(2)
    for method in METHODS:
        models = [fit(customers(200, draw), method, 8) for _ in range(fits)]
        row(method, *(alarms_of(models, customers, new, draw) for new in (200, 20_000)))


def halves(splits):
    """Each split shuffles the table, fits on rows of one half, and compares rows of the other."""
    header("false alarms", "200 then 200", "200 then half", "half then 200", "half then half")
    for name in REAL:
        table, alarms = bateia.read(data_file(f"tables/{name}")), []
        half = len(table) // 2
        for seed in range(splits):
            shuffled = table.sample(fraction=1, shuffle=True, seed=seed)
            models = [fit(shuffled[:rows]) for rows in (200, half)]
            others = shuffled.tail(200), shuffled.tail(half)
            alarms.append([model.compare(other).drifted for model in models for other in others])
        row(name, *map(rate, zip(*alarms, strict=True)))


def write_months(folder, rows):
    """Write two files whose ids mostly overlap, and a model of rows like theirs."""
    draw = np.random.default_rng(3)
    fit(customers(20_000, draw)).save(folder / "model.bateia")
    for name, first in (("before.csv", 0), ("after.csv", rows // 10)):
        ids = pl.format("customer-{}", pl.int_range(first, first + rows))
        customers(rows, draw).fill_nan(None).with_columns(id=ids).write_csv(folder / name)


def long_files(rows):
    header(f"{rows:,} rows", "seconds", "peak MB")
    with TemporaryDirectory() as name:
        folder = Path(name)
        # Made elsewhere: a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(write_months, folder, rows).result()
        words = ["compare", folder / "model.bateia", folder / "after.csv"]
        with_ids = [*words, "--before", folder / "before.csv", "--id", "id"]
        for label, command in (("`compare`", words), ("`compare --before --id`", with_ids)):
            seconds, megabytes = run_command(command, os.environ)
            row(label, f"{seconds:.1f}", f"{megabytes:.0f}")


def main():
    long_files(5_000_000)
    for table, repeats in ((synthetic, 40), (methods, 20), (halves, 100)):
        print()
        table(repeats)
