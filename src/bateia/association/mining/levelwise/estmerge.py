"""EstMerge (Srikant and Agrawal, 1995): leave uncounted what a generalisation will rule out.

A sample predicts which candidates have an infrequent generalisation. Those it was wrong about are
counted with the next size, so the sample changes the work but never the answer.
"""

import numpy as np

from bateia.association.data.baskets import Baskets
from bateia.association.data.itemset_rows import find_rows, row_order
from bateia.association.data.lattice import Stats
from bateia.association.data.listing import Counted, Listing, stacked
from bateia.association.data.taxonomy import substituted
from bateia.association.mining.job import Job
from bateia.association.mining.levelwise.candidates import count_candidates, next_candidates
from bateia.association.mining.levelwise.cumulate import ExtendedReader
from bateia.runtime.arrays import Codes, Ints

# A judgement, as is the tenth that is drawn from more baskets. It never changes the answer.
_SMALLEST_SAMPLE = 1000


def mine(job: Job, sample: Ints | None = None) -> tuple[Listing, Stats]:
    """Find all frequent sets of items and groups. `sample` fixes the sample, for tests."""
    total = len(job.baskets)
    if sample is None:
        drawn = min(total, max(_SMALLEST_SAMPLE, total // 10))
        sample = np.random.default_rng(job.seed).choice(total, drawn, replace=False)
    reader = ExtendedReader(job)
    sampled = job.taxonomy.extended(job.baskets.take(sample)).recoded(reader.ranks)
    parents = job.taxonomy.parents.take(reader.codes).recoded(reader.ranks)
    # Nine tenths of the count, at the sample's scale.
    expected_count = -(-9 * job.min_count * len(sample) // (10 * total))
    levels, late = [reader.singles], 0
    deferred = reader.singles.members[:0]
    work = [(job.distinct, job.distinct, 0, 0)]
    while True:
        itemsets = _candidates(job, reader, levels[-1], deferred)
        if not len(itemsets) and not len(deferred):
            break
        with job.counting(len(levels) + 1):
            estimates = count_candidates(sampled.blocks(job.workers), itemsets, job).counts
            specific, general = _generalisations(itemsets, parents)
            expected = estimates >= expected_count
            selected = np.ones(len(itemsets), np.bool_)
            selected[specific[~expected[general]]] = False
            selected |= expected
            counted, settled = reader.count([itemsets[selected], deferred])
        settled = settled.reaching(job.min_count)
        late += len(settled.counts)
        levels[-1:] = stacked([levels[-1], settled]), counted.reaching(job.min_count)
        job.admit(len(Listing(levels)))
        ruled_out = np.zeros(len(itemsets), np.bool_)
        ruled_out[selected] = counted.counts < job.min_count
        while len(below := specific[ruled_out[general] & ~ruled_out[specific]]):
            ruled_out[below] = True
        deferred = itemsets[~selected & ~ruled_out]
        if len(itemsets):
            chosen = len(counted.counts)
            dropped = len(itemsets) - chosen - len(deferred)
            work.append((len(itemsets), chosen, dropped, len(deferred)))
    names = "generated", "candidates", "dropped", "deferred"
    stats: Stats = dict(zip(names, map(list, zip(*work, strict=True)), strict=True))
    stats |= {"sample": len(sample), "found_late": late}
    return Listing.of(levels).relabelled(reader.codes), reader.stats() | stats


def _candidates(job: Job, reader: ExtendedReader, frequent: Counted, deferred: Codes) -> Codes:
    """Make the next candidates, from the frequent itemsets and those that may yet prove so."""
    if frequent.size >= job.max_size:
        return np.empty((0, frequent.size + 1), np.int32)
    subsets = np.concatenate([frequent.members, deferred])
    itemsets, _ = next_candidates(subsets[row_order(subsets)], job)
    return itemsets[find_rows(reader.related, itemsets) < 0] if frequent.size == 1 else itemsets


def _generalisations(itemsets: Codes, parents: Baskets) -> tuple[Ints, Ints]:
    """List the pairs of rows whose second is the first with one node replaced by a parent."""
    pairs = []
    for column in range(itemsets.shape[1]):
        specific, copies = substituted(itemsets, column, parents)
        general = find_rows(itemsets, np.sort(copies, axis=1))
        pairs.append(np.stack([specific, general])[:, general >= 0])
    specific, general = np.hstack(pairs)
    return specific, general
