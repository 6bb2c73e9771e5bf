"""Put rules on different rows of a table before those that describe the same rows again.

Columns often repeat each other: a customer with no internet has no backup, no streaming and no
support either. Such rules share no item, so only their rows show that they say one thing.
"""

from operator import add

import numpy as np

from bateia.association.data.baskets import Baskets, ranks_of
from bateia.association.data.lattice import PrefixTree
from bateia.association.data.strata import SizedBaskets
from bateia.association.data.taxonomy import Taxonomy
from bateia.association.rules.generation import RuleSet
from bateia.runtime.arrays import Codes, Ints, Words
from bateia.runtime.bits import count_ones
from bateia.runtime.jit import kernel

# These three are judgements. The first bounds the work, which grows with its square.
COMPARED = 500
_SAME_ROWS = 0.5  # of the rows in either subgroup, the share that is in both
_INSIDE = 0.9  # of a subgroup's rows, the share that is in another

_NEW, _NARROWER, _REPEATED = range(3)


def distinct_first(rules: RuleSet, source: SizedBaskets) -> Ints:
    """Order the rules: those on a new subgroup, those that narrow one, and then the others.

    A rule's subgroup is the rows with its "if" side. Each part keeps its order.
    """
    if len(rules) < 2:
        return np.arange(len(rules))
    firsts = np.sort(np.unique(rules.antecedents, return_index=True)[1])[:COMPARED]
    shared = shared_rows(rules, rules.antecedents[firsts], source)
    sizes = shared.diagonal()
    are_alike = shared >= _SAME_ROWS * (sizes[:, None] + sizes - shared)
    is_inside = shared >= _INSIDE * sizes[:, None]
    turns = np.full(len(rules), _REPEATED)
    told: list[int] = []
    for subgroup, position in enumerate(firsts):
        if not are_alike[subgroup, told].any():
            turns[position] = _NARROWER if is_inside[subgroup, told].any() else _NEW
            told.append(subgroup)
    return np.argsort(turns, kind="stable")


def shared_rows(rules: RuleSet, nodes: Codes, source: SizedBaskets) -> Ints:
    """Count, for each two of these itemsets, the rows that hold both."""
    codes = rules.lattice.codes
    lower: Ints = source.blocks.reduce(_in_block, add, source.taxonomy, rules.tree, codes, nodes)
    return lower + np.tril(lower, -1).T


def _in_block(
    baskets: Baskets, taxonomy: Taxonomy, tree: PrefixTree, codes: Codes, nodes: Codes
) -> Ints:
    shared = np.zeros((len(nodes), len(nodes)), np.int64)
    ranks = ranks_of(codes, taxonomy.nodes)
    for piece in baskets.pieces():
        _add_shared(nodes, tree, taxonomy.extended(piece).bitsets(ranks, len(codes)), shared)
    return shared


@kernel
def _add_shared(nodes: Codes, tree: PrefixTree, holders: Words, shared: Ints) -> None:
    """Add to the lower triangle of `shared`. `holders` has a bitset of rows for each item."""
    words = holders.shape[1]
    rows = np.empty((len(nodes), words), np.uint64)
    for at in range(len(nodes)):
        for word in range(words):
            rows[at, word] = ~np.uint64(0)
        node = nodes[at]
        while node:
            for word in range(words):
                rows[at, word] &= holders[tree.items[node], word]
            node = tree.parents[node]
        for other in range(at + 1):
            ones = np.uint64(0)
            for word in range(words):
                ones += count_ones(rows[at, word] & rows[other, word])
            shared[at, other] += np.int64(ones)
