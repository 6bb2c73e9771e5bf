"""How far two labelings of the same rows agree."""

import math

import numpy as np

from bateia.runtime.arrays import Codes, Floats, Ints


def adjusted_rand(first: Codes, second: Codes) -> float:
    """Hubert and Arabie's adjusted Rand index, for labels that run from 0."""
    if len(first) < 2:
        return 1.0
    cells = first.astype(np.int64) * (int(second.max()) + 1) + second
    dense = cells.max() <= 4 * len(cells)
    shared = np.bincount(cells) if dense else np.unique_counts(cells).counts
    return rand_of_counts(shared, np.bincount(first), np.bincount(second))


def rand_of_counts(shared: Ints, first: Ints, second: Ints) -> float:
    """The adjusted Rand index, from the cells of a contingency table and its two margins."""
    return _rand_of_pairs(_pairs(shared), _pairs(first), _pairs(second), int(first.sum()))


def adjusted_rand_with_each(labels: Codes, groupings: Codes) -> list[float]:
    """The `adjusted_rand` between `labels` and each row of `groupings`, all of few groups."""
    shape = len(groupings), int(groupings.max()) + 1, int(labels.max()) + 1
    cells = (np.arange(shape[0])[:, None] * shape[1] + groupings) * shape[2] + labels
    tables = np.bincount(cells.ravel(), minlength=math.prod(shape)).reshape(shape)
    together, within = (
        (sizes * (sizes - 1) // 2).sum(axis=1).tolist()
        for sizes in (tables.reshape(shape[0], -1), tables.sum(axis=2))
    )
    own = _pairs(np.bincount(labels))
    return [
        _rand_of_pairs(both, own, other, len(labels))
        for both, other in zip(together, within, strict=True)
    ]


def _rand_of_pairs(together: int, in_first: int, in_second: int, rows: int) -> float:
    """Work out the index from counts of pairs, in Python's integers, which cannot overflow."""
    pairs = math.comb(rows, 2)
    chance = 2 * in_first * in_second
    best = (in_first + in_second) * pairs - chance
    return (2 * together * pairs - chance) / best if best else 1.0


def contingency_tables(groupings: Codes) -> tuple[Floats, Ints]:
    """Count the rows that each two groups share, over all the groups of several groupings.

    `groupings` has a row of labels for each. Also gives the position of each one's first group.
    """
    counts = groupings.max(axis=1) + 1
    starts = np.cumsum(counts) - counts
    # Single precision counts exactly up to 16 million rows, and multiplies twice as fast.
    members = np.zeros((counts.sum(), groupings.shape[1]), np.float32)
    members[groupings + starts[:, None], np.arange(groupings.shape[1])] = 1
    return (members @ members.T).astype(np.float64), starts


def adjusted_rands(shared: Floats, starts: Ints) -> Floats:
    """The adjusted Rand index between each two groupings, from their `contingency_tables`."""
    together = np.add.reduceat(np.add.reduceat(shared * (shared - 1) / 2, starts), starts, axis=1)
    own, rows = np.diag(together), np.trace(shared) / len(starts)
    chance = np.outer(own, own) / (rows * (rows - 1) / 2)
    best = (own[:, None] + own) / 2 - chance
    return np.asarray(np.divide(together - chance, best, out=np.ones_like(best), where=best > 0))


def agreement(first: Codes, second: Codes) -> float:
    """The adjusted Rand index, with each row of noise (-1) standing alone."""
    return adjusted_rand(_noise_apart(first), _noise_apart(second))


def _noise_apart(labels: Codes) -> Codes:
    """Give each row of noise a group of its own."""
    if labels.min() >= 0:
        return labels
    return np.where(labels < 0, labels.max() + np.cumsum(labels < 0), labels).astype(np.int32)


def _pairs(sizes: Ints) -> int:
    """Count the pairs of rows within groups of these sizes."""
    return int((sizes * (sizes - 1) // 2).sum())
