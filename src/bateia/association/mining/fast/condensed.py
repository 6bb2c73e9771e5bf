"""Closed and maximal itemsets, mined without visiting the rest.

Within a class, the atoms before a frame's cursor are *processed*: every itemset with one of them
has been found. An atom in every basket of its itemset joins it at once; if that atom is a processed
one, the whole branch is a repeat. The search for maximal sets also tries all the remaining atoms
together, and is done with the branch if they are frequent.

That leaves the sets that no *later* item extends. If an earlier item extends one, then the
latest such item and the set make a record too, so one look-up a record finds them all.
"""

from collections import Counter

import numpy as np

from bateia.association.data.lattice import Stats
from bateia.association.data.listing import Listing
from bateia.association.data.occurrences import NO_OCCURRENCES
from bateia.association.mining.depth_first.classes import Atoms, Classes, class_of, gather_records
from bateia.association.mining.depth_first.projection import intersect
from bateia.association.mining.depth_first.records import LOAD, no_records, with_record, with_rows
from bateia.association.mining.depth_first.stack import (
    BITS,
    COUNT,
    CURSOR,
    FIRST,
    ITEM,
    SIZE,
    STOP,
    put,
    search_space,
    sort_atoms,
)
from bateia.association.mining.fast.dense import NO_BITSETS, dense_class_of, is_dense, item_bitsets
from bateia.association.mining.job import Job
from bateia.association.mining.kinds import of_kind
from bateia.runtime.arrays import Codes, Flags, Index, Ints, Words
from bateia.runtime.bits import trailing_zeros
from bateia.runtime.blocks import BLOCK_ROWS
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.workers import Workers


def mine(job: Job, kind: str) -> tuple[Listing, Stats]:
    """Find the closed or the maximal itemsets, as `kind` says."""
    dense = is_dense(job)
    bitsets = item_bitsets(job) if dense else NO_BITSETS

    def search(classes: Classes, items: range, room: int) -> tuple[Codes, Counter[str]]:
        maximal, stopped = kind == "maximal", job.workers.stopped
        records, intersections = _search(
            classes, *bitsets, items.start, items.stop, maximal, job.max_size, room, stopped
        )
        return records, Counter(intersections=int(intersections))

    found, work = gather_records(job, search, NO_OCCURRENCES if dense else job.occurrences)
    stats: Stats = {
        "passes": 2,
        "intersections": sum(part["intersections"] for part in work),
        "records": len(found),
    }
    workers = job.workers if len(found) > BLOCK_ROWS else Workers.inline()
    return of_kind(found, kind, [0], workers).relabelled(job.frequent_items, workers), stats


@kernel
def _search(
    classes: Classes,
    all_bits: Words,
    all_shifts: Words,
    first: int,
    stop: int,
    maximal: bool,
    max_size: int,
    room: int,
    stopped: Flags,
) -> tuple[Codes, Index]:
    """Record the itemsets of these classes that no later item extends.

    `all_bits` and `all_shifts` are the bitsets of dense baskets, and otherwise empty.
    """
    dense = len(all_bits) > 0
    records, min_count = no_records(), classes.min_count
    intersections = np.zeros(1, np.int64)
    for item in range(first, stop):
        if records[LOAD] > room or stopped[0]:
            break
        atoms = (
            dense_class_of(item, classes, all_bits, all_shifts)
            if dense
            else class_of(item, classes)
        )
        stack, bits, frames, path = search_space(atoms)
        width = len(atoms.items)
        tally = np.zeros(width, np.int32)
        # Where few pairs of atoms share a basket, counting them beats trying them all.
        sparse = not dense and 4 * atoms.pairs_in_baskets < width * width * (bits.shape[1] + 4)
        _first_frame(atoms, stack, frames, path)
        depth = 0 if frames[0, SIZE] <= max_size else -1
        count: Index = atoms.item_count
        is_new = True
        while depth >= 0 and records[LOAD] <= room and not stopped[0]:
            if frames[depth, STOP] + width + 1 > len(stack):
                stack = with_rows(stack, 2 * len(stack))
                bits = with_rows(bits, width + len(stack))
            if is_new:
                sort_atoms(stack, frames[depth, CURSOR], frames[depth, STOP], 1)
                length = frames[depth, SIZE]
                if maximal:
                    length, count = _look_ahead(
                        atoms, stack, bits, frames, depth, path, count, min_count, intersections
                    )
                if 0 < length <= max_size:
                    records = with_record(records, path, length, count)
            is_new = False
            if frames[depth, CURSOR] == frames[depth, STOP] or frames[depth, SIZE] == max_size:
                depth -= 1
                continue
            count = stack[frames[depth, CURSOR], COUNT]
            counted = sparse and depth == 0
            is_new = _open_frame(
                atoms, stack, bits, frames, depth, path, counted, tally, min_count, intersections
            )
            is_new = is_new and frames[depth + 1, SIZE] <= max_size
            depth += int(is_new)
    return records, intersections[0]


@kernel_part
def _first_frame(atoms: Atoms, stack: Codes, frames: Ints, path: Codes) -> None:
    """Put the class's atoms on the stack. Those in all its baskets join the itemset instead."""
    size, top = 1, 0
    for atom in range(len(atoms.items)):
        if atoms.counts[atom] == atoms.item_count:
            path[size] = atoms.items[atom]
            size += 1
        else:
            put(stack, top, atom, atoms.items[atom], atoms.counts[atom])
            top += 1
    frames[0, FIRST], frames[0, CURSOR], frames[0, STOP], frames[0, SIZE] = 0, 0, top, size


@kernel_part
def _open_frame(
    atoms: Atoms,
    stack: Codes,
    bits: Words,
    frames: Ints,
    depth: int,
    path: Codes,
    counted: bool,
    tally: Codes,
    min_count: int,
    intersections: Ints,
) -> bool:
    """Extend the itemset by the atom at the cursor, unless that only repeats a processed atom."""
    own, stop, size = frames[depth, CURSOR], frames[depth, STOP], frames[depth, SIZE] + 1
    frames[depth, CURSOR] += 1
    own_bits, count = np.uint32(stack[own, BITS]), stack[own, COUNT]
    path[size - 1] = stack[own, ITEM]
    if counted:
        _count_extensions(atoms, own_bits, tally)
    top = cursor = stop
    for place in range(frames[depth, FIRST], stop):
        other = np.uint64(place)
        if place == own:
            cursor = top
            continue
        other_bits = np.uint32(stack[other, BITS])
        if counted and tally[other_bits] < min_count:
            continue
        intersections[0] += 1
        row = len(atoms.items) + top
        together = intersect(bits, own_bits, other_bits, np.uint64(row), atoms.shifts)
        if together == count:
            if place < own:
                return False
            path[size] = stack[other, ITEM]
            size += 1
        elif together >= min_count:
            put(stack, np.uint64(top), row, stack[other, ITEM], together)
            top += 1
    frames[depth + 1, FIRST], frames[depth + 1, CURSOR] = stop, cursor
    frames[depth + 1, STOP], frames[depth + 1, SIZE] = top, size
    return True


@kernel_part
def _look_ahead(
    atoms: Atoms,
    stack: Codes,
    bits: Words,
    frames: Ints,
    depth: int,
    path: Codes,
    count: Index,
    min_count: int,
    intersections: Ints,
) -> tuple[Index, Index]:
    """If the itemset is frequent with all its remaining atoms, finish the frame.

    Return the size and count of that union if no processed atom extends it, and otherwise zeros.
    """
    first, cursor, stop = frames[depth, FIRST], frames[depth, CURSOR], frames[depth, STOP]
    size = frames[depth, SIZE]
    if cursor == stop:
        return (size, count) if first == cursor else (0, 0)
    union, count = np.int64(stack[cursor, BITS]), stack[cursor, COUNT]
    spare = len(atoms.items) + stop
    for place in range(cursor + 1, stop):
        # Two rows take turns: an intersection in place would not vectorise.
        intersections[0] += 1
        count = intersect(bits, union, stack[place, BITS], spare + (place & 1), atoms.shifts)
        union = spare + (place & 1)
        if count < min_count:
            return 0, 0
    frames[depth, CURSOR] = stop
    for place in range(first, cursor):
        intersections[0] += 1
        together = intersect(bits, union, stack[place, BITS], spare + (stop & 1), atoms.shifts)
        if together >= min_count:
            return 0, 0
    for place in range(cursor, stop):
        path[size + place - cursor] = stack[place, ITEM]
    return size + stop - cursor, count


@kernel_part
def _count_extensions(atoms: Atoms, atom: Index, tally: Codes) -> None:
    """Count this atom's baskets with every other, by reading the baskets that hold it."""
    for other in range(len(tally)):
        tally[other] = 0
    for word in range(atoms.bits.shape[1]):
        remaining = atoms.bits[atom, word]
        weight = 1 << np.int64(atoms.shifts[word])
        while remaining:
            basket = 64 * word + np.int64(trailing_zeros(remaining))
            remaining &= remaining - np.uint64(1)
            for at in range(atoms.local_bounds[basket], atoms.local_bounds[basket + 1]):
                tally[np.uint32(atoms.local[np.uint64(at)] >> 6)] += weight
