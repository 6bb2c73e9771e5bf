"""The seam between an algorithm and where its rows live: map over blocks, merge in order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Any, Protocol, TypeVar

from bateia.runtime.workers import Workers

Block_co = TypeVar("Block_co", covariant=True)
Result = TypeVar("Result")

# A judgement: enough work to be worth a task. Changing it changes how sums round.
BLOCK_ROWS = 32_768


class Blocks(Protocol[Block_co]):
    """Holds consecutive blocks of rows. Each `function` gets a block, then `shared`."""

    def map(self, function: Callable[..., Result], *shared: Any) -> list[Result]:
        """Bring one small result per block to the caller, in block order."""

    def derive(self, function: Callable[..., Result], *shared: Any) -> "Blocks[Result]":
        """Make new blocks, which stay where their sources are."""

    def reduce(
        self, function: Callable[..., Result], merge: Callable[..., Result], *shared: Any
    ) -> Result:
        """Bring only the merger of the results, for those too large to bring one by one."""


@dataclass(frozen=True)
class ThreadBlocks(Blocks[Block_co]):
    """Holds blocks in memory, and works on them with threads."""

    blocks: Sequence[Block_co]
    workers: Workers

    def map(self, function: Callable[..., Result], *shared: Any) -> list[Result]:
        return self.workers.map(lambda block: function(block, *shared), self.blocks)

    def derive(self, function: Callable[..., Result], *shared: Any) -> Blocks[Result]:
        return ThreadBlocks(self.map(function, *shared), self.workers)

    def reduce(
        self, function: Callable[..., Result], merge: Callable[..., Result], *shared: Any
    ) -> Result:
        return reduce(merge, self.map(function, *shared))


def spans(rows: int, at_most: int = BLOCK_ROWS) -> list[slice]:
    """Split rows into even spans by their count alone, so that sums round alike on any threads."""
    count = max(1, -(-rows // at_most))
    return [slice(*ends) for ends in pairwise(rows * part // count for part in range(count + 1))]
