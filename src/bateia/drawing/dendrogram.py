"""The top of a hierarchy, drawn from left to right. No recursion: a tree may be one long chain."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bateia.clustering.hierarchy.linkage import smaller_sides
from bateia.clustering.partition import label_counts
from bateia.drawing.chart import Axis, Plot
from bateia.drawing.colours import tint
from bateia.facts.pictures import GroupTree
from bateia.runtime.arrays import Codes, Floats
from bateia.text import say
from bateia.text.figures import figure

# Judgements of what a reader can follow.
_FEWEST_BRANCHES, _MOST_BRANCHES = 20, 70
_MOSTLY = 0.8
_ROW_PIXELS = 19


class Dendrogram(NamedTuple):
    plot: Plot
    branches: int
    shows_cut: bool
    is_tied: bool
    """Whether the cut parts some branches, but not all, that join at its very height."""


def dendrogram(tree: GroupTree, k: int) -> Dendrogram | None:
    """Draw the highest merges, and the cut into k groups if it lies among them."""
    merges, labels = tree.merges, tree.labels
    counted = np.flatnonzero(smaller_sides(merges) >= tree.least_group)
    if not len(counted):
        return None
    shown = counted[1 - min(max(_FEWEST_BRANCHES, k + 5), _MOST_BRANCHES) :]
    plot = draw(merges, shown, labels)
    shows_cut, is_tied = 1 < k <= len(shown) + 1, False
    if shows_cut:
        below, above = np.r_[0, merges[counted, 2]][[-k, 1 - k]].tolist()
        plot.upright((below + above) / 2, "guide")
        is_tied = below == above
    return Dendrogram(plot, len(shown) + 1, shows_cut, is_tied)


def draw(merges: Floats, shown: np.ndarray, labels: Codes) -> Plot:
    """Draw the merges `shown`, in rising order. Whatever hangs below them is one branch."""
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
        counts = label_counts(ordered[starts[node] : starts[node] + sizes[node]])
        return int(counts.argmax()) - 1 if counts.max() >= _MOSTLY * sizes[node] else -1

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
