"""What every command that gives a table does: work, write, print."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bateia.cli.flags import (
    RunFlags,
)
from bateia.cli.terminal import Terminal
from bateia.text import say

if TYPE_CHECKING:
    import polars as pl


def run(
    file: Path,
    output: RunFlags,
    work: Callable[..., Any],
    rows: Callable[[Any, Path], "pl.DataFrame"],
    show: Callable[[Any, Terminal], None],
    more_facts: Callable[[Any], dict[str, Any]] = lambda _: {},
) -> None:
    from bateia.tables.writing import check_destination, write_table

    terminal = Terminal()
    out = output.out and output.out.expanduser()
    if out:
        check_destination(out, file.expanduser())
    with terminal.progress():
        found = work(limits=output.limits(), threads=output.threads)
        notes = found.notes
        if out:
            notes += map(str, write_table(rows(found, out), out))
    if output.json:
        terminal.json(found.to_dict() | more_facts(found) | {"notes": notes})
    else:
        show(found, terminal)
    terminal.notes(notes)
    if out:
        terminal.aside(say("terminal.wrote", path=str(out)))
