"""On an empty cache, small calls run as Python and a second process compiles. No answer changes."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numba
import numpy as np
import pytest

import bateia
from bateia.cli import rehearsal
from bateia.runtime import jit, lanes
from bateia.runtime.first_run import calls, interpreting, second_compiler
from bateia.runtime.first_run.interpreting import NotInterpretedError, interpret

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("BATEIA_COMPILE")
    return tmp_path / "cache"


def add_ones(cells, times):
    for _ in range(times):
        for at in range(len(cells)):
            cells[at] += 1
    return cells[0]


def test_a_small_call_is_compiled_only_on_request_and_then_loaded(empty_cache, monkeypatch):
    def call():
        kernel, cells = jit.kernel(add_ones), np.zeros(3, np.int32)
        answer = kernel(cells, times=2)
        assert (type(answer), answer, cells.tolist()) == (int, 2, [2, 2, 2])
        return len(kernel.signatures)

    assert call() == 0
    monkeypatch.setenv("BATEIA_COMPILE", "always")
    assert call() == 1
    monkeypatch.delenv("BATEIA_COMPILE")
    assert call() == 1


@pytest.mark.parametrize(("size", "times"), [(1000, 50_000), (interpreting.MOST_CELLS + 1, 1)])
def test_a_long_or_large_call_is_compiled_and_takes_effect_once(empty_cache, size, times):
    kernel, cells = jit.kernel(add_ones), np.zeros(size, np.int32)
    kernel(cells, times)
    assert set(cells) == {times}
    assert kernel.signatures


def fused(cells):
    tenth = lanes.fill(0.1)
    return lanes.multiply_add(tenth, tenth, tenth)


@pytest.mark.parametrize(
    "function",
    [
        pytest.param(lambda cells: cells[0] * cells[0], id="overflow"),
        pytest.param(lambda cells: (cells[0] / 3) ** 2, id="power"),
        pytest.param(lambda cells: (cells / 3).sum(), id="sum"),
        pytest.param(lambda cells: np.float32(cells[0]), id="single"),
        pytest.param(lambda cells: cells[:1], id="view"),
        fused,
    ],
)
def test_what_python_might_do_differently_is_left_to_the_compiler(function):
    with pytest.raises(NotInterpretedError):
        interpret(function, (np.full(2, 2**20, np.int32),), 1)


def test_arguments_that_overlap_are_left_to_the_compiler():
    cells = np.zeros(3)
    with pytest.raises(NotInterpretedError):
        interpret(lambda one, other: 0, (cells, cells[1:]), 1)


@pytest.mark.slow
def test_python_and_machine_code_agree_to_the_last_bit(printed, examples, tmp_path):
    script = """
        import hashlib, json, sys
        import polars as pl
        import bateia
        from bateia.association.mining.fast.class_search import search_classes
        from bateia.runtime.first_run import calls, interpreting

        calls._LEAST_SECONDS, interpreting.MOST_CELLS = 100, 10**6
        orders = pl.read_csv(sys.argv[1]).head(2000)
        rules = bateia.rules(orders, min_count=5)
        offers = bateia.recommender(orders.head(300)).recommend([orders["sku"][0]])
        assert rules.table.height and offers
        answers = repr((rules.table.rows(), rules.to_dict(), offers))
        print(hashlib.sha256(answers.encode()).hexdigest(), len(search_classes.signatures))
    """
    orders = examples / "orders.csv"
    in_python = printed(script, orders, BATEIA_COMPILE="", NUMBA_CACHE_DIR=tmp_path)
    compiled = printed(script, orders)
    assert in_python[0] == compiled[0]
    assert (in_python[1], compiled[1]) == ("0", "1")


@pytest.mark.slow
def test_each_rehearsal_reaches_its_end(printed):
    script = """
        from bateia.cli.rehearsal import JOBS, listing_kernels

        for job in JOBS.values():
            with listing_kernels() as needed:
                job()
            print(len(needed), sum(len(one.kernel.signatures) for one, _ in needed))
    """
    counts = list(map(int, printed(script)))
    assert len(counts) == 2 * len(rehearsal.JOBS)
    assert min(counts[::2]) >= 10
    assert max(counts[1::2]) == 0


def test_the_second_compiler_skips_what_is_claimed(empty_cache, tmp_path):
    with calls.listing_kernels() as needed:
        kernel = jit.kernel(add_ones)
        kernel(np.zeros(1), 1)
        kernel(np.zeros(1, np.int32), 1)
    claimed, free = (one.path(signature) for one, signature in needed)
    (tmp_path / "claims").mkdir()
    (tmp_path / "claims" / claimed.name).touch()
    second_compiler.compile_unclaimed(needed, tmp_path / "claims")
    assert list(empty_cache.glob("*/*")) == [free]


@pytest.mark.parametrize("program", ["bateia.cli.rehearsal", "bateia.no_such_module"])
def test_the_second_compiler_ends_with_the_command(empty_cache, tmp_path, monkeypatch, program):
    def start(*words, real=subprocess.Popen, **options):
        started.append(real(*words, **options))
        return started[-1]

    started = []
    monkeypatch.setattr(subprocess, "Popen", start)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with second_compiler.compiling_beside(program, "rules"):
        assert jit.kernel(add_ones)(np.zeros(1), 1) == 1
        assert not started
        assert jit.kernel(add_ones)(np.zeros(100_000), 1) == 1
    (process,) = started
    assert process.returncode is not None
    assert list(tmp_path.iterdir()) == [empty_cache]


@pytest.mark.slow
def test_the_second_compiler_ends_when_its_command_is_gone(empty_cache, tmp_path):
    (tmp_path / "claims").mkdir()
    words = [sys.executable, "-m", "bateia.cli.rehearsal", "rules", tmp_path / "claims"]
    environment = os.environ | {"PYTHONPATH": str(Path(bateia.__file__).parents[1])}
    subprocess.run(words, input=b"", env=environment, timeout=60, check=True)
    assert not list(tmp_path.iterdir())
