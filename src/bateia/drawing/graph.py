"""The strongest rules as arrows between items, which stand in columns so that no names collide."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from bateia.tables.baskets.coding import Item

Pair = tuple[Item, Item]

# These are display limits.
_MOST_ITEMS = 36
_LARGEST_FAMILY = 16
MOST_ARROWS = 32
_ROW_PIXELS = 30
_HEAD_PIXELS = 10


class Arrow(NamedTuple):
    """A Bézier curve from one item to another, and the rule that it stands for."""

    curve: list[tuple[float, float]]
    thickness: float
    rule: dict[str, Any]

    @property
    def path(self) -> str:
        """The curve in the notation of SVG."""
        start, *rest = (f"{x:g} {y:g}" for x, y in self.curve)
        return f"M{start}C{' '.join(rest)}"


class Family(NamedTuple):
    """Items that arrows connect, one a row. Arrows lie to the left of x = 0."""

    items: list[Item]
    arrows: list[Arrow]


class Graph(NamedTuple):
    """The families, how many rules they show, and the pixels that arrows and rows take."""

    families: list[Family]
    rules: int
    width: int
    row: int = _ROW_PIXELS


def graph(rules: Sequence[dict[str, Any]]) -> Graph:
    """Draw the first rules, for as long as their items and arrows fit."""
    arrows: dict[Pair, dict[str, Any]] = {}
    drawn = 0
    for rule in rules[:MOST_ARROWS]:
        pairs = [(source, target) for source in rule["antecedent"] for target in rule["consequent"]]
        more = arrows | {pair: rule for pair in pairs if pair not in arrows}
        sizes = [len(items) for items in _connected(list(more))]
        if len(more) > MOST_ARROWS or sum(sizes) > _MOST_ITEMS or max(sizes) > _LARGEST_FAMILY:
            break
        arrows, drawn = more, drawn + 1
    connected = sorted(_connected(list(arrows)), key=len, reverse=True)
    longest = len(connected[0]) - 1 if connected else 0
    width = round(0.75 * _swing(-longest)) + _HEAD_PIXELS
    return Graph([_family(items, arrows) for items in connected], drawn, width)


def _connected(pairs: list[Pair]) -> list[list[Item]]:
    """List each connected set in depth-first order, which keeps neighbours near each other."""
    neighbours: dict[Item, list[Item]] = defaultdict(list)
    for source, target in pairs:
        neighbours[source].append(target)
        neighbours[target].append(source)
    found: list[list[Item]] = []
    for first in neighbours:
        if any(first in items for items in found):
            continue
        found.append([])
        waiting = [first]
        while waiting:
            if (item := waiting.pop()) not in found[-1]:
                found[-1].append(item)
                waiting += sorted(neighbours[item], key=lambda other: -len(neighbours[other]))
    return found


def _family(items: list[Item], arrows: dict[Pair, dict[str, Any]]) -> Family:
    """Draw the arrows among these items, the thicker the more confident."""
    drawn = [
        Arrow(_arc(*map(items.index, pair)), round(1 + 3 * rule["confidence"], 1), rule)
        for pair, rule in arrows.items()
        if pair[0] in items
    ]
    return Family(items, drawn)


def _arc(source: int, target: int) -> list[tuple[float, float]]:
    """Give the ends and control points of an arrow between two rows."""
    start, end = _ROW_PIXELS * (source + 0.5) + 5, _ROW_PIXELS * (target + 0.5) - 4
    bend = -_swing(target - source)
    return [(0, start), (bend, start), (bend, end), (-_HEAD_PIXELS, end)]


def _swing(rows: int) -> int:
    """Say how far an arrow bends. One that points up bends further, to clear those going down."""
    return round(38 * math.pow(abs(rows), 0.55)) + (14 if rows < 0 else 0)
