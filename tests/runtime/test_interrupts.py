"""Ctrl-C ends jobs that would run for minutes. The wait allowed is long, for busy machines."""

import signal
import sys
import time

import pytest

SCRIPT = """
import contextlib, signal, sys, threading
import numpy as np
import bateia
from bateia.runtime import progress

class Herald:
    def task(self, label, steps):
        if label.key == sys.argv[1]:
            print("started", flush=True)
        return contextlib.nullcontext(lambda: None)

    def compiling(self):
        pass

def job(n):
    random = np.random.default_rng(0)
    {job}

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell turns it off
job(3)  # compiles
try:
    with progress.reported_to(Herald()):
        job({size})
except KeyboardInterrupt:
    print("interrupted", threading.active_count())
"""
JOBS = {
    "progress.restarts": (
        "bateia.cluster(random.random((100 * n, 8)), k=n, method='kmeans', restarts=n * n)",
        500,
    ),
    "progress.silhouette": (
        "bateia.metrics.silhouette_score(random.random((n, 4)), np.arange(n) % 2)",
        1_000_000,
    ),
    "progress.mining": (
        "bateia.itemsets(random.random((2000 * n, n)) < 0.5, min_support=0.05)",
        110,
    ),
}


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("stage", JOBS)
def test_ctrl_c_stops_the_job_and_its_threads(python, stage):
    job, size = JOBS[stage]
    process = python(SCRIPT.format(job=job, size=size), stage)
    assert process.stdout.readline() == "started\n"
    time.sleep(0.3)
    process.send_signal(signal.SIGINT)
    process.wait(timeout=15)
    assert process.stdout.read().endswith("interrupted 1\n")
