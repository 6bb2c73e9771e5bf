"""From a file to a prepared matrix, or to baskets."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Comparison, data_file, header, measure, row
from benchmarks.synthetic import write_csv


def read_and_prepare(path):
    from bateia.runtime.limits import Limits
    from bateia.runtime.workers import Workers
    from bateia.tables.options import Reading
    from bateia.workflows.steps.preparing import ColumnOptions, prepare

    with Workers() as workers:
        return prepare(path, Reading(), ColumnOptions(), Limits(), workers).values


def polars_read(path):
    import polars as pl

    return pl.read_csv(path)


def content(table):
    return table.columns, table.hash_rows().sum()


def our_baskets(path):
    from bateia.runtime.limits import Limits
    from bateia.tables.baskets.loading import BasketReading, load_baskets

    reading = BasketReading(basket="InvoiceNo", item="StockCode", quantity="Quantity")
    baskets = load_baskets(path, reading, Limits())
    return sorted((baskets.bounds[1:] - baskets.bounds[:-1]).tolist())


def pandas_baskets(path):
    import pandas as pd

    lines = pd.read_csv(path, dtype={"InvoiceNo": str, "StockCode": str})
    return sorted(
        map(len, lines[lines["Quantity"] > 0].groupby("InvoiceNo")["StockCode"].agg(list))
    )


def main():
    with TemporaryDirectory() as folder:
        small, large = (
            write_csv(Path(folder, f"{rows}.csv"), rows, 20, 4) for rows in (100_000, 1_000_000)
        )
        header("read and prepare", "seconds", "peak MB")
        for path in (small, large):
            (ours,) = measure(partial(Path, path), [read_and_prepare], len)
            row(f"{ours.answer:,} x 20", f"{ours.seconds:.3f}", f"{ours.megabytes:.0f}")
        print()
        table = Comparison()
        peers = {"polars.read_csv, reading only": polars_read}
        table.add(
            "read and prepare 1,000,000 x 20",
            partial(Path, large),
            read_and_prepare,
            peers,
            digest=content,
        )
    path = partial(Path, data_file("baskets/online-retail.csv.gz"))
    table.add("541,909 order lines to baskets", path, our_baskets, {"pandas": pandas_baskets})
