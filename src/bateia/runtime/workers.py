"""A thread pool for one call. Results come back in order, whatever the number of threads."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import Self, TypeVar

import numpy as np

from bateia.runtime import progress
from bateia.runtime.arguments import whole_number
from bateia.text import Message

Item = TypeVar("Item")
Result = TypeVar("Result")

# A judgement: the longest that Ctrl-C goes unnoticed.
_WAKE_SECONDS = 0.1


class Workers:
    """Runs work on threads that end with the `with` block, so none outlives a call or a fork.

    The caller only waits, which leaves it free to take Ctrl-C. A `map` inside a mapped function
    runs on the thread it is already on.
    """

    def __init__(self, threads: int | None = None) -> None:
        self.threads = thread_count(threads)
        # An array, so that a long kernel can watch it too.
        self.stopped = np.zeros(1, np.bool_)
        self._pool = ThreadPoolExecutor(self.threads, "bateia")
        self._owner: int | None = threading.get_ident()

    @classmethod
    def inline(cls) -> "Workers":
        """Make workers that use the calling thread, and so need no `with` block."""
        workers = cls(1)
        workers._owner = None
        return workers

    def __reduce__(self) -> tuple[Callable[[], "Workers"], tuple[()]]:
        """Pickle as inline workers, since a cluster has threads of its own."""
        return Workers.inline, ()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stopped[0] = True
        self._pool.shutdown()

    def raise_if_stopped(self) -> None:
        """End a thread's work once the caller has left, by Ctrl-C or by an error."""
        if self.stopped[0]:
            raise CancelledError

    def map(
        self,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        label: Message | None = None,
    ) -> list[Result]:
        """Apply `function` to every item. With a label, each item is a step of progress."""
        if len(items) == 1 and not label:
            # Every step of a small k-means comes this way, thousands of times in one job.
            self.raise_if_stopped()
            return [function(items[0])]
        results: dict[int, Result] = {}
        waiting = iter(range(len(items)))

        def work(advance: progress.Advance) -> None:
            for position in waiting:
                self.raise_if_stopped()
                results[position] = function(items[position])
                advance()

        with progress.task(label, len(items)) as advance:
            if len(items) < 2 or threading.get_ident() != self._owner:
                work(advance)
            else:
                threads = range(min(self.threads, len(items)))
                busy = {self._pool.submit(copy_context().run, work, advance) for _ in threads}
                while busy:
                    # Polars' signal handler restarts a plain wait, which would then miss Ctrl-C.
                    done, busy = wait(busy, _WAKE_SECONDS, FIRST_EXCEPTION)
                    for thread in done:
                        thread.result()
        return [results[position] for position in range(len(items))]


def thread_count(threads: int | None) -> int:
    """Check `threads`, or count the cores that this process may use if it is None."""
    if threads is not None:
        return whole_number("threads", threads)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
