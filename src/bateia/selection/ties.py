"""Cuts of a hierarchy that fall between merges of equal height."""

from bateia.clustering.partition import Partition
from bateia.runtime.arrays import Floats
from bateia.runtime.workers import Workers
from bateia.text import Message

# Heights that are equal on paper differ by rounding, which is far below this share of them.
_ROUNDING = 1e-9


def tie_notes(rows: Floats, partition: Partition, workers: Workers) -> list[Message]:
    """Give a note if the cut undoes one merge and keeps another that is just as high."""
    hierarchy = partition.hierarchy
    if hierarchy is None or not (height := hierarchy.lowest_undone(partition.k)):
        return []
    more = hierarchy.groups_at(height * (1 - _ROUNDING), workers)
    if more <= partition.k:
        return []
    fewer = hierarchy.groups_at(height * (1 + _ROUNDING), workers)
    return [Message("groups.tied_cut", k=partition.k, fewer=fewer, more=more)]
