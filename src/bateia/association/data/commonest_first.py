"""A lattice written out as it is shown: by size, and then by falling count."""

from functools import partial

import numpy as np

from bateia.association.data.lattice import Lattice, Level
from bateia.runtime.arrays import Codes, Ints
from bateia.runtime.blocks import spans
from bateia.runtime.jit import kernel
from bateia.runtime.lanes import prefetch
from bateia.runtime.workers import Workers

# A judgement: the widest spread of counts that gets a tally with a cell for each.
_MOST_CELLS = 2**20
# How many rows ahead to prefetch. A judgement, which affects speed alone.
_LOOK_AHEAD = 16


def commonest_first(lattice: Lattice, labels: Ints, workers: Workers) -> tuple[list[Ints], Ints]:
    """Give each level as a matrix of its items' `labels`, rising in each row, and all the counts.

    Each row is made from its parent's finished row, so nothing is written twice. Equal counts
    keep the lattice's order.
    """
    by_rank = labels[lattice.codes]
    counts = np.empty(len(lattice), np.int64)
    places = [np.zeros(1, np.int32), *workers.map(_falling_places, lattice.levels)]
    # One large array gets huge pages throughout, which are far quicker to touch.
    ends = np.cumsum([size * len(rows) for size, rows in enumerate(places)])
    cells = np.split(np.empty(ends[-1], np.int64), ends[:-1])
    matrices = [part.reshape(len(places[size]), size) for size, part in enumerate(cells)]
    done = 0

    def write(level: Level, size: int, level_counts: Ints, span: slice) -> None:
        above, own = (matrices[size - 1], places[size - 1]), (matrices[size], places[size][span])
        columns = level.parents[span], level.items[span], level.counts[span]
        _write(*above, *columns, by_rank, *own, level_counts)

    for size, level in enumerate(lattice.levels, 1):
        workers.map(partial(write, level, size, counts[done:]), spans(len(level)))
        done += len(level)
    return matrices[1:], counts


def _falling_places(level: Level) -> Codes:
    """Give each itemset's row, once the level is sorted by falling count."""
    keys = level.counts.max() - level.counts
    if keys.max() >= _MOST_CELLS:
        keys = np.unique(keys, return_inverse=True)[1]
    places: Codes = keys.astype(np.int32, copy=False)
    _to_places(places, np.zeros(keys.max() + 2, np.int32))
    return places


@kernel
def _to_places(keys: Codes, tally: Codes) -> None:
    """Replace each key by its position in a stable sort."""
    for row in range(len(keys)):
        tally[np.uint32(keys[row] + 1)] += 1
    for key in range(1, len(tally)):
        tally[key] += tally[key - 1]
    for row in range(len(keys)):
        slot = np.uint32(keys[row])
        keys[row] = tally[slot]
        tally[slot] += 1


@kernel
def _write(
    above: Ints,
    places_above: Codes,
    parents: Codes,
    items: Codes,
    counts: Codes,
    labels: Ints,
    members: Ints,
    places: Codes,
    sorted_counts: Ints,
) -> None:
    """Fill each itemset's row with its parent's row, and its own label inserted in order."""
    width = above.shape[1]
    for row in range(len(items)):
        ahead = np.uint64(min(row + _LOOK_AHEAD, len(items) - 1))
        source = np.int64(places_above[np.uint32(parents[ahead])]) * width
        target = np.int64(places[ahead]) * (width + 1)
        prefetch(above, source)
        prefetch(above, source + width)
        prefetch(members, target)
        prefetch(members, target + width)
        parent, place = np.uint32(places_above[np.uint32(parents[row])]), np.uint32(places[row])
        carried = labels[np.uint32(items[row])]
        for column in range(width):
            label = above[parent, column]
            members[place, column] = min(carried, label)
            carried = max(carried, label)
        members[place, width] = carried
        sorted_counts[place] = counts[row]
