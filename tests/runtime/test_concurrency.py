"""An answer does not depend on the threads or the process that work it out."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bateia
from bateia.runtime.blocks import BLOCK_ROWS
from tests.clustering.tables import blobs


def groups(count, threads):
    rows, _ = blobs(count, features=3, groups=4, deviation=9)
    found = bateia.cluster(rows, k=4, method="kmeans", restarts=2, threads=threads)
    figures = found.inertia, found.silhouette, found.silhouette_interval
    return figures, found.labels.tobytes(), found.centers.rows(), found.importance().rows()


def silhouettes(count, threads):
    rows, labels = blobs(count // 10, features=3, groups=4, deviation=9)
    return bateia.metrics.silhouette_samples(rows, labels, n_jobs=threads).tobytes()


def rules(count, threads, algorithm="auto"):
    baskets = np.random.default_rng(0).random((count, 30)) < np.linspace(0.02, 0.4, 30)
    found = bateia.rules(
        baskets, min_support=0.01, min_confidence=0.3, algorithm=algorithm, threads=threads
    )
    assert len(found) > 100
    return found.table.rows()


def apriori_rules(count, threads):
    return rules(count, threads, "apriori")


JOBS = [groups, silhouettes, rules, apriori_rules]


@pytest.mark.slow
@pytest.mark.parametrize("job", JOBS)
def test_one_thread_and_two_give_identical_bits(job):
    three_blocks = 2 * BLOCK_ROWS + 1000
    assert job(three_blocks, threads=1) == job(three_blocks, threads=2)


@pytest.mark.slow
def test_calls_from_several_threads_at_once():
    calls = [(job, count) for count in (2000, 3000, 4000) for job in JOBS]
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda call: call[0](call[1], threads=2), calls))
    assert together == [job(count, threads=2) for job, count in calls]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_metrics_and_estimators_work_after_a_fork(printed):
    script = """
        import multiprocessing
        import numpy as np
        from bateia.estimators import KMeans
        from bateia.metrics import adjusted_rand_score, silhouette_score

        def job():
            rows = np.random.default_rng(0).random((40_000, 3))
            model = KMeans(3, n_init=2, random_state=0).fit(rows)
            score = silhouette_score(rows, model.labels_, sample_size=2000, random_state=0)
            return model.inertia_, score, adjusted_rand_score(model.predict(rows), rows[:, 0] > 0.5)

        before = job()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply_async(job).get(60) == before)
    """
    assert printed(script) == ["True"]
