"""A second process that compiles, on an idle core, the kernels that a command will soon need.

It starts when the command first has to compile, hands its work over through the disk cache, and
ends with the command. Each process claims a kernel by making a file of its name in a folder that
they share, so that none is compiled twice.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from bateia.runtime.first_run import always_compiles

if TYPE_CHECKING:
    from bateia.runtime.first_run.calls import Needed

_POLL_SECONDS = 0.02
# Judgements: the longest wait for a kernel, and the guessed time that puts one first in line.
_PATIENCE_SECONDS = 60
_LONG_SECONDS = 4.5


class _SecondCompiler:
    """The process, as the command sees it."""

    def __init__(self, program: Sequence[str], cleanup: ExitStack) -> None:
        self._program, self._cleanup = program, cleanup
        self._process: subprocess.Popen[bytes] | None = None
        self._own: set[str] = set()

    def _start(self) -> "subprocess.Popen[bytes]":
        folder = tempfile.TemporaryDirectory(prefix="bateia-", ignore_cleanup_errors=True)
        self._claims = Path(self._cleanup.enter_context(folder))
        # -P: nothing is imported from the folder that the user is in.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", *self._program, self._claims],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # so that it can tidy up after a signal to the whole group
        )
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        return process

    def claim_or_wait(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.name in self._own or not os.access(path.parent, os.W_OK):
            return
        self._process = self._process or self._start()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            if _claim(self._claims / path.name):
                break
            time.sleep(_POLL_SECONDS)
        self._own.add(path.name)


_active: list[_SecondCompiler] = []


@contextmanager
def compiling_beside(*program: str) -> Iterator[None]:
    """Let this module, with these arguments, share any compiling inside the `with` block."""
    with ExitStack() as cleanup:
        if not always_compiles():
            _active.append(_SecondCompiler(program, cleanup))
            cleanup.callback(_active.pop)
        yield


def claim_or_wait(path: Path) -> None:
    """Take on the kernel that belongs at `path`, or wait while the second process compiles it."""
    if _active:
        with suppress(OSError):
            _active[-1].claim_or_wait(path)


def end_with_parent(claims: Path) -> None:
    """Make the second process end as soon as the command does, even if that is killed."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        shutil.rmtree(claims, ignore_errors=True)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def compile_unclaimed(needed: "Needed", claims: Path) -> None:
    """Compile the longest kernels, and then the rest from the last that the command will need."""
    in_line = sorted(needed, key=lambda one: one[0].compile_seconds > _LONG_SECONDS)
    for calls, signature in reversed(in_line):
        path = calls.path(signature)
        if path and not path.exists() and _claim(claims / path.name):
            calls.kernel.compile(signature)
            (claims / path.name).unlink()
    shutil.rmtree(claims, ignore_errors=True)


def _claim(file: Path) -> bool:
    try:
        file.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True
