"""An error in place of a hang, where a forked process needs Polars.

Polars starts its threads on first use, and a child that is forked after that waits for them for
ever. A child that is forked earlier starts its own. Polars does not say which is the case, so a
child tries a small query once, on a thread that it can abandon.
"""

import os
import sys
import threading
import time
from functools import cache

from bateia.errors import BateiaError

_IMPORTED_BY = os.getpid()
# The query takes milliseconds. The rest is a margin for a machine under load.
_TIMEOUT_SECONDS = 5.0


def require_polars_threads() -> None:
    """Raise if Polars would hang in this process. Call it before work on a table."""
    if not _is_forked():
        return
    query, started = _trial_query(os.getpid())
    query.join(started + _TIMEOUT_SECONDS - time.monotonic())
    if query.is_alive():
        from bateia.text import Message

        raise BateiaError(Message("process.forked"))


def _is_forked() -> bool:
    """Tell whether this process may be a forked child."""
    if os.getpid() != _IMPORTED_BY:
        return True
    # Bateia may have been imported after the fork.
    processes = sys.modules.get("multiprocessing")
    return bool(
        processes and processes.parent_process() and processes.get_start_method() != "spawn"
    )


@cache
def _trial_query(process: int) -> tuple[threading.Thread, float]:
    """Start the query, once a process, and give its thread and the time that it started."""
    import polars as pl

    table = pl.DataFrame({"process": [process, process]})
    query = threading.Thread(target=lambda: table.group_by("process").len(), daemon=True)
    query.start()
    return query, time.monotonic()
