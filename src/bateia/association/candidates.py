"""Candidate itemsets: made by join and prune, counted in one pass over the baskets."""

import numpy as np

from bateia.association.baskets import Baskets
from bateia.association.lattice import Level, Tree, as_tree, find_child
from bateia.runtime.arrays import Codes, Ints
from bateia.runtime.blocks import Blocks
from bateia.runtime.jit import kernel


def next_candidates(levels: list[Level], at_most: int) -> tuple[Level | None, int]:
    """Itemsets one item longer whose every subset is in `levels`, and how many were joined.

    None if there are more than `at_most`.
    """
    tree = as_tree(levels, 0)
    count, _ = _join_and_prune(tree, np.empty((2, 0), np.int32), at_most)
    if count > at_most:
        return None, 0
    found = np.empty((2, count), np.int32)
    _, pairs_joined = _join_and_prune(tree, found, at_most)
    return Level(found[0], found[1], np.zeros(count, np.int32)), pairs_joined


def count_candidates(blocks: Blocks[Baskets], levels: list[Level], candidates: Level) -> Level:
    """Match every basket against a prefix tree that holds only the paths to the candidates."""
    paths = [candidates]
    for level in reversed(levels):
        needed, parents = np.unique(paths[0].parents, return_inverse=True)
        paths[0] = Level(parents.astype(np.int32), paths[0].items, paths[0].counts)
        paths.insert(0, level[needed])
    parts = blocks.map(_count_block, as_tree(paths, 0), len(levels[0]))
    return Level(candidates.parents, candidates.items, sum(parts[1:], parts[0]))


def _count_block(baskets: Baskets, tree: Tree, distinct: int) -> Codes:
    return _match(baskets.items, baskets.bounds, tree, distinct)


@kernel
def _join_and_prune(tree: Tree, found: Codes, at_most: int) -> tuple[int, int]:
    """Count the candidates and the joins. Candidates are stored as far as `found` has room."""
    size = len(tree.level_starts) - 2
    members = np.empty(size, np.int64)
    subsets = np.empty(size - 1, np.int64)
    count = pairs_joined = 0
    for node in range(tree.level_starts[-2], tree.level_starts[-1]):
        ancestor = node
        for position in range(size - 1, -1, -1):
            members[position], ancestor = tree.items[ancestor], tree.parents[ancestor]
        for left_out in range(size - 1):
            subsets[left_out] = 0
            for position in range(size):
                if position != left_out:
                    subsets[left_out] = find_child(tree, subsets[left_out], members[position])
        for sibling in range(node + 1, tree.bounds[tree.parents[node] + 1]):
            pairs_joined += 1
            for subset in subsets:
                if find_child(tree, subset, tree.items[sibling]) < 0:
                    break
            else:
                if count < found.shape[1]:
                    found[0, count] = node - tree.level_starts[-2]
                    found[1, count] = tree.items[sibling]
                count += 1
        if count > at_most:
            break
    return count, pairs_joined


@kernel
def _match(items: Codes, bounds: Ints, tree: Tree, distinct: int) -> Codes:
    first_leaf = tree.level_starts[-2]
    counts = np.zeros(tree.level_starts[-1] - first_leaf, np.int32)
    first_nodes = np.zeros(distinct, np.int32)
    for node in range(1, tree.level_starts[2]):
        first_nodes[tree.items[node]] = node
    held = np.zeros(distinct, np.int32)
    pending = np.empty(first_leaf + 1, np.int32)
    for basket in range(len(bounds) - 1):
        top = 0
        for at in range(bounds[basket], bounds[basket + 1]):
            held[items[at]] = 1
            pending[top] = first_nodes[items[at]]
            top += int(pending[top] > 0)
        while top:
            top -= 1
            first, stop = tree.bounds[pending[top]], tree.bounds[pending[top] + 1]
            for child in range(first, stop):
                if held[np.uint32(tree.items[np.uint64(child)])]:
                    if child >= first_leaf:
                        counts[child - first_leaf] += 1
                    else:
                        pending[top] = child
                        top += 1
        for at in range(bounds[basket], bounds[basket + 1]):
            held[items[at]] = 0
    return counts
