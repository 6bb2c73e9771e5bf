"""Candidate itemsets: made by join and prune, counted in one pass over the baskets.

Itemsets come and go as matrices in lexicographic order.
"""

import numpy as np

from bateia.association.data.baskets import Baskets
from bateia.association.data.lattice import Level, PrefixTree, as_tree, find_child
from bateia.association.data.listing import Counted
from bateia.association.mining.job import Job
from bateia.runtime.arrays import Codes, Flags, Index, Ints
from bateia.runtime.blocks import Blocks, spans
from bateia.runtime.jit import kernel, kernel_part

# Past this many children for each item of a basket, looking the items up beats trying them all. A
# judgement, which affects speed alone.
_SCANNED_CHILDREN = 12
# A judgement: the most nodes to visit between two checks for Ctrl-C.
_NODES_AT_ONCE = 200_000_000


def prefix_tree(itemsets: Codes) -> PrefixTree:
    """Build the tree whose leaves are these itemsets, in order."""
    opens = np.arange(len(itemsets)) == 0
    parents = np.zeros(len(itemsets), np.int32)
    levels = []
    for column in itemsets.T:
        opens[1:] |= column[1:] != column[:-1]
        firsts = np.flatnonzero(opens)
        levels.append(Level(parents[firsts], column[firsts], np.zeros(len(firsts), np.int32)))
        parents = np.cumsum(opens, dtype=np.int32) - 1
    return as_tree(levels, 0)


def next_candidates(frequent: Codes, job: Job) -> tuple[Codes, int]:
    """Make the itemsets one item longer whose every subset is frequent, and count the joins."""
    tree, at_most = prefix_tree(frequent), min(job.limits.itemsets, 2**31 - 2)
    # Pages that are never written cost no memory.
    siblings = np.diff(tree.bounds[tree.level_starts[-3] :]).astype(np.int64)
    found = np.empty((min(int(siblings @ (siblings - 1)) // 2, at_most), 2), np.int32)
    count, pairs_joined = _join_and_prune(tree, found)
    job.admit(count)
    leaves, items = found[:count].T
    return np.column_stack([frequent.take(leaves, axis=0), items]), pairs_joined


def count_candidates(blocks: Blocks[Baskets], candidates: Codes, job: Job) -> Counted:
    """Count the baskets that hold each candidate, in one pass."""
    parts = blocks.map(count_leaves, prefix_tree(candidates), job.distinct, job.workers.stopped)
    return Counted(candidates, sum(parts[1:], parts[0]))


def count_leaves(baskets: Baskets, tree: PrefixTree, distinct: int, stopped: Flags) -> Codes:
    """Count the baskets that hold each leaf of the tree."""
    counts = np.zeros(tree.level_starts[-1] - tree.level_starts[-2], np.int32)
    for batch in short_batches(baskets, tree):
        if not stopped[0]:
            _count(batch.items, batch.bounds, tree, distinct, counts)
    return counts


def short_batches(baskets: Baskets, tree: PrefixTree) -> list[Baskets]:
    """Split the baskets into batches that are sure to match quickly, so that Ctrl-C works."""
    at_once = max(1, _NODES_AT_ONCE // len(tree.items))
    return [baskets[span] for span in spans(len(baskets), at_once)]


@kernel
def _join_and_prune(tree: PrefixTree, found: Codes) -> tuple[int, int]:
    """Store each candidate as a leaf and an item. Return how many, or more than fit; and joins."""
    size = len(tree.level_starts) - 2
    members = np.empty(size, np.int64)
    subsets = np.empty(size - 1, np.int64)
    count = pairs_joined = 0
    for node in range(tree.level_starts[-2], tree.level_starts[-1]):
        last_sibling = tree.bounds[tree.parents[node] + 1] - 1
        if node == last_sibling:
            continue
        pairs_joined += last_sibling - node
        ancestor = node
        for position in range(size - 1, -1, -1):
            members[position], ancestor = tree.items[ancestor], tree.parents[ancestor]
        for left_out in range(size - 1):
            subsets[left_out] = 0
            for position in range(size):
                if position != left_out and subsets[left_out] >= 0:
                    subsets[left_out] = find_child(tree, subsets[left_out], members[position])
        for sibling in range(node + 1, last_sibling + 1):
            for subset in subsets:
                if subset < 0 or find_child(tree, subset, tree.items[sibling]) < 0:
                    break
            else:
                if count == len(found):
                    return count + 1, pairs_joined
                found[count, 0] = node - tree.level_starts[-2]
                found[count, 1] = tree.items[sibling]
                count += 1
    return count, pairs_joined


@kernel
def matching_space(tree: PrefixTree, distinct: int) -> tuple[Codes, Codes, Codes]:
    """Allocate what `match` needs: each item's node under the root, item marks, and a queue."""
    first_nodes = np.zeros(distinct, np.int32)
    for node in range(1, tree.level_starts[2]):
        first_nodes[tree.items[node]] = node
    return first_nodes, np.zeros(distinct, np.int32), np.empty(len(tree.items) + 1, np.int32)


@kernel_part
def match(
    items: Codes,
    start: int,
    stop: int,
    tree: PrefixTree,
    first_nodes: Codes,
    held: Codes,
    queue: Codes,
) -> tuple[Index, Index]:
    """Queue the leaves that the basket `items[start:stop]` holds, and return their range."""
    first_leaf = tree.level_starts[-2]
    head = top = 0
    if stop - start < len(tree.level_starts) - 2:
        return head, top
    for at in range(start, stop):
        item = np.uint32(items[np.uint64(at)])
        held[item] = 1
        queue[np.uint64(top)] = first_nodes[item]
        top += int(first_nodes[item] > 0)
    while head < top and queue[np.uint64(head)] < first_leaf:
        node = queue[np.uint64(head)]
        head += 1
        first, last = tree.bounds[np.uint32(node)], tree.bounds[np.uint32(node + 1)]
        if last - first > _SCANNED_CHILDREN * (stop - start):
            for at in range(start, stop):
                queue[np.uint64(top)] = find_child(tree, node, items[np.uint64(at)])
                top += int(queue[np.uint64(top)] > 0)
        else:
            for child in range(first, last):
                queue[np.uint64(top)] = child
                top += held[np.uint32(tree.items[np.uint64(child)])]
    for at in range(start, stop):
        held[np.uint32(items[np.uint64(at)])] = 0
    return head, top


@kernel
def _count(items: Codes, bounds: Ints, tree: PrefixTree, distinct: int, counts: Codes) -> None:
    first_leaf = tree.level_starts[-2]
    first_nodes, held, queue = matching_space(tree, distinct)
    for basket in range(len(bounds) - 1):
        head, top = match(items, bounds[basket], bounds[basket + 1], tree, first_nodes, held, queue)
        for at in range(head, top):
            counts[np.uint64(queue[np.uint64(at)] - first_leaf)] += 1
