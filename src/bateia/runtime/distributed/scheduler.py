"""`scheduler=`: a connection to a Dask cluster whose workers are fit for the job."""

import os
import subprocess
import sys
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from typing import Any

from bateia.errors import InputError
from bateia.runtime.workers import thread_count
from bateia.text import Message

# Judgements: how long to wait for a scheduler, and then for its first worker.
_CONNECT_SECONDS = 4
_WORKER_SECONDS = 10
# Polars' hashes, which bring a basket's lines together, hold within one version only.
_SAME_EVERYWHERE = ("bateia", "polars")
# A judgement: what is assumed of a worker that has no memory limit.
_USUAL_MEMORY = 2**30


class Scheduler:
    """Connects to a cluster, or starts one, and checks its workers.

    What it started or opened is closed by `close`, or once no result needs it any more.
    """

    def __init__(self, given: Any, threads: int | None = None) -> None:
        if not find_spec("distributed"):
            raise InputError(Message("scheduler.no_extra"))
        with ExitStack() as stack:
            if given == "local":
                given = stack.enter_context(_local_cluster(thread_count(threads)))
            self.client = _connected(given, stack)
            workers = self._checked_workers()
            self.close = weakref.finalize(self, stack.pop_all().close)
        self.threads: int = sum(worker["nthreads"] for worker in workers)
        self.memory_a_thread: int = min(
            (worker["memory_limit"] or _USUAL_MEMORY) // worker["nthreads"] for worker in workers
        )

    def _checked_workers(self) -> list[dict[str, Any]]:
        """Wait for workers, check that they have our versions, and describe each."""
        address = self.client.scheduler.address
        try:
            self.client.wait_for_workers(1, _WORKER_SECONDS)
        except TimeoutError:
            raise InputError(Message("scheduler.no_workers", address=address)) from None
        for package in _SAME_EVERYWHERE:
            needed = version(package)
            for worker, found in self.client.run(version, package, on_error="return").items():
                if isinstance(found, str | PackageNotFoundError) and found != needed:
                    raise InputError(
                        Message("scheduler.version", worker=worker, package=package, needed=needed)
                    )
        return list(self.client.scheduler_info(n_workers=-1)["workers"].values())


def scheduler_of(given: Any, threads: int | None) -> Scheduler:
    """Connect to the cluster that `scheduler=` names, unless it is a connection already."""
    return given if isinstance(given, Scheduler) else Scheduler(given, threads)


def _connected(given: Any, stack: ExitStack) -> Any:
    """Give a client for a `Client` or an address. One that is opened here closes with `stack`."""
    from distributed import Client

    if isinstance(given, Client):
        if given.status != "running":
            raise InputError(Message("scheduler.lost"))
        return given
    if not isinstance(given, str) or ":" not in given:
        raise InputError(Message("scheduler.unknown", value=given))
    try:
        client = Client(given, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(Message("scheduler.unreachable", address=given, cause=cause)) from None
    stack.callback(client.close)
    return client


@contextmanager
def _local_cluster(workers: int) -> Iterator[str]:
    """Start a cluster on this machine, and give its address."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "bateia.runtime.distributed.local_cluster", str(workers)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        env={"POLARS_MAX_THREADS": "1"} | dict(os.environ),
        start_new_session=True,  # Ctrl-C is for the caller
    ) as program:
        assert program.stdout
        if not (address := program.stdout.readline().strip()):
            raise InputError(Message("scheduler.not_started"))
        yield address
