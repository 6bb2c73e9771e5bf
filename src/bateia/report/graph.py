"""The strongest rules as arrows between items, which stand in a column so that no names collide."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from bateia.tables.baskets.coding import Item

_MOST_ITEMS, _MOST_ARROWS = 20, 30
_WIDTH, _ROW_PIXELS = 170, 28


class Arrow(NamedTuple):
    path: str
    thickness: float
    rule: dict[str, Any]


class Graph(NamedTuple):
    items: list[Item]
    arrows: list[Arrow]
    rules: int
    width: int = _WIDTH
    row: int = _ROW_PIXELS


def graph(rules: Sequence[dict[str, Any]]) -> Graph:
    """From the first rules, for as long as their items and arrows fit."""
    arrows: dict[tuple[Item, Item], dict[str, Any]] = {}
    drawn = 0
    for rule in rules:
        pairs = [(source, target) for source in rule["antecedent"] for target in rule["consequent"]]
        more = arrows | {pair: rule for pair in pairs if pair not in arrows}
        if len(more) > _MOST_ARROWS or len({item for pair in more for item in pair}) > _MOST_ITEMS:
            break
        arrows, drawn = more, drawn + 1
    items = _neighbours_together(list(arrows))
    rows = {item: row for row, item in enumerate(items)}
    return Graph(
        items,
        [
            Arrow(_arc(rows[source], rows[target]), round(1 + 4 * rule["confidence"], 1), rule)
            for (source, target), rule in arrows.items()
        ],
        drawn,
    )


def _neighbours_together(pairs: list[tuple[Item, Item]]) -> list[Item]:
    """Depth first, each connected set from its least connected item."""
    neighbours: dict[Item, list[Item]] = defaultdict(list)
    for source, target in pairs:
        neighbours[source].append(target)
        neighbours[target].append(source)
    degrees = Counter(item for pair in pairs for item in pair)
    order: list[Item] = []
    for first in neighbours:
        waiting = [first]
        while waiting:
            if (item := waiting.pop()) not in order:
                order.append(item)
                waiting += sorted(neighbours[item], key=degrees.__getitem__, reverse=True)
    return order


def _arc(source: int, target: int) -> str:
    """Arrows that point up swing a little wider, to clear those that point down."""
    start, end = _ROW_PIXELS * (source + 0.5) + 4, _ROW_PIXELS * (target + 0.5) - 4
    swing = (abs(source - target) / _MOST_ITEMS) ** 0.55 * 190 + (22 if target < source else 6)
    bend, edge = _WIDTH - 14 - swing, _WIDTH - 4
    return f"M{edge} {start:g}C{bend:.0f} {start:g} {bend:.0f} {end:g} {edge - 10} {end:g}"
