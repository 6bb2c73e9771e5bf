"""Blocks on a Dask cluster. Every task is a pure function, so Dask can run any of them again."""

import uuid
import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from typing import Any

import polars as pl
from dask import delayed
from dask.sizeof import sizeof
from distributed import KilledWorker, as_completed
from distributed.scheduler import NoWorkerError

from bateia.errors import InputError, LimitError
from bateia.runtime import progress
from bateia.runtime.blocks import Block_co, Blocks, Result, spans
from bateia.runtime.distributed.scheduler import Scheduler
from bateia.text import Message

# Judgements: how many results one task merges, and how many ways one task splits a block.
_MERGED_AT_ONCE = 4
_TARGETS_AT_ONCE = 32

# Dask spills by these sizes, and would take a Polars table for a few bytes.
sizeof.register(pl.DataFrame, lambda table: int(table.estimated_size()))

# Where a block comes from, then the steps to take on it.
Recipe = tuple[Any, ...]


@dataclass(frozen=True)
class DaskBlocks(Blocks[Block_co]):
    """Holds blocks as recipes. A derived one is made anew in each task, unless it is `kept`."""

    recipes: Sequence[Recipe]
    scheduler: Scheduler

    @staticmethod
    def of(blocks: Iterable[Result], scheduler: Scheduler) -> "DaskBlocks[Result]":
        return DaskBlocks([(None, _Call(_given, [block])) for block in blocks], scheduler)

    def __len__(self) -> int:
        return len(self.recipes)

    def map(self, function: Callable[..., Result], *shared: Any) -> list[Result]:
        return self._run(self.derive(function, *shared).tasks(function), gather=True)

    def gather(self) -> list[Block_co]:
        return self._run(self.tasks(DaskBlocks.gather), gather=True)

    def derive(self, function: Callable[..., Result], *shared: Any) -> "DaskBlocks[Result]":
        step = delayed(_Call(function, shared))  # a task of its own, sent once to each worker
        return DaskBlocks([(*recipe, step) for recipe in self.recipes], self.scheduler)

    def reduce(
        self, function: Callable[..., Result], merge: Callable[..., Result], *shared: Any
    ) -> Result:
        tasks = self.derive(function, *shared).tasks(function)
        fold = delayed(_Call(_fold, [merge]))
        while len(tasks) > 1:
            groups = [(tasks[span], fold) for span in spans(len(tasks), _MERGED_AT_ONCE)]
            tasks = replace(self, recipes=groups).tasks(_fold)
        merged: Result = self._run(tasks, gather=True)[0]
        return merged

    def derive_each(
        self, function: Callable[..., Result], own: Iterable[Any]
    ) -> "DaskBlocks[Result]":
        """Make new blocks. `function` gets a block, then that block's value in `own`."""
        pairs = zip(self.recipes, own, strict=True)
        recipes = [(*recipe, _Call(function, [one])) for recipe, one in pairs]
        return DaskBlocks(recipes, self.scheduler)

    def only(self, chosen: Iterable[int]) -> "DaskBlocks[Block_co]":
        return replace(self, recipes=[self.recipes[at] for at in chosen])

    def kept(self) -> "DaskBlocks[Block_co]":
        """Make the blocks now, and hold them in the workers' memory or on their disks."""
        futures = self._run(self.tasks(DaskBlocks.kept), gather=False)
        return replace(self, recipes=[(future,) for future in futures])

    def joined(self, count: int, join: Callable[..., Result]) -> "DaskBlocks[Result]":
        """Make `count` blocks, each the `join` of a list of neighbours."""
        tasks, step = self.tasks(join), _Call(join, ())
        ends = pairwise(len(tasks) * at // count for at in range(count + 1))
        return DaskBlocks([(tasks[start:stop], step) for start, stop in ends], self.scheduler)

    def shuffle(
        self, targets: range, split: Callable[..., Any], join: Callable[..., Any]
    ) -> "DaskBlocks[Block_co]":
        """Redistribute the rows into one block for each target.

        `split(block, ranges)` lists a block's share for each range of targets. Many targets are
        served in rounds, so that tasks do not grow as blocks times targets.
        """
        if len(targets) == 1:
            return self.joined(1, join)
        width = -(-len(targets) // _TARGETS_AT_ONCE)
        ranges = [targets[span] for span in spans(len(targets), width)]
        pieces = self.derive(split, ranges).tasks(split)
        recipes: list[Recipe] = []
        for at, some in enumerate(ranges):
            shares = replace(self, recipes=[(piece[at],) for piece in pieces])
            if len(some) > 1:
                shares = shares.joined(-(-len(pieces) // len(ranges)), join)
            recipes += shares.shuffle(some, split, join).recipes
        return replace(self, recipes=recipes)

    def tasks(self, purpose: Callable[..., Any]) -> list[Any]:
        """Make a task for each block, named after `purpose`: Dask learns durations by name."""
        name = f"{purpose.__name__.strip('_')}-{uuid.uuid4().hex}"
        return [
            delayed(_follow)(*recipe, dask_key_name=(name, at)) if len(recipe) > 1 else recipe[0]
            for at, recipe in enumerate(self.recipes)
        ]

    def _run(self, tasks: list[Any], gather: bool) -> list[Any]:
        """Run tasks, and give their results or their futures. Dask's failures become our errors."""
        client = self.scheduler.client
        if client.status != "running":
            raise InputError(Message("scheduler.lost"))
        with warnings.catch_warnings():
            # Its advice is to scatter, but scattered data is lost with the worker that holds it.
            warnings.filterwarnings("ignore", "Sending large graph")
            futures = list(client.compute(tasks, optimize_graph=False))
        try:
            with progress.task(Message("progress.parts"), len(futures)) as advance:
                for future in as_completed(futures, loop=client.loop):
                    if future.status in ("error", "cancelled"):
                        future.result()
                    advance()
            return list(client.gather(futures)) if gather else futures
        except KilledWorker:
            raise LimitError(Message("scheduler.killed")) from None
        except NoWorkerError:
            address = client.scheduler.address
            raise InputError(Message("scheduler.no_workers", address=address)) from None
        except CancelledError:
            raise InputError(Message("scheduler.lost")) from None
        finally:
            # A traceback would keep them, and the workers busy with them.
            del tasks, futures


class _Call:
    """Holds a step of a recipe, and hides its arguments from Dask's search for tasks."""

    def __init__(self, function: Callable[..., Any], shared: Sequence[Any]) -> None:
        self.function = function
        self.shared = shared


def _follow(block: Any, *steps: _Call) -> Any:
    """Make a block by taking the steps of its recipe."""
    for step in steps:
        block = step.function(block, *step.shared)
    return block


def _given(_: None, block: Result) -> Result:
    return block


def _fold(results: list[Result], merge: Callable[..., Result]) -> Result:
    return reduce(merge, results)
