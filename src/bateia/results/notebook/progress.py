"""A progress bar for notebooks: plain HTML that is redrawn in place, and cleared at the end."""

import html
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import copy_context
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from bateia.runtime import progress
from bateia.text import Message, say

# Judgements: a bar for shorter work would only flicker, and more redrawing would load the browser.
_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.25


def notebook_progress(*, from_the_start: bool) -> AbstractContextManager[None]:
    """Show the progress of the work inside, if this is a notebook and nothing else shows it.

    Unless `from_the_start`, the clock starts with the first task, so a quick call costs no thread.
    """
    ipython = sys.modules.get("IPython")
    shell = getattr(ipython, "get_ipython", lambda: None)()
    if progress.is_reported() or not hasattr(shell, "kernel"):
        return nullcontext()
    return _NotebookBar().shown(from_the_start)


@dataclass(eq=False)
class _OpenTask:
    label: Message
    steps: int
    done: int = 0

    def advance(self) -> None:
        self.done += 1


class _NotebookBar:
    """Draws the outermost open task from a thread of its own, so the clock runs in long steps."""

    def __init__(self) -> None:
        self._tasks: list[_OpenTask] = []
        self._has_compiled = False
        self._has_ended = threading.Event()
        self._lock = threading.Lock()
        self._drawer: threading.Thread | None = None
        self._context = copy_context()  # for the language, and the cell to draw in

    @contextmanager
    def shown(self, from_the_start: bool) -> Iterator[None]:
        if from_the_start:
            self._start()
        try:
            with progress.reported_to(self):
                yield
        finally:
            self._has_ended.set()
            if self._drawer:
                self._drawer.join()

    @contextmanager
    def task(self, label: Message, steps: int) -> Iterator[progress.Advance]:
        self._tasks.append(task := _OpenTask(label, steps))
        self._start()
        try:
            yield task.advance
        finally:
            self._tasks.remove(task)

    def compiling(self) -> None:
        self._has_compiled = True
        self._start()

    def _start(self) -> None:
        with self._lock:
            if self._drawer is None:
                self._drawer = threading.Thread(target=self._context.run, args=[self._draw])
                self._drawer.start()

    def _draw(self) -> None:
        started = time.monotonic()
        if self._has_ended.wait(_QUIET_SECONDS):
            return
        display: Any = import_module("IPython.display").display
        place = display(self._picture(started), raw=True, display_id=True)
        while not self._has_ended.wait(_REDRAW_SECONDS):
            place.update(self._picture(started), raw=True)
        place.update({"text/html": "", "text/plain": ""}, raw=True)

    def _picture(self, started: float) -> dict[str, str]:
        """Give the bar as HTML and as text. With no steps to count, it only shows life."""
        task = next(iter(self._tasks), None)
        label = task.label if task else Message("glance.working")
        text = say("glance.progress", label=label, seconds=int(time.monotonic() - started))
        if self._has_compiled:
            text += " " + say("terminal.compiling")
        filled = f' value="{task.done}" max="{task.steps}"' if task and task.steps > 1 else ""
        bar = f'<progress{filled} style="vertical-align:middle;margin-right:8px"></progress>'
        line = f'<div style="font:13px system-ui,sans-serif">{bar}{html.escape(text)}</div>'
        return {"text/html": line, "text/plain": text}
