"""What every command that gives a table does: work, write, print."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bateia.cli.flags import ResultFlags, RunFlags
from bateia.cli.terminal import Terminal
from bateia.text import Message, say

if TYPE_CHECKING:
    import polars as pl

    from bateia.runtime.scheduler import Scheduler

Writer = Callable[[Any, Path], list[Message]]

as_typed = ContextVar("as_typed", default="")


def run(
    file: Path,
    output: RunFlags,
    work: Callable[..., Any],
    write: Writer,
    show: Callable[[Any, Terminal], None],
    more_facts: Callable[[Any], dict[str, Any]] = lambda _: {},
    out_is_folder: bool = False,
) -> None:
    terminal = Terminal()
    check_destinations(output, file, out_is_folder=out_is_folder)
    with terminal.progress():
        found = work(limits=output.limits(), threads=output.threads)
        notes = found.notes
        if output.out:
            notes += map(str, write(found, output.out.expanduser()))
        if isinstance(output, ResultFlags):
            _hand_over(found, output)
    finish(found, notes, output, terminal, show, more_facts(found))


def one_file(rows: Callable[[Any, Path], "pl.DataFrame"]) -> Writer:
    from bateia.tables.writing import write_batches

    return lambda found, out: write_batches([rows(found, out)], out)


@contextmanager
def connected(scheduler: str | None, output: RunFlags) -> Iterator["Scheduler | None"]:
    from bateia.runtime.scheduler import Scheduler

    if scheduler is None:
        yield None
    else:
        with closing(Scheduler(scheduler, output.threads)) as connection:
            yield connection


def check_destinations(output: RunFlags, *inputs: Path, out_is_folder: bool = False) -> None:
    """The data is the first of the `inputs`."""
    from bateia.tables.folders import files_in, is_many
    from bateia.tables.part_files import check_folder
    from bateia.tables.writing import check_destination, check_format

    taken, files = [path.expanduser() for path in inputs], _destinations(output)
    if output.out and out_is_folder:
        check_folder(files.pop(0), taken[0])
    elif output.out:
        check_format(output.out)
    if files and is_many(taken[0]):
        taken += files_in(taken[0])[0]
    for path in files:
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
