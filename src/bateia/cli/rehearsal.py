"""The second compiler's program: `python -m bateia.cli.rehearsal JOB CLAIMS`.

It learns which kernels a job needs by doing that job in Python, on a tiny made-up input.
"""

import gc
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

import bateia
from bateia.runtime.first_run.calls import Needed, listing_kernels
from bateia.runtime.first_run.second_compiler import compile_unclaimed, end_with_parent


def _cluster() -> None:
    from bateia.clustering.base import FitConfig
    from bateia.clustering.methods import METHODS
    from bateia.clustering.quality.joint_silhouettes import joint_silhouettes
    from bateia.runtime.arrays import frozen_floats
    from bateia.runtime.workers import Workers

    rows = frozen_floats(np.random.default_rng(0).normal(size=(40, 2)))
    config, workers = FitConfig(restarts=1, max_iter=2, breathing=False), Workers.inline()
    for method in ("kmeans", "spectral", "single", "mixture", "genie", "ward", "kmedoids"):
        labels = METHODS[method].fit(config, rows, 2, workers).labels
    joint_silhouettes(rows, labels[None], workers, "euclidean")


def _rules() -> None:
    bateia.rules([["a", "b", "c"], ["a", "b"], ["d", "e"]] * 20, threads=1)


def _sales() -> None:
    import polars as pl

    lines = [
        (order, f"2025-01-{1 + order // 3:02}", f"C{order % 19}", item)
        for order, items in enumerate(["abc", "ab", "de"] * 25)
        for item in items
    ]
    orders = pl.DataFrame(lines, ["order_id", "date", "customer_id", "product"], orient="row")
    bateia.rules(orders, threads=1).to_dict()
    bateia.recommender(orders, threads=1).recommend(["a"])


# Each meets kernels in about the order that its command does.
JOBS = {"cluster": _cluster, "rules": _rules, "sales": _sales}


def kernels_of(job: str) -> Needed:
    """List the kernels that a job is likely to need. A job that fails lists those it reached."""
    with listing_kernels() as needed, suppress(Exception):
        JOBS[job]()
    return needed


if __name__ == "__main__":
    gc.set_threshold(50_000)
    end_with_parent(Path(sys.argv[2]))
    compile_unclaimed(kernels_of(sys.argv[1]), Path(sys.argv[2]))
