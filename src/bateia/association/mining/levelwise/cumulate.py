"""Cumulate (Srikant and Agrawal, 1995): Apriori on baskets that gain their items' ancestors.

A basket gains only the ancestors that some candidate holds. No node is paired with its own
ancestor, and the prune then keeps such pairs out of every longer candidate.
"""

import numpy as np

from bateia.association.data.baskets import Baskets, end_to_end, ranks_of, rarest_first
from bateia.association.data.itemset_rows import find_rows
from bateia.association.data.lattice import PrefixTree, Stats
from bateia.association.data.listing import Counted, Listing, counted_items
from bateia.association.data.taxonomy import Taxonomy
from bateia.association.mining.job import Job
from bateia.association.mining.levelwise.apriori import level_by_level
from bateia.association.mining.levelwise.candidates import count_leaves, prefix_tree
from bateia.association.mining.pairs import frequent_pairs
from bateia.runtime.arrays import Codes, Flags, Ints


def mine(job: Job) -> tuple[Listing, Stats]:
    """Find all frequent sets of items and groups."""
    reader = ExtendedReader(job)
    unrelated_pairs = len(reader.codes) * (len(reader.codes) - 1) // 2 - len(reader.related)

    def pairs() -> Counted:
        if not unrelated_pairs:
            return Counted(reader.related[:0], np.empty(0, np.int32))
        relatives = np.bincount(reader.related.ravel(), minlength=len(reader.codes))
        baskets = reader.gathered(np.flatnonzero(relatives < len(reader.codes) - 1))
        found = frequent_pairs(baskets, len(reader.codes), job)
        return found.only(find_rows(reader.related, found.members) < 0)

    found, joins, candidates = level_by_level(
        job, reader.singles, pairs, lambda itemsets: reader.count([itemsets])[0]
    )
    if len(candidates) > 1:
        candidates[1] = unrelated_pairs
    stats: Stats = {"joined": joins, "candidates": [count for count in candidates if count]}
    return found.relabelled(reader.codes), reader.stats() | stats


class ExtendedReader:
    """Makes passes over the baskets, adding ancestors as it reads them.

    Building one is the first pass, which counts and ranks the nodes. Itemsets are then written in
    ranks.
    """

    def __init__(self, job: Job) -> None:
        self._job = job
        self._blocks = job.baskets.blocks(job.workers)
        self._is_group = np.bincount(job.taxonomy.edges[:, 1], minlength=job.distinct) > 0
        self._ancestors_used = [int(self._is_group.sum())]
        counts = np.sum(self._blocks.map(_count_nodes, job.taxonomy), axis=0)
        self.codes = rarest_first(counts, job.min_count)
        self.ranks = ranks_of(self.codes, job.distinct)
        self.singles = counted_items(counts[self.codes])
        self.related = job.taxonomy.related_pairs(self.ranks)

    def gathered(self, needed: Ints) -> Baskets:
        """Read all the baskets, with these nodes only."""
        lineages = self._start_pass(needed)
        return end_to_end(self._blocks.map(_extended, lineages, self._job.distinct))

    def count(self, levels: list[Codes]) -> list[Counted]:
        """Count candidates of any sizes, in one pass."""
        lineages = self._start_pass(np.concatenate([np.unique(level) for level in levels]))
        trees = [prefix_tree(level) for level in levels]
        job = self._job
        parts = self._blocks.map(_count_block, lineages, trees, job.distinct, job.workers.stopped)
        totals = (sum(counts[1:], counts[0]) for counts in zip(*parts, strict=True))
        return list(map(Counted, levels, totals))

    def stats(self) -> Stats:
        return {
            "passes": len(self._ancestors_used),
            "ancestor_pairs_removed": len(self.related),
            "ancestors_in_use": self._ancestors_used,
        }

    def _start_pass(self, needed: Ints) -> Baskets:
        """List what each item is read as: the needed ones of itself and its ancestors."""
        ranks = np.full_like(self.ranks, -1)
        ranks[self.codes[needed]] = needed
        self._ancestors_used.append(int(self._is_group[ranks >= 0].sum()))
        return self._job.taxonomy.lineages.recoded(ranks)


def _count_nodes(baskets: Baskets, taxonomy: Taxonomy) -> Ints:
    return taxonomy.extended(baskets).count_items(taxonomy.nodes)


def _extended(baskets: Baskets, lineages: Baskets, distinct: int) -> Baskets:
    return baskets.replaced(lineages).tidied(distinct)


def _count_block(
    baskets: Baskets, lineages: Baskets, trees: list[PrefixTree], distinct: int, stopped: Flags
) -> list[Codes]:
    """Add the ancestors to one block of baskets, and count the leaves of each tree in it."""
    extended = _extended(baskets, lineages, distinct)
    return [count_leaves(extended, tree, distinct, stopped) for tree in trees]
