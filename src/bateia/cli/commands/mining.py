"""What `bateia itemsets` and `bateia rules` share: some flags, and the run of a miner."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from bateia.cli.commands.plotting import PlotFlags
from bateia.cli.commands.running import Writer, connected, run
from bateia.cli.flags import Address, RunFlags, Seed, flag
from bateia.cli.terminal import Terminal
from bateia.text import Message

# A judgement: a smaller file is mined mostly in Python, so a second compiler would not help.
_SMALL_BYTES = 50_000


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class FrequencyFlags:
    """How often an itemset must occur."""

    min_support: Annotated[str | None, flag("min_support")] = None
    min_count: Annotated[int | None, flag("min_count")] = None


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class MinerFlags:
    """Which miner runs, on what groups of items, and where."""

    algorithm: Annotated[str, flag("algorithm")] = "auto"
    taxonomy: Annotated[Path | None, flag("taxonomy")] = None
    seed: Seed = 0
    scheduler: Address = None


def _write_table(found: Any, out: Path) -> list[Message]:
    from bateia.tables.writing.formats import write_batches

    return write_batches([found.table], out)


def run_miner(
    file: Path,
    mine: Callable[..., Any],
    miner: MinerFlags,
    output: RunFlags,
    show: Callable[[Any, Terminal], None],
    more_facts: Callable[[Any], dict[str, Any]] = lambda _: {},
    write: Writer = _write_table,
    plots: PlotFlags = PlotFlags(),
) -> None:
    """Call `mine` on the file with the miner's flags, here or on a cluster; write and print."""
    with connected(miner.scheduler, file, output) as (connection, snapshot):
        work = partial(mine, file, **asdict(miner) | {"scheduler": connection})
        inputs = [file, miner.taxonomy]
        is_small = os.path.isfile(file) and os.path.getsize(file) < _SMALL_BYTES
        job = None if is_small or connection or miner.algorithm != "auto" else "rules"
        run(inputs, output, work, write, show, more_facts, snapshot, plots=plots, rehearsal=job)
