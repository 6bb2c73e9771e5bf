"""Read a taxonomy, and add its groups to the items of the baskets."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.arrays import Codes
from bateia.runtime.limits import Limits
from bateia.tables.baskets.coding import CodedBaskets, Item, Vocabulary, sorted_codes
from bateia.tables.baskets.in_python.lists import is_blank, is_integer
from bateia.tables.options import Reading
from bateia.tables.reading import files, frames
from bateia.tables.reading.sources import open_file, table_of
from bateia.tables.spelling import unify
from bateia.text import Message, say


class Group(NamedTuple):
    """A node that is no item. Two levels may each have a group of one name."""

    level: str
    name: Item


# An item is its code.
Node = int | Group
Edge = tuple[Node, Node]


def with_groups(baskets: CodedBaskets, taxonomy: Any, limits: Limits) -> tuple[CodedBaskets, Codes]:
    """The baskets in a vocabulary that has the groups too, and its rows (child, parent)."""
    vocabulary, notes = baskets.vocabulary, list(baskets.notes)
    if isinstance(taxonomy, Mapping):
        edges = list(_from_mapping(taxonomy, vocabulary))
    elif files.is_file(taxonomy) or frames.is_frame(taxonomy):
        edges = list(_from_levels(_levels(taxonomy, vocabulary, limits, notes), vocabulary))
    else:
        raise InputError(Message("taxonomy.unreadable", kind=type(taxonomy).__name__))
    present = np.unique(baskets.items).tolist()
    edges = _above(present, edges, vocabulary)
    if not edges:
        raise InputError(Message("taxonomy.no_match", items=_names(present[:3], vocabulary)))
    if loose := sorted(set(present).difference(*zip(*edges, strict=True))):
        notes.append(
            Message("taxonomy.ungrouped", count=len(loose), items=_names(loose, vocabulary))
        )
    if both := sorted({parent for _, parent in edges if isinstance(parent, int)}):
        notes.append(Message("taxonomy.item_and_group", items=_names(both, vocabulary)))
    groups = list(dict.fromkeys(parent for _, parent in edges if isinstance(parent, Group)))
    codes, wider = _widened(vocabulary, groups, notes)
    places: dict[Node, int] = {
        node: place for place, node in enumerate([*range(len(vocabulary)), *groups])
    }
    grouped = replace(baskets, items=codes[baskets.items], vocabulary=wider, notes=notes)
    return grouped, codes[[[places[child], places[parent]] for child, parent in edges]]


def _from_mapping(parents: Mapping[Any, Any], vocabulary: Vocabulary) -> Iterator[Edge]:
    """List the edges of a dictionary from each child to its parents.

    A name is one node, unless it is its own parent: that is an item named like its group.
    """
    pairs = [
        (_name(child), _name(parent))
        for child, above in parents.items()
        for parent in (above if isinstance(above, list | tuple | set | frozenset) else [above])
        if not is_blank(child) and not is_blank(parent)
    ]
    namesakes = {child for child, parent in pairs if child == parent}

    def node(name: Item) -> Node:
        code = None if name in namesakes else vocabulary.find(name)
        return Group(say("taxonomy.group"), name) if code is None else code

    for child, parent in sorted(pairs, key=str):
        if child != parent:
            yield node(child), node(parent)
        elif (code := vocabulary.find(child)) is not None:
            yield code, node(parent)


def _levels(
    data: Any, vocabulary: Vocabulary, limits: Limits, notes: list[Message]
) -> pl.DataFrame:
    # Opened once, since a pipe cannot be read again.
    source = open_file(data, Reading(), limits) if files.is_file(data) else frames.from_memory(data)
    table = replace(table_of(source, Reading(), limits), index=()).without_index()
    if table.cells.width < 2:
        raise InputError(Message("taxonomy.one_column"))
    if not table.is_file:
        return table.cells
    if table.origin != "parquet" and vocabulary.find(table.cells.columns[0]) is not None:
        table = table_of(source, Reading(header_row="none"), limits)
    notes += [Message("taxonomy.reading", note=note) for note in table.notes]
    items, *groups = table.cells
    return pl.DataFrame([items, *(unify(names.cast(pl.String))[0] for names in groups)])


def _from_levels(levels: pl.DataFrame, vocabulary: Vocabulary) -> Iterator[Edge]:
    forgiving = replace(vocabulary, loose=True)
    for item, *names in levels.iter_rows():
        if not is_blank(item) and (code := forgiving.find(_name(item))) is not None:
            named = zip(levels.columns[1:], names, strict=True)
            path = [Group(level, _name(name)) for level, name in named if not is_blank(name)]
            yield from pairwise([code, *path])


def _name(value: Any) -> Item:
    if is_integer(value):
        return int(value)
    if not isinstance(value, str | Real):
        raise InputError(Message("taxonomy.bad_name", value=value))
    return str(value)


def _names(nodes: Iterable[Node], vocabulary: Vocabulary) -> list[Item]:
    return [node.name if isinstance(node, Group) else vocabulary.names[node] for node in nodes]


def _above(items: list[int], edges: list[Edge], vocabulary: Vocabulary) -> list[Edge]:
    """The distinct edges on the way up from these items."""
    parents: dict[Node, list[Node]] = {}
    for child, parent in dict.fromkeys(edges):
        parents.setdefault(child, []).append(parent)
    try:
        downwards = list(TopologicalSorter(parents).static_order())
    except CycleError as cycle:
        raise InputError(
            Message("taxonomy.cycle", names=_names(cycle.args[1], vocabulary))
        ) from None
    reached: set[Node] = set(items)
    for node in reversed(downwards):
        if node in reached:
            reached.update(parents.get(node, ()))
    return [(child, parent) for child in parents if child in reached for parent in parents[child]]


def _widened(
    vocabulary: Vocabulary, groups: list[Group], notes: list[Message]
) -> tuple[Codes, Vocabulary]:
    """The new code of each item and then of each group, and the vocabulary of them all."""
    items: list[Item] = vocabulary.names.to_list()
    uses = Counter(map(str, [*items, *(group.name for group in groups)]))
    names = [group.name for group in groups]
    renamed = []
    for place, group in enumerate(groups):
        if uses[str(group.name)] > 1:
            name = f"{group.name} ({group.level})"
            while name in uses:
                name += f" ({group.level})"
            names[place], uses[name] = name, 1
            renamed.append(name)
    if renamed:
        notes.append(Message("taxonomy.renamed", count=len(renamed), names=renamed))
    if isinstance(items[0], int) and not all(isinstance(name, int) for name in names):
        notes.append(Message("taxonomy.as_text"))
    kind = int if all(isinstance(name, int) for name in items + names) else str
    codes, distinct = sorted_codes(pl.Series(list(map(kind, items + names))))
    products = vocabulary.product_codes
    if products is not None:
        unsorted = pl.Series([*map(str, products), *map(str, names)])
        products = unsorted.gather(np.argsort(codes))
    return codes, replace(vocabulary, names=distinct, product_codes=products)
