"""What a call does while its kernel has no machine code: run as Python, or wait for the compiler.

A kernel runs as Python for a small part of the time that compiling it would take. One that needs
more is compiled, and cached for later runs.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

from bateia.runtime.first_run import always_compiles
from bateia.runtime.first_run.interpreting import NotInterpretedError, interpret, interpret_loosely

# Judgements. A kernel that stays in Python costs this much in every run, so it must not be far
# above the cost of loading machine code.
_LEAST_SECONDS = 0.06
_SHARE_OF_COMPILING = 0.06
# Measured, roughly: Numba compiles this much bytecode in a second.
_BYTES_A_SECOND = 2000

Needed = list[tuple["FirstCalls", Any]]
_listed: list[Needed] = []
# Python runs one thread at a time anyway, and each must know what the others have spent.
_turn = threading.Lock()


class FirstCalls:
    """Takes the calls for which a kernel has no machine code in memory."""

    def __init__(self, kernel: Any, compile_for: Callable[..., Any], path: Callable[..., Any]):
        self.kernel, self.path = kernel, path
        self._compile_for = compile_for
        self._spent = 0.0

    @cached_property
    def compile_seconds(self) -> float:
        """A guess at the time that compiling takes, from the size of all the code reached."""
        reached = [self.kernel.py_func]
        for function in reached:  # which grows as callees are met
            named = (function.__globals__.get(name) for name in function.__code__.co_names)
            reached += {one.py_func for one in named if hasattr(one, "py_func")} - {*reached}
        return sum(len(function.__code__.co_code) for function in reached) / _BYTES_A_SECOND

    def __call__(self, *arguments: Any) -> Any:
        """Give the function that Numba is to call with these arguments."""
        signature = tuple(map(self.kernel.typeof_pyval, arguments))
        if _listed:
            if (self, signature) not in _listed[-1]:
                _listed[-1].append((self, signature))
            return partial(interpret_loosely, self.kernel.py_func)
        if always_compiles() or self._is_cached(signature):
            return self._compile_for(*arguments)
        return self._run

    def _is_cached(self, signature: Any) -> bool:
        path = self.path(signature)
        return path is not None and os.path.exists(path)

    def _run(self, *arguments: Any) -> Any:
        allowed = max(_LEAST_SECONDS, _SHARE_OF_COMPILING * self.compile_seconds)
        with _turn:
            start = time.thread_time()
            try:
                if self._spent < allowed:
                    return interpret(self.kernel.py_func, arguments, allowed - self._spent)
            except NotInterpretedError:
                self._spent = allowed
            finally:
                self._spent += time.thread_time() - start
        return self._compile_for(*arguments)(*arguments)


@contextmanager
def listing_kernels() -> Iterator[Needed]:
    """List the kernels and signatures that a job needs. Its answers are not to be used."""
    _listed.append([])
    try:
        yield _listed[-1]
    finally:
        _listed.pop()


def _new_turn() -> None:
    """Forget a turn that was taken by a thread which the fork left behind."""
    global _turn
    _turn = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_new_turn)
