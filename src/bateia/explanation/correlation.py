"""Columns that say much the same, and so cover for each other."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from bateia.clustering.rows import sample_positions
from bateia.runtime.arrays import Floats

CORRELATED_ROWS = 10_000

_CORRELATED = 0.7


def correlated_sets(rows: Floats, features: Mapping[str, range], seed: int) -> list[list[str]]:
    """Features linked by a chain of high rank correlations. A category links by any one dummy."""
    sample = pl.DataFrame(rows[sample_positions(rows, CORRELATED_ROWS, seed)], orient="row")
    ranks = sample.select(pl.all().rank()).to_numpy(writable=True)
    ranks -= ranks.mean(axis=0)
    ranks /= np.maximum(np.linalg.norm(ranks, axis=0), 1e-9)
    owners = np.repeat(np.arange(len(features)), [len(span) for span in features.values()])
    sets = np.arange(len(features))
    for feature, span in enumerate(features.values()):
        close = (np.abs(ranks[:, span].T @ ranks) >= _CORRELATED).any(axis=0)
        linked = sets[[feature, *owners[close]]]
        sets[np.isin(sets, linked)] = linked.min()
    names = list(features)
    return [[names[at] for at in np.flatnonzero(sets == first)] for first in np.unique(sets)]
