"""Columns that say much the same, and so cover for each other."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import polars as pl

from bateia.clustering.rows import sample_positions
from bateia.runtime.arrays import Floats
from bateia.runtime.blocks import spans

CORRELATED_ROWS = 10_000

_CORRELATED = 0.7
_COLUMNS_AT_ONCE = 256


def correlated_sets(rows: Floats, features: Mapping[str, range], seed: int) -> list[list[str]]:
    """Features linked by a chain of high rank correlations. A category links by any one dummy."""
    sample = pl.DataFrame(rows[sample_positions(rows, CORRELATED_ROWS, seed)], orient="row")
    ranks = sample.select(pl.all().rank()).to_numpy(writable=True)
    ranks -= ranks.mean(axis=0)
    ranks /= np.maximum(np.linalg.norm(ranks, axis=0), 1e-9)
    owners = np.repeat(np.arange(len(features)), [len(span) for span in features.values()])
    sets = np.arange(len(features))
    for some in spans(len(owners), _COLUMNS_AT_ONCE):
        are_close = np.abs(ranks[:, some].T @ ranks[:, some.start :]) >= _CORRELATED
        for close in are_close[are_close.sum(axis=1) > 1]:
            linked = sets[owners[some.start :][close]]
            sets[np.isin(sets, linked)] = linked.min()
    members = defaultdict(list)
    for name, first in zip(features, sets.tolist(), strict=True):
        members[first].append(name)
    return list(members.values())
