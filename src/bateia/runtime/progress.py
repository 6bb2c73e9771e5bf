"""Progress reports. The library stays silent unless a front door installs a listener."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Protocol

from bateia.text import Message

Advance = Callable[[], None]


class Listener(Protocol):
    """Shows progress, and the notice that kernels are being compiled."""

    def task(self, label: Message, steps: int) -> AbstractContextManager[Advance]: ...

    def compiling(self) -> None: ...


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reported_to(listener: Listener) -> Iterator[None]:
    """Send the progress of the work inside the `with` block to this listener."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def is_reported() -> bool:
    """Whether a listener is installed."""
    return _listener.get() is not None


def task(label: Message | None, steps: int) -> AbstractContextManager[Advance]:
    """Open a task; call what it yields once per finished step. No label, no report."""
    listener = _listener.get()
    return listener.task(label, steps) if listener and label else nullcontext(lambda: None)


def announce_compiling() -> None:
    """Tell the listener, if there is one, that a kernel is being compiled."""
    if listener := _listener.get():
        listener.compiling()
