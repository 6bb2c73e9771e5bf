"""The top of a hierarchy, drawn from left to right. No recursion: a tree may be one long chain."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bateia.clustering.hierarchy.linkage import smaller_sides
from bateia.clustering.hierarchy.trees import Tree
from bateia.clustering.rows import sample_positions
from bateia.report.plots import Axis, Plot, tint
from bateia.results.fitted import Fitted
from bateia.runtime.arrays import Codes, Floats, frozen_floats
from bateia.runtime.workers import Workers
from bateia.text import say
from bateia.text.figures import figure

_GROWN_ON_ROWS = 2_000
_FEWEST_BRANCHES, _MOST_BRANCHES = 20, 70
_MOSTLY = 0.8
_ROW_PIXELS = 19


class Dendrogram(NamedTuple):
    plot: Plot
    method: str
    is_own: bool
    """Whether the groups were cut from this very tree."""
    rows: int
    branches: int
    shows_cut: bool
    is_tied: bool
    """Whether the cut parts some branches, but not all, that join at its very height."""
    skips_strays: bool


def dendrogram(fitted: Fitted, workers: Workers) -> Dendrogram | None:
    """The fit's own tree where it is at hand; else one grown on a sample, as a second opinion."""
    partition, method, rows = fitted.choice.partition, fitted.choice.method, fitted.table.rows
    tree, labels, least, is_own = partition.hierarchy, partition.labels, 1, True
    if isinstance(tree, Tree):
        labels, least = labels[tree.leaves], tree.least_group
    elif tree is None or len(rows) > _GROWN_ON_ROWS:
        metric, is_own = fitted.config.metric, False
        if tree is None:
            method = "ward" if metric.name == "euclidean" else "average"
        drawn = sample_positions(rows, _GROWN_ON_ROWS, fitted.config.settings.seed)
        tree = fitted.config.method(method)(frozen_floats(rows[drawn]), 1, workers).hierarchy
        labels = labels[drawn[tree.leaves] if isinstance(tree, Tree) else drawn]
    assert tree is not None
    merges, k = tree.linkage(workers), partition.k
    counted = np.flatnonzero(smaller_sides(merges) >= least)
    if not len(counted):
        return None
    shown = counted[1 - min(max(_FEWEST_BRANCHES, k + 5), _MOST_BRANCHES) :]
    plot = draw(merges, shown, labels)
    shows_cut, is_tied = 1 < k <= len(shown) + 1, False
    if shows_cut:
        below, above = np.r_[0, merges[counted, 2]][[-k, 1 - k]].tolist()
        plot.upright((below + above) / 2, "guide")
        is_tied = below == above
    branches = len(shown) + 1
    return Dendrogram(plot, method, is_own, len(labels), branches, shows_cut, is_tied, least > 1)


def draw(merges: Floats, shown: np.ndarray, labels: Codes) -> Plot:
    """The merges `shown`, in rising order. Whatever hangs below them is drawn as one branch."""
    leaves, children = len(labels), merges[:, :2].astype(int).tolist()
    sizes = [1] * leaves + merges[:, 3].astype(int).tolist()
    heights = [0.0] * leaves + merges[:, 2].tolist()
    joints = (leaves + shown).tolist()

    # Each node's leaves are a run of `ordered`, from `starts[node]`.
    starts = [0] * len(sizes)
    for node in reversed(range(leaves, len(sizes))):
        first, second = children[node - leaves]
        starts[first], starts[second] = starts[node], starts[node] + sizes[first]
    ordered = labels[np.argsort(starts[:leaves])]

    def group_of(node: int) -> int:
        counts = np.bincount(ordered[starts[node] : starts[node] + sizes[node]])
        return int(counts.argmax()) if counts.max() >= _MOSTLY * sizes[node] else -1

    # The highest shown merge at or under each node, which steps over stray rows.
    highest, is_joint = [-1] * len(sizes), set(joints)
    for node, pair in enumerate(children, leaves):
        highest[node] = node if node in is_joint else max(highest[child] for child in pair)
    forks = {
        joint: [
            child if highest[child] < 0 else highest[child] for child in children[joint - leaves]
        ]
        for joint in joints
    }
    ends = [child for pair in forks.values() for child in pair if child not in is_joint]
    ends.sort(key=starts.__getitem__)

    x = Axis.over(say("dendrogram.height"), [0, max(heights[joint] for joint in joints)])
    ticks = [(float(row), figure(sizes[end])) for row, end in enumerate(ends)]
    y = Axis(say("dendrogram.rows"), len(ends) - 0.4, -0.6, ticks)
    plot = Plot(replace(x, start=x.start * 2), y, max(160, _ROW_PIXELS * len(ends)))
    places = {end: (0.0, float(row)) for row, end in enumerate(ends)}
    for joint, pair in forks.items():
        height, middle = heights[joint], sum(places[child][1] for child in pair) / 2
        places[joint] = height, middle
        for child in pair:
            start, row = places[child]
            plot.line([start, height, height], [row, row, middle], tint(group_of(child)))
    for row, end in enumerate(ends):
        if (group := group_of(end)) >= 0:
            plot.pin(x.start, row, figure(group), f"badge tiny {tint(group)}")
    return plot
