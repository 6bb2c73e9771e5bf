"""Looking along the line from one group to its neighbour."""

from dataclasses import dataclass

import numpy as np

from bateia.clustering.partition import group_means, group_sizes
from bateia.runtime.arrays import Codes, Floats

# The least group, the ridge as a share of the mean variance, and the share of two groups' rows that
# their tube holds. All were found by experiment, with the verdict's thresholds.
_LEAST_ROWS = 5
_RIDGE = 0.1
_INSIDE_SHARE = 0.9
# Keeps the scatter invertible, and the tube open, where a group's rows are all equal.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Projection:
    """A tube around the line from one group's mean, at position 0, to another's, at 1."""

    start: Floats
    step: Floats
    direction: Floats
    squared_radius: float

    def positions(self, rows: Floats) -> Floats:
        """Place every row that is inside the tube along the line.

        Rows of any group count, because the two groups' rows alone would invent valleys.
        """
        along, off = _split(rows - self.start, self.step, self.direction)
        return along[off <= self.squared_radius]


def neighbours(rows: Floats, labels: Codes) -> list[tuple[int, int]]:
    """List the pairs of groups that the spanning tree of their means joins, if neither is tiny."""
    sizes = group_sizes(labels)
    groups = np.flatnonzero(sizes)
    edges = spanning_tree(group_means(rows, labels, len(sizes))[groups])
    pairs = [(int(groups[first]), int(groups[second])) for first, second in edges]
    return [pair for pair in pairs if sizes[list(pair)].min() >= _LEAST_ROWS]


def spanning_tree(points: Floats) -> list[tuple[int, int]]:
    """List the edges of the points' minimum spanning tree, by Prim's method."""
    gaps, sources = np.full(len(points), np.inf), np.zeros(len(points), int)
    outside, newest, edges = np.ones(len(points), bool), 0, []
    for _ in range(len(points) - 1):
        outside[newest], gaps[newest] = False, np.inf
        apart = np.square(points - points[newest]).sum(axis=1)
        nearer = outside & (apart < gaps)
        gaps[nearer], sources[nearer] = apart[nearer], newest
        newest = int(gaps.argmin())
        edges.append((int(sources[newest]), newest))
    return edges


def project_between(first: Floats, second: Floats) -> Projection:
    """Fit the tube between two groups, along Fisher's discriminant so that a slanted gap shows."""
    start, end = first.mean(axis=0), second.mean(axis=0)
    step, within = end - start, np.concatenate([first - start, second - end])
    if not step @ step:
        return Projection(start, step, step, -1.0)
    scatter = within.T @ within
    ridge = _RIDGE * np.trace(scatter) / len(step) + _ROUNDING * (step @ step)
    direction = np.linalg.solve(scatter + ridge * np.eye(len(step)), step)
    direction /= direction @ step
    _, off = _split(within, step, direction)
    radius = np.sort(off)[int(_INSIDE_SHARE * len(off))] + _ROUNDING * (step @ step)
    return Projection(start, step, direction, float(radius))


def _split(offsets: Floats, step: Floats, direction: Floats) -> tuple[Floats, Floats]:
    """Each offset's position along the line, and its squared distance from that point."""
    along = np.einsum("ij,j->i", offsets, direction)
    rest = offsets - along[:, None] * step
    return along, np.einsum("ij,ij->i", rest, rest)


def counts_near(positions: Floats, marks: Floats, reach: float) -> Floats:
    """Count the positions within `reach` of each mark."""
    return np.asarray((np.abs(positions - marks[:, None]) < reach).sum(axis=1), float)
