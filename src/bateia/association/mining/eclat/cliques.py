"""The maximal cliques of a class, in the graph whose edges are the frequent pairs."""

import numpy as np

from bateia.association.mining.depth_first.classes import Atoms
from bateia.association.mining.job import Job
from bateia.association.mining.pairs import frequent_pairs
from bateia.runtime.arrays import Codes, Flags, Index, Ints, Words
from bateia.runtime.bits import count_ones, trailing_zeros
from bateia.runtime.jit import kernel, kernel_part

# A class may have exponentially many cliques. Past these bounds, a judgement, it is searched whole.
_MOST_CLIQUES = 4096
_STEPS_PER_CLIQUE = 64


class PairGraph:
    """Holds the frequent pairs as a graph over the ranks."""

    def __init__(self, job: Job) -> None:
        items = len(job.ranking.codes)
        pairs = np.empty((0, 2), np.int32)
        if items > 1:
            pairs = frequent_pairs(job.ranking.gathered(), items, job).members
        self._later = pairs[:, 1].copy()
        self._bounds = np.searchsorted(pairs[:, 0], np.arange(items + 1))

    def cliques(self, atoms: Atoms) -> Flags:
        """Give a row of flags over the atoms for each maximal clique."""
        if len(atoms.items) > 1:
            neighbours = _neighbours(atoms.items, self._later, self._bounds)
            if len(found := _maximal_cliques(neighbours, _MOST_CLIQUES)):
                flags = np.unpackbits(found.view(np.uint8), 1, len(atoms.items), bitorder="little")
                return flags.view(np.bool_)
        return whole_class(atoms)


def whole_class(atoms: Atoms) -> Flags:
    """Make one cluster of all the atoms."""
    return np.ones((1, len(atoms.items)), np.bool_)


@kernel_part
def _bit(vertex: Index) -> np.uint64:
    return np.uint64(1) << np.uint64(vertex & 63)


@kernel
def _neighbours(items: Codes, later: Codes, bounds: Ints) -> Words:
    """Make the adjacency matrix of these items, with a bitset for each row."""
    neighbours = np.zeros((len(items), (len(items) + 63) // 64), np.uint64)
    for vertex in range(len(items)):
        other = vertex
        for at in range(bounds[items[vertex]], bounds[items[vertex] + 1]):
            while other < len(items) - 1 and items[other] < later[at]:
                other += 1
            if items[other] == later[at]:
                neighbours[vertex, other >> 6] |= _bit(other)
                neighbours[other, vertex >> 6] |= _bit(vertex)
    return neighbours


@kernel
def _maximal_cliques(neighbours: Words, at_most: int) -> Words:
    """List the maximal cliques by Bron and Kerbosch's search with a pivot, or none if too many."""
    vertices, words = neighbours.shape
    # At each depth: the clique so far, who may join it, who has been tried, and who is to be.
    sets = np.zeros((4, vertices + 2, words), np.uint64)
    clique, possible, tried, waiting = sets[0], sets[1], sets[2], sets[3]
    for vertex in range(vertices):
        possible[0, vertex >> 6] |= _bit(vertex)
    found = np.empty((at_most, words), np.uint64)
    count = depth = 0
    for _ in range(at_most * _STEPS_PER_CLIQUE):
        pivot = _pivot(neighbours, possible, tried, depth)
        if pivot < 0 and count == at_most:
            break
        for word in range(words):
            waiting[depth, word] = possible[depth, word] & ~neighbours[pivot, word]
            if pivot < 0:
                found[count, word] = clique[depth, word]
        count += int(pivot < 0)
        vertex = -1
        while vertex < 0:
            for word in range(words):
                if waiting[depth, word]:
                    vertex = 64 * word + int(np.int64(trailing_zeros(waiting[depth, word])))
                    break
            else:
                depth -= 1
                if depth < 0:
                    return found[:count]
        for word in range(words):
            clique[depth + 1, word] = clique[depth, word]
            possible[depth + 1, word] = possible[depth, word] & neighbours[vertex, word]
            tried[depth + 1, word] = tried[depth, word] & neighbours[vertex, word]
        clique[depth + 1, vertex >> 6] |= _bit(vertex)
        tried[depth, vertex >> 6] |= _bit(vertex)
        possible[depth, vertex >> 6] ^= _bit(vertex)
        waiting[depth, vertex >> 6] ^= _bit(vertex)
        depth += 1
    return found[:0]


@kernel_part
def _pivot(neighbours: Words, possible: Words, tried: Words, depth: int) -> Index:
    """Find the possible or tried vertex with the most possible neighbours, or -1."""
    pivot, most = np.int64(-1), np.int64(-1)
    for word in range(neighbours.shape[1]):
        remaining = possible[depth, word] | tried[depth, word]
        while remaining:
            vertex = 64 * word + np.int64(trailing_zeros(remaining))
            remaining &= remaining - np.uint64(1)
            degree = np.int64(0)
            for part in range(neighbours.shape[1]):
                degree += np.int64(count_ones(possible[depth, part] & neighbours[vertex, part]))
            if degree > most:
                pivot, most = vertex, degree
    return pivot
