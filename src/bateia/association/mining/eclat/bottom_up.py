"""The bottom-up search of Eclat and Clique, which tests and lists every frequent itemset."""

from collections import Counter

import numpy as np

from bateia.association.mining.depth_first.classes import Atoms
from bateia.association.mining.depth_first.projection import intersect
from bateia.association.mining.depth_first.records import LOAD, USED, with_record, with_rows
from bateia.association.mining.depth_first.stack import BITS, CURSOR, ITEM, STOP, put, search_space
from bateia.association.mining.job import Job
from bateia.runtime.arrays import Codes, Flags, Index
from bateia.runtime.jit import kernel

# A judgement: the table of tested itemsets may take 256 MB. Past it, the class is searched whole.
_TABLE_WORDS = 2**25
_WORDS_PER_ENTRY = 4


def bottom_up(
    job: Job, atoms: Atoms, clusters: Flags, records: Codes, room: int, work: Counter[str]
) -> Codes:
    """Search each cluster, which is a row of flags over the atoms."""
    header = records[USED], records[LOAD]
    # A longer itemset has more subsets than the limit allows.
    too_long = (job.limits.itemsets + 1).bit_length()
    records, intersections, hits, finished = _search(
        atoms, clusters, job.min_count, job.max_size,
        too_long, _TABLE_WORDS, records, room, job.workers.stopped,
    )  # fmt: skip
    work["intersections"] += intersections
    if len(clusters) > 1:
        work["table_hits"] += hits
    if finished:
        return records
    records[USED], records[LOAD] = header
    return bottom_up(job, atoms, np.ones_like(clusters[:1]), records, room, work)


@kernel
def _search(
    atoms: Atoms,
    clusters: Flags,
    min_count: int,
    max_size: int,
    too_long: int,
    table_room: int,
    records: Codes,
    room: int,
    stopped: Flags,
) -> tuple[Codes, int, int, bool]:
    """List the frequent itemsets of each cluster, unless the table of tests outgrows its room.

    Clusters overlap, so with several of them every test is kept in a table. Its key is an itemset's
    row of `bits` and one more item; its value is the new row and the count.
    """
    stack, bits, frames, path = search_space(atoms)
    width = len(atoms.items)
    records = with_record(records, path, np.int64(1), np.int64(atoms.item_count))
    for atom in range(width if max_size > 1 else 0):
        path[1] = atoms.items[atom]
        records = with_record(records, path, np.int64(2), np.int64(atoms.counts[atom]))
    remembers = len(clusters) > 1
    tested: dict[Index, Index] = {np.int64(-1): np.int64(0)}
    free_row = width
    intersections = hits = 0
    for cluster in range(len(clusters) if max_size > 2 else 0):
        top = 0
        for atom in range(width):
            put(stack, top, atom, atoms.items[atom], atoms.counts[atom])
            top += int(clusters[cluster, atom])
        depth, frames[0, CURSOR], frames[0, STOP] = 0, 0, top
        while depth >= 0 and records[LOAD] <= room and not stopped[0]:
            own, stop = frames[depth, CURSOR], frames[depth, STOP]
            if own + 1 >= stop:
                depth -= 1
                continue
            table_words = free_row * bits.shape[1] + len(tested) * _WORDS_PER_ENTRY
            if remembers and table_words > table_room:
                return records, intersections, hits, False
            if stop + width > len(stack):
                stack = with_rows(stack, 2 * len(stack))
            if max(free_row, width + stop) + width > len(bits):
                bits = with_rows(bits, 2 * len(bits))
            frames[depth, CURSOR] += 1
            path[depth + 1] = stack[own, ITEM]
            top = stop
            for other in range(own + 1, stop):
                key = np.int64(stack[own, BITS]) << 32 | stack[other, ITEM]
                if remembers and key in tested:
                    hits += 1
                    row, count = tested[key] >> 32, tested[key] & 0xFFFFFFFF
                else:
                    intersections += 1
                    row = free_row if remembers else width + top
                    count = intersect(bits, stack[own, BITS], stack[other, BITS], row, atoms.shifts)
                    if remembers:
                        tested[key] = row << 32 | count
                        free_row += int(count >= min_count)
                    if count >= min_count:
                        path[depth + 2] = stack[other, ITEM]
                        records = with_record(records, path, depth + 3, count)
                if count >= min_count:
                    put(stack, top, row, stack[other, ITEM], count)
                    top += 1
            if top > stop and depth + 3 >= too_long:
                records[LOAD] = room + 1
            if depth + 3 < max_size:
                depth += 1
                frames[depth, CURSOR], frames[depth, STOP] = stop, top
    return records, intersections, hits, True
