"""An item's class, ready to search: the itemsets whose rarest item it is."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bateia.association.data.listing import Listing
from bateia.association.data.occurrences import (
    Occurrences,
    count_extensions,
    item_ranges,
    suffix_room,
)
from bateia.association.mining.depth_first.projection import project, set_bits
from bateia.association.mining.depth_first.records import LOAD, MOST_LOAD, listed
from bateia.association.mining.job import Job
from bateia.runtime.arrays import Codes, Ints, Words
from bateia.runtime.jit import kernel
from bateia.runtime.limits import limit_error
from bateia.text import Message


class Atoms(NamedTuple):
    """Holds the later items that are frequent with `item`, each with the pair's count and bitset.

    The bitsets span only the baskets that hold `item`. A basket in word w weighs `1 << shifts[w]`,
    and `local[local_bounds[b]:local_bounds[b + 1]]` lists the atoms of basket b, as `project`
    writes them.
    """

    item: int
    item_count: int
    items: Codes
    counts: Codes
    bits: Words
    shifts: Words
    local: Codes
    local_bounds: Codes
    pairs_in_baskets: int


class Classes(NamedTuple):
    """Holds what one thread needs to make classes. Each reuses the arrays of the one before."""

    item_counts: Ints
    occurrences: Occurrences
    min_count: int
    tally: Ints
    scratch: Codes


Search = Callable[[Classes, range, int], tuple[Codes, Counter[str]]]
"""Given the items whose classes to search and the load allowed: the records, and counters."""


def gather_records(
    job: Job, search: Search, index: Occurrences
) -> tuple[Listing, list[Counter[str]]]:
    """Search all classes on threads. Return the itemsets, in ranks, and each range's counters."""
    counts = job.item_counts[job.frequent_items]
    loads: list[int] = []

    def search_range(items: range) -> tuple[Codes, Counter[str]]:
        tally = np.zeros(len(counts) + 1, np.int64)
        scratch = np.zeros((3, len(counts) + 1), np.int32)
        room = min(job.limits.itemsets - sum(loads), MOST_LOAD)
        records, work = search(Classes(counts, index, job.min_count, tally, scratch), items, room)
        if records[LOAD] > room:
            raise limit_error(job.limits, "itemsets")
        loads.append(int(records[LOAD]))
        return records, work

    parts = job.workers.map(search_range, item_ranges(len(counts)), Message("progress.mining"))
    job.admit(sum(loads))
    return listed([records for records, _ in parts], len(counts)), [work for _, work in parts]


@kernel
def class_of(item: int, classes: Classes) -> Atoms:
    """Find an item's frequent extensions, and make a bitset of its baskets for each."""
    item_counts, index, min_count, tally, scratch = classes
    extensions, counts = scratch[0], scratch[1]
    suffixes = np.empty(suffix_room(index), np.int32)
    width = count_extensions(item, index, min_count, suffixes, tally, extensions, counts)
    searched = width if width > 1 else 0
    local, local_bounds, shifts, words, pairs = project(item, index, suffixes, scratch, searched)
    bits = np.empty((width, words), np.uint64)
    set_bits(width, local, local_bounds, bits)
    items, counts = extensions[:width], counts[:width]
    return Atoms(item, item_counts[item], items, counts, bits, shifts, local, local_bounds, pairs)
