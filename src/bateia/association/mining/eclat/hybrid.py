"""The hybrid search of MaxEclat and MaxClique, which reaches for one long itemset first.

A chain of intersections takes in the commonest atoms for as long as they stay frequent. Their
subsets need no test, so only the combinations with a leftover atom are searched, in the same way.
"""

from collections import Counter

import numpy as np

from bateia.association.mining.depth_first.classes import Atoms
from bateia.association.mining.depth_first.projection import intersect
from bateia.association.mining.depth_first.records import LOAD, with_record, with_rows
from bateia.association.mining.depth_first.stack import (
    BITS,
    COUNT,
    CURSOR,
    FIRST,
    ITEM,
    STOP,
    put,
    search_space,
    sort_atoms,
)
from bateia.association.mining.job import Job
from bateia.runtime.arrays import Codes, Flags, Index
from bateia.runtime.jit import kernel


def hybrid(
    job: Job, atoms: Atoms, clusters: Flags, records: Codes, room: int, work: Counter[str]
) -> Codes:
    """Search each cluster, which is a row of flags over the atoms."""
    if job.max_size > 1:
        records, intersections = _search(
            atoms, clusters, job.min_count, job.max_size, records, room, job.workers.stopped
        )
        work["intersections"] += intersections
    return records


@kernel
def _search(
    atoms: Atoms,
    clusters: Flags,
    min_count: int,
    max_size: int,
    records: Codes,
    room: int,
    stopped: Flags,
) -> tuple[Codes, int]:
    """Record the itemsets of each cluster that may be maximal, and count the intersections."""
    stack, bits, frames, path = search_space(atoms)
    width = len(atoms.items)
    intersections = 0
    for cluster in range(len(clusters)):
        first = top = 0
        for atom in range(width):
            put(stack, top, atom, atoms.items[atom], atoms.counts[atom])
            top += int(clusters[cluster, atom])
        depth = -1
        while records[LOAD] <= room and not stopped[0]:
            if top + width + 2 > len(stack):
                stack = with_rows(stack, 2 * len(stack))
                bits = with_rows(bits, width + len(stack))
            if top > first:
                depth += 1
                sort_atoms(stack, first, top, -1)
                chain: Index = np.int64(stack[first, BITS])
                count: Index = np.int64(stack[first, COUNT])
                path[depth + 1] = stack[first, ITEM]
                size, leftover = depth + 2, first + 1
                while leftover < top and size < max_size:
                    intersections += 1
                    row = width + top + (leftover & 1)
                    together = intersect(bits, chain, stack[leftover, BITS], row, atoms.shifts)
                    if together < min_count:
                        break
                    chain, count, path[size] = row, together, stack[leftover, ITEM]
                    size, leftover = size + 1, leftover + 1
                records = with_record(records, path, size, count)
                frames[depth, FIRST], frames[depth, CURSOR] = first, leftover
                frames[depth, STOP] = top
            while depth >= 0 and frames[depth, CURSOR] == frames[depth, STOP]:
                depth -= 1
            if depth < 0:
                break
            own = frames[depth, CURSOR]
            frames[depth, CURSOR] += 1
            path[depth + 1] = stack[own, ITEM]
            first = top = frames[depth, STOP]
            for other in range(frames[depth, FIRST], own if depth + 2 < max_size else 0):
                intersections += 1
                row = width + top
                together = intersect(bits, stack[own, BITS], stack[other, BITS], row, atoms.shifts)
                put(stack, top, row, stack[other, ITEM], together)
                top += int(together >= min_count)
            if top == first:
                records = with_record(records, path, depth + 2, np.int64(stack[own, COUNT]))
    return records, intersections
