"""Wide tables, many levels and many groups: whole commands, each over another's time."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.harness import data_file, header, row, run_command


def numbers(rows, columns, apart=0.0):
    """Normal values around four centres, whose coordinates have the deviation `apart`."""
    random = np.random.default_rng(0)
    centers = random.normal(size=(4, columns)) * apart
    values = centers[random.integers(4, size=rows)] + random.normal(size=(rows, columns))
    return pl.DataFrame(values.round(4), [f"x{at}" for at in range(columns)], orient="row")


def categories(rows, columns, levels):
    codes = np.random.default_rng(0).integers(levels, size=(columns, rows))
    return pl.DataFrame({f"c{at}": [f"v{code}" for code in own] for at, own in enumerate(codes)})


def seconds(table, *flags):
    """Time `bateia cluster` on a file, or on a table written to one."""
    with TemporaryDirectory() as folder:
        path = table if isinstance(table, Path) else Path(folder, "table.csv")
        if path is not table:
            table.write_csv(path)
        return run_command(["cluster", path, *flags], os.environ)[0]


def compare(name, took, base_name, base):
    row(name, f"{took:.1f}", base_name, f"{base:.1f}", f"{took / base:.2f}x")


def more_columns(rows=3_000):
    for kind, apart in (("four groups", 1.0), ("no groups", 0.0)):
        narrow, wide = (seconds(numbers(rows, columns, apart)) for columns in (30, 300))
        compare(f"{rows:,} x 300, {kind}", wide, f"{rows:,} x 30", narrow)


def awkward_shapes():
    base = seconds(data_file("tables/cc-general.csv"))
    for name, table, flags in (
        ("100 x 5,000", numbers(100, 5_000), []),
        ("2,000 x 10 categories of 90 levels", categories(2_000, 10, 90), []),
        ("300 x 500", numbers(300, 500), []),
        ("k = 200 on 1,000 x 5", numbers(1_000, 5), ["--k", 200]),
    ):
        compare(name, seconds(table, *flags), "cc-general.csv", base)


def main():
    # So that no timed run compiles.
    for table in (numbers(400, 70), numbers(2_000, 10, 1.0), categories(200, 4, 40)):
        seconds(table)
    header("table", "s", "against", "s", "ratio")
    more_columns()
    awkward_shapes()
