"""What every command that gives a table does: work, write, print."""

from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bateia.cli.flags import ResultFlags, RunFlags
from bateia.cli.terminal import Terminal
from bateia.text import say

if TYPE_CHECKING:
    import polars as pl

as_typed = ContextVar("as_typed", default="")


def run(
    file: Path,
    output: RunFlags,
    work: Callable[..., Any],
    rows: Callable[[Any, Path], "pl.DataFrame"],
    show: Callable[[Any, Terminal], None],
    more_facts: Callable[[Any], dict[str, Any]] = lambda _: {},
) -> None:
    from bateia.tables.writing import write_batches

    terminal = Terminal()
    check_destinations(output, file)
    with terminal.progress():
        found = work(limits=output.limits(), threads=output.threads)
        notes = found.notes
        if output.out:
            notes += map(str, write_batches([rows(found, output.out)], output.out))
        if isinstance(output, ResultFlags):
            _hand_over(found, output)
    finish(found, notes, output, terminal, show, more_facts(found))


def check_destinations(output: RunFlags, *inputs: Path) -> None:
    from bateia.tables.writing import check_destination, check_format

    if output.out:
        check_format(output.out)
    taken = [path.expanduser() for path in inputs]
    for path in _destinations(output):
        check_destination(path, *taken)
        taken.append(path)


def finish(
    found: Any,
    notes: list[str],
    output: RunFlags,
    terminal: Terminal,
    show: Callable[[Any, Terminal], None],
    more_facts: dict[str, Any] | None = None,
) -> None:
    if output.json:
        terminal.json(found.to_dict() | (more_facts or {}) | {"notes": notes})
    else:
        show(found, terminal)
    terminal.notes(notes)
    for path in _destinations(output):
        terminal.aside(say("terminal.wrote", path=str(path)))


def _hand_over(found: Any, output: ResultFlags) -> None:
    """`found` is a result, or a screen that holds one as `result`."""
    result = getattr(found, "result", found)
    result._command = as_typed.get()
    if output.save:
        result.save(output.save)
    if output.report:
        result.report(output.report)


def _destinations(output: RunFlags) -> list[Path]:
    paths = (getattr(output, name, None) for name in ("out", "save", "report"))
    return [path.expanduser() for path in paths if path]
