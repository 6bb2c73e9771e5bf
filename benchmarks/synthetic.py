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
