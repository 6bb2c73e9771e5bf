"""The links between near rows that a grouping cuts, and the valleys between its groups."""

from typing import NamedTuple

import numpy as np

from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.selection.structure.blurring import blur

# The constants of this file are judgements.
LINKS_A_ROW = 10
_MOST_COLUMNS = 20
# Along the line from one group's mean, at 0, to
# another's, at 1, the density is read at these marks, through a bell of this width.
_MARKS = np.linspace(-0.125, 1.125, 11)
_BANDWIDTH = 0.11
_BINS = np.linspace(-0.5, 1.5, 65)
_SMOOTHING = np.exp(-0.5 * np.square((_BINS[:, None] - _MARKS) / _BANDWIDTH))
# The least ridge of a discriminant, as a share of the mean variance.
_RIDGE = 0.03
_ROUNDING = 1e-9


class Valleys(NamedTuple):
    """Figures for each group, on its boundary with one other group."""

    floors: Floats
    """The lowest density over the lower of the peaks beside it: 1 where there is no valley."""
    sureness: Floats
    """The depth of the valley, in standard errors."""
    separations: Floats
    """The distance between the two means, in deviations."""


def link_counts(labels: Codes, neighbours: Ints) -> Ints:
    """Count the ends of the links between each two groups. A row links to its `neighbours`."""
    k = int(labels.max()) + 1
    cells = labels[:, None] * k + labels[neighbours]
    counts = np.bincount(cells.ravel(), minlength=k * k).reshape(k, k)
    return np.asarray(counts + counts.T)


def closest_groups(links: Ints, means: Floats) -> Ints:
    """For each group, the other with which it has most links, and on a tie the nearest."""
    apart = np.square(means[:, None] - means).sum(axis=2)
    return np.asarray(np.lexsort((apart, -links, np.eye(len(links))))[:, 0])


def for_valleys(rows: Floats) -> Floats:
    """Blur the steps of ratings and categories away, and keep the first principal components."""
    rows = blur(rows, np.random.default_rng(0))
    rows -= rows.mean(axis=0)
    rows /= np.sqrt(np.square(rows).mean())
    if rows.shape[1] <= _MOST_COLUMNS:
        return rows
    if rows.shape[1] <= len(rows):
        return np.asarray(rows @ np.linalg.eigh(rows.T @ rows)[1][:, -_MOST_COLUMNS:])
    squares, vectors = np.linalg.eigh(rows @ rows.T)
    return np.asarray((vectors * np.sqrt(np.abs(squares)))[:, -_MOST_COLUMNS:])


def valleys(rows: Floats, labels: Codes, others: Ints) -> Valleys:
    """Measure how the rows of each group g and of `others[g]` thin out between the two."""
    k = len(others)
    positions = np.empty((len(rows), k))
    # A line fitted to the rows that it places would part any two groups.
    for seen, placed in ((np.s_[::2], np.s_[1::2]), (np.s_[1::2], np.s_[::2])):
        directions, offsets = _discriminants(rows[seen], labels[seen], others)
        positions[placed] = rows[placed] @ directions.T - offsets
    # Each row lies on its own group's line, and on that of any group that looks to its group.
    is_other = labels[:, None] == others
    at, lines = np.nonzero(is_other | (labels[:, None] == np.arange(k)))
    along, sides = positions[at, lines], 2 * lines + is_other[at, lines]

    sizes = np.bincount(sides)
    means = np.bincount(sides, along) / sizes
    variances = np.bincount(lines, np.square(along - means[sides])) / np.bincount(lines)
    separations = np.abs(means[1::2] - means[::2]) / np.sqrt(variances + 1e-4)

    step = _BINS[1] - _BINS[0]
    bins = np.rint((along.clip(_BINS[0], _BINS[-1]) - _BINS[0]) / step).astype(np.int64)
    counts = np.bincount(lines * len(_BINS) + bins, minlength=k * len(_BINS)).reshape(k, -1)
    density = counts @ _SMOOTHING
    from_left = np.maximum.accumulate(density, axis=1)
    peaks = np.minimum(from_left, np.maximum.accumulate(density[:, ::-1], axis=1)[:, ::-1])
    return Valleys(
        ((density + 1) / (peaks + 1)).min(axis=1),
        ((peaks - density) / np.sqrt(peaks + density + 1)).max(axis=1),
        separations,
    )


def _discriminants(rows: Floats, labels: Codes, others: Ints) -> tuple[Floats, Floats]:
    """Fit Fisher's line from each group to its other: a direction, and the group's own position."""
    width = rows.shape[1]
    members = [rows[labels == group] for group in range(len(others))]
    sizes = np.array([len(own) for own in members])
    means = np.array([own.sum(axis=0) for own in members]) / np.maximum(sizes, 1)[:, None]
    gaps = (own - mean for own, mean in zip(members, means, strict=True))
    scatters = np.array([gap.T @ gap for gap in gaps])
    scatters += scatters[others]
    shares = _RIDGE + width / (sizes + sizes[others] + 1)
    ridges = shares * np.trace(scatters, axis1=1, axis2=2) / width + _ROUNDING
    scatters += ridges[:, None, None] * np.eye(width)
    steps = means[others] - means
    directions = np.linalg.solve(scatters, steps[..., None])[..., 0]
    lengths = np.einsum("ij,ij->i", directions, steps)
    directions /= np.where(lengths > 0, lengths, 1)[:, None]
    return directions, np.einsum("ij,ij->i", means, directions)
