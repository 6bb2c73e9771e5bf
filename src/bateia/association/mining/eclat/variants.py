"""Eclat, MaxEclat, Clique and MaxClique (Zaki, Parthasarathy, Ogihara and Li, 1997).

They are the four pairings of a way to cluster a class's atoms, whole or by cliques, with a way to
search a cluster, bottom-up for all itemsets or hybrid for the maximal ones.
"""

from collections import Counter
from collections.abc import Callable

import numpy as np

from bateia.association.data.itemset_rows import distinct_rows
from bateia.association.data.lattice import Stats
from bateia.association.data.listing import Listing, counted_items
from bateia.association.mining.depth_first.classes import Atoms, Classes, class_of, gather_records
from bateia.association.mining.depth_first.records import LOAD, no_records
from bateia.association.mining.eclat.bottom_up import bottom_up
from bateia.association.mining.eclat.cliques import PairGraph, whole_class
from bateia.association.mining.eclat.containment import uncontained
from bateia.association.mining.eclat.hybrid import hybrid
from bateia.association.mining.job import Job
from bateia.runtime.arrays import Codes, Flags

ClusterSearch = Callable[[Job, Atoms, Flags, Codes, int, Counter[str]], Codes]


def frequent(job: Job, *, by_cliques: bool) -> tuple[Listing, Stats]:
    """Run Eclat, or Clique."""
    found, stats = _search(job, by_cliques, bottom_up)
    return found.relabelled(job.ranking.codes), stats


def maximal(job: Job, *, by_cliques: bool) -> tuple[Listing, Stats]:
    """Run MaxEclat, or MaxClique. Items in no record are added, and contained sets dropped."""
    found, stats = _search(job, by_cliques, hybrid)
    alone = np.ones(len(job.ranking.codes), np.bool_)
    for part in found.parts:
        alone[part.members] = False
    distinct = [part.only(distinct_rows(part.members)) for part in found.parts]
    records = Listing.of([counted_items(job.ranking.counts).only(alone), *distinct])
    kept = uncontained(records, job).relabelled(job.ranking.codes)
    return kept, stats | {"records": len(records), "maximal": len(kept)}


def _search(job: Job, by_cliques: bool, search: ClusterSearch) -> tuple[Listing, Stats]:
    """Cluster and search every class. Return the itemsets, in ranks, and the counters."""
    clustering = PairGraph(job).cliques if by_cliques else whole_class

    def search_range(classes: Classes, items: range, room: int) -> tuple[Codes, Counter[str]]:
        records, work = no_records(), Counter[str]()
        for item in items:
            job.workers.raise_if_stopped()
            atoms = class_of(item, classes)
            clusters = clustering(atoms)
            sizes = clusters.sum(axis=1) + 1
            work["clusters"] += int((sizes > 2).sum())
            work["largest_cluster"] = max(work["largest_cluster"], int(sizes.max()))
            records = search(job, atoms, clusters, records, room, work)
            if records[LOAD] > room:
                break
        return records, work

    found, work = gather_records(job, search_range, job.occurrences)
    stats: Stats = {"passes": 2}
    for name in sorted({"intersections", "clusters"}.union(*work)):
        stats[name] = sum(part[name] for part in work)
    stats["largest_cluster"] = max((part["largest_cluster"] for part in work), default=0)
    return found, stats
