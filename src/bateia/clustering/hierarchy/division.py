"""A tree grown from the top: the highest group is split first, and only as far as is needed."""

import heapq
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bateia.clustering.hierarchy.linkage import from_merges
from bateia.runtime.arrays import Codes, Flags, Floats, Ints
from bateia.runtime.workers import Workers


class Split(NamedTuple):
    """One split: `order[start:stop]`, part `parent`, gave `order[middle:stop]` to a new part."""

    start: int
    middle: int
    stop: int
    parent: int
    height: float


class Division:
    """The splits of a divisive tree, made on demand.

    `height` measures a group of rows, and `leavers` marks the ones that a split takes away.
    """

    def __init__(
        self,
        rows: int,
        height: Callable[[Ints, Workers], float],
        leavers: Callable[[Ints, int, Workers], Flags],
        workers: Workers,
    ) -> None:
        self._height, self._leavers = height, leavers
        self._order = np.arange(rows)
        self._waiting: list[tuple[float, int, int, int]] = []
        self.splits: list[Split] = []
        self._queue(0, rows, 0, np.inf, workers)

    def labels(self, k: int, workers: Workers) -> Codes:
        self._grow(k, -np.inf, workers)
        labels = np.zeros(len(self._order), np.int32)
        for part, split in enumerate(self.splits[: k - 1], 1):
            labels[self._order[split.middle : split.stop]] = part
        return labels

    def groups_at(self, height: float, workers: Workers) -> int:
        self._grow(len(self._order), height, workers)
        return 1 + sum(split.height > height for split in self.splits)

    def linkage(self, workers: Workers) -> Floats:
        self._grow(len(self._order), -np.inf, workers)
        merges = np.reshape(self.splits[::-1], (-1, len(Split._fields)))
        return from_merges(self._order[merges[:, :2].astype(np.int64)], merges[:, -1])

    def _grow(self, k: int, down_to: float, workers: Workers) -> None:
        """Split until there are k groups, or none is higher than `down_to`."""
        while self._waiting and len(self.splits) < k - 1 and -self._waiting[0][0] > down_to:
            workers.raise_if_stopped()
            negated, start, stop, part = self._waiting[0]
            members = self._order[start:stop]
            leaving = self._leavers(members, len(self.splits), workers) if negated else None
            middle = stop - (0 if leaving is None else int(np.count_nonzero(leaving)))
            if leaving is not None and start < middle < stop:
                members[:] = np.concatenate([members[~leaving], members[leaving]])
            else:
                middle = (start + stop) // 2  # the rows are equal, so any split will do
            heapq.heappop(self._waiting)
            self.splits.append(Split(start, middle, stop, part, -negated))
            self._queue(start, middle, part, -negated, workers)
            self._queue(middle, stop, len(self.splits), -negated, workers)

    def _queue(self, start: int, stop: int, part: int, ceiling: float, workers: Workers) -> None:
        """Line a group up to be split, no higher than `ceiling`, its parent's height."""
        if stop - start > 1:
            height = ceiling and min(ceiling, self._height(self._order[start:stop], workers))
            heapq.heappush(self._waiting, (-height, start, stop, part))
