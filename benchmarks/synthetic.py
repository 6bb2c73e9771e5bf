"""Synthetic tables."""

import numpy as np


def blobs(rows, features, groups, deviation=1.0):
    """Gaussian groups whose centres are uniform in a cube of side 20."""
    random = np.random.default_rng(0)
    centers = random.uniform(-10, 10, (groups, features))
    table = random.normal(0, deviation, (rows, features))
    table += centers[random.integers(groups, size=rows)]
    return table


def uniform(rows, features, groups=None):
    return np.random.default_rng(0).random((rows, features))


def write_csv(path, rows, features, decimals=None):
    import polars as pl

    names = [f"feature_{position}" for position in range(features)]
    pl.DataFrame(blobs(rows, features, 5, 2.0), names).write_csv(path, float_precision=decimals)
    return path


def write_row_parts(folder, files, rows=500_000, features=10, as_csv=False):
    """Five groups, with each file's rows from one of them, as in a sorted export."""
    import polars as pl

    folder.mkdir()
    centers = np.random.default_rng(0).uniform(-10, 10, (5, features))
    names = [f"feature_{position}" for position in range(features)]
    for part in range(files):
        table = np.random.default_rng([1, part]).normal(0, 2, (rows, features))
        table += centers[5 * part // files]
        frame = pl.DataFrame(table, names)
        if as_csv:
            frame.write_csv(folder / f"{part:03}.csv")
        else:
            frame.write_parquet(folder / f"{part:03}.parquet", compression="lz4")


def order_lines(baskets, part=0):
    """About 13 of 2,000 items a basket. Every third item brings the next one half of the time."""
    import polars as pl

    random, popularity = np.random.default_rng([2, part]), 1 / np.arange(20, 2020)
    orders = np.repeat(np.arange(baskets) + part * baskets, random.poisson(10, baskets) + 1)
    items = random.choice(2000, len(orders), p=popularity / popularity.sum())
    brings = (items % 3 == 0) & (random.random(len(items)) < 0.5)
    lines = {
        "order": np.append(orders, orders[brings]),
        "item": np.append(items, items[brings] + 1),
    }
    return pl.DataFrame(lines).sort("order", maintain_order=True)


def write_order_parts(folder, files, baskets=200_000):
    """Each basket has lines in two files."""
    folder.mkdir()
    for part in range(files // 2):
        lines = order_lines(2 * baskets, part)
        for half in range(2):
            lines.gather_every(2, half).write_parquet(folder / f"{half}-{part:03}.parquet")
