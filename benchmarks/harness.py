"""Time two or more sides on the same input, each warm and in a process of its own."""

import gc
import multiprocessing
import operator
import os
import resource
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

DATA = Path(__file__).parents[2] / "shared" / "data"

_prepared = {}


@dataclass(frozen=True)
class Measure:
    seconds: float
    megabytes: float
    answer: object


def data_file(name):
    if not (DATA / name).exists():
        raise FileNotFoundError(f"needs the public data file ../shared/data/{name}")
    return DATA / name


def on_both_cores(work, *arguments):
    """Map work that is not timed over two processes, each with one thread of linear algebra."""
    spawn = multiprocessing.get_context("spawn")
    with (
        patch.dict(os.environ, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1"),
        ProcessPoolExecutor(2, spawn) as processes,
    ):
        return list(processes.map(work, *arguments))


def megabytes(usage):
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def run_command(words, environment, output=subprocess.DEVNULL):
    """Seconds and peak megabytes of `bateia`, from the start of the process to its end."""
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "bateia", *map(str, words)],
        stdout=output,
        stderr=subprocess.DEVNULL,
        env=environment,
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: bateia {' '.join(map(str, words))}")
    return time.perf_counter() - start, megabytes(usage)


def _warm_up(make_input, work, digest):
    _prepared["input"] = make_input()
    result = work(_prepared["input"])
    peak = megabytes(resource.getrusage(resource.RUSAGE_SELF))
    return peak, digest(result) if digest else result


def _time(work):
    gc.collect()
    start = time.perf_counter()
    result = work(_prepared["input"])
    seconds = time.perf_counter() - start
    del result
    return seconds


def measure(make_input, works, digest=None, repeats=5):
    """The sides take turns, so that a busy spell on the machine slows them alike."""
    # Children of a small fork server do not inherit this process's peak memory.
    context = multiprocessing.get_context("forkserver")
    with ExitStack() as stack:
        sides = [(stack.enter_context(ProcessPoolExecutor(1, context)), work) for work in works]
        warm = [pool.submit(_warm_up, make_input, work, digest).result() for pool, work in sides]
        rounds = [
            [pool.submit(_time, work).result() for pool, work in sides] for _ in range(repeats)
        ]
    times = map(statistics.median, zip(*rounds, strict=True))
    return [Measure(seconds, *rest) for seconds, rest in zip(times, warm, strict=True)]


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*names):
    row(*names)
    row(*["---"] * len(names))


class Comparison:
    """A Markdown table of Bateia against the fastest peer on each job."""

    def __init__(self):
        self.ratios = []
        header("work", "peer", "Bateia, s", "peer, s", "speed-up", "Bateia, MB", "peer, MB")

    def add(self, name, make_input, ours, peers, *, digest=None, same=operator.eq, repeats=5):
        mine, *others = measure(make_input, [ours, *peers.values()], digest, repeats)
        for peer, theirs in zip(peers, others, strict=True):
            if not same(mine.answer, theirs.answer):
                sys.exit(f"{name}: Bateia gives {mine.answer}, but {peer} gives {theirs.answer}")
        peer, best = min(zip(peers, others, strict=True), key=lambda side: side[1].seconds)
        self.ratios.append(best.seconds / mine.seconds)
        times = f"{mine.seconds:.3f}", f"{best.seconds:.3f}", f"{self.ratios[-1]:.2f}x"
        row(name, peer, *times, f"{mine.megabytes:.0f}", f"{best.megabytes:.0f}")

    def add_mean(self, name):
        """The geometric mean of the speed-ups since the last one."""
        row(f"**{name}**", "", "", "", f"**{statistics.geometric_mean(self.ratios):.2f}x**", "", "")
        self.ratios = []
