"""The `bateia` program, as a process of its own."""

import gc
import os
import signal
import sys

_INTERRUPTED = 130


def run() -> int:
    # Imports make many lasting objects. Collecting among them, as they come and again at
    # the exit, would take a fifth of a short command's time. So the first collection waits
    # for about as many objects as they make.
    gc.set_threshold(700_000)
    gc.callbacks.append(_collect_sooner)
    interrupts: list[int] = []

    def interrupt(number: int, _: object) -> None:
        interrupts.append(number)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = _stop_at_lost_interrupt
    try:
        from bateia.cli import main

        code = main()
        gc.freeze()
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # nothing is left to clean up
    except BaseException:
        # A library that is interrupted while it loads may raise any error in its place.
        if not interrupts:
            raise
        return _INTERRUPTED
    return code


def _collect_sooner(*_: object) -> None:
    """Shorten the wait for every collection after the first."""
    gc.set_threshold(50_000)
    gc.callbacks.remove(_collect_sooner)


def _stop_at_lost_interrupt(failure: "sys.UnraisableHookArgs") -> None:
    """Stop at a Ctrl-C that came inside a finalizer, which Python would print and then forget."""
    if isinstance(failure.exc_value, KeyboardInterrupt):
        os.kill(os.getpid(), signal.SIGTERM)  # drafts are removed on this signal too
    else:
        sys.__unraisablehook__(failure)


if __name__ == "__main__":
    raise SystemExit(run())
