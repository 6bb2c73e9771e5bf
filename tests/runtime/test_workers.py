import threading
import time
from contextlib import nullcontext
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bateia import InputError
from bateia.runtime import progress
from bateia.runtime.blocks import ThreadBlocks, spans
from bateia.runtime.workers import Workers
from bateia.text import Message


def test_results_keep_the_order_of_the_items():
    second_done = threading.Event()

    def finish_backwards(item):
        if item == "first":
            assert second_done.wait(30)
        second_done.set()
        return item

    with Workers(2) as workers:
        assert workers.map(finish_backwards, ["first", "second"]) == ["first", "second"]


@given(st.integers(1, 5), st.integers(0, 200))
def test_every_item_runs_once_on_the_threads_allowed(threads, count):
    seen = []
    with Workers(threads) as workers:
        workers.map(lambda item: seen.append((item, threading.get_ident())), range(count))
    assert sorted(item for item, _ in seen) == list(range(count))
    assert len({thread for _, thread in seen}) <= threads


@pytest.mark.parametrize("threads", [1, 2])
def test_a_map_inside_a_map_stays_on_its_thread(threads):
    def outer(_):
        return set(workers.map(lambda _: threading.get_ident(), range(5))) - {threading.get_ident()}

    with Workers(threads) as workers:
        assert workers.map(outer, range(4)) == [set()] * 4


def test_an_error_reaches_the_caller_and_ends_the_other_threads():
    def fail_or_work(item):
        started.append(item)
        if item == 1:
            raise ZeroDivisionError
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline:
            workers.raise_if_stopped()
        started.append("never stopped")

    started, before = [], set(threading.enumerate())
    with pytest.raises(ZeroDivisionError), Workers(2) as workers:
        workers.map(fail_or_work, range(3))
    assert set(started) <= {0, 1}
    assert set(threading.enumerate()) <= before


def test_the_listener_hears_from_every_thread_until_its_block_ends():
    class Listener:
        def task(self, label, steps):
            heard.append((label.key, steps))
            return nullcontext(lambda: heard.append("step"))

        def compiling(self):
            heard.append("compiling")

    heard, label = [], Message("progress.rules")
    with Workers(2) as workers:
        with progress.reported_to(Listener()):
            workers.map(lambda _: progress.announce_compiling(), range(3), label)
        workers.map(lambda _: progress.announce_compiling(), range(3), label)
    assert heard[0] == ("progress.rules", 3)
    assert sorted(heard[1:]) == ["compiling"] * 3 + ["step"] * 3


@pytest.mark.parametrize("threads", [0, -1, 1.5, True, "2"])
def test_a_bad_number_of_threads_is_refused(threads):
    with pytest.raises(InputError, match="threads must be a whole number"):
        Workers(threads)


def test_blocks_map_and_derive_in_order():
    with Workers(2) as workers:
        doubled = ThreadBlocks(["a", "b", "c"], workers).derive(str.__mul__, 2)
        assert doubled.map(str.__add__, "!") == ["aa!", "bb!", "cc!"]


@given(st.integers(0, 5000), st.integers(1, 2000))
def test_spans_cover_the_rows_evenly(rows, at_most):
    parts = spans(rows, at_most)
    assert (parts[0].start, parts[-1].stop) == (0, rows)
    assert all(left.stop == right.start for left, right in pairwise(parts))
    sizes = [part.stop - part.start for part in parts]
    assert max(sizes) <= min(at_most, min(sizes) + 1)
