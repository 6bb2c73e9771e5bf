"""What every command that gives a table does: work, write, print."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bateia
from bateia.cli.commands.plotting import PlotFlags
from bateia.cli.flags import BasicFlags, ResultFlags, RunFlags
from bateia.cli.terminal import Terminal
from bateia.errors import InputError
from bateia.text import Message

if TYPE_CHECKING:
    from bateia.runtime.distributed.scheduler import Scheduler
    from bateia.tables.parts.snapshot import Snapshot
    from bateia.tables.reading.files import FilePath

Writer = Callable[[Any, Path], list[Message]]

as_typed = ContextVar("as_typed", default="")

# A judgement, which affects speed alone.
_CHUNK_BYTES = 1 << 20


def run(
    inputs: Sequence[Path | None],
    output: RunFlags,
    work: Callable[..., Any],
    write: Writer,
    show: Callable[[Any, Terminal], None],
    more_facts: Callable[[Any], dict[str, Any]] = lambda _: {},
    snapshot: "Snapshot | None" = None,
    out_is_folder: bool = False,
    more_notes: Sequence[Message] = (),
    plots: PlotFlags = PlotFlags(),
    rehearsal: str | None = None,
) -> None:
    """Do the work, write the files asked for, and print. `inputs` are all read, the data first.

    `rehearsal` names the job in `cli/rehearsal.py` that needs the same kernels as this work.
    """
    terminal = Terminal()
    check_destinations(output, inputs, out_is_folder=out_is_folder)
    plots.check(inputs, _destinations(output))
    with terminal.progress(), second_compiler(rehearsal, output):
        found = work(limits=output.limits(), threads=output.threads)
        if snapshot:
            snapshot.require_unchanged()
        notes = [*found.notes, *map(str, more_notes)]
        if output.out:
            notes += map(str, write(found, output.out.expanduser()))
        if isinstance(output, ResultFlags):
            hand_over(found, output)
        drawn, on_plots = plots.write(found)
    finish(found, notes + on_plots, output, terminal, show, more_facts(found))
    terminal.wrote(drawn)


def second_compiler(rehearsal: str | None, output: RunFlags) -> AbstractContextManager[None]:
    """Share any compiling with a second process, if the command may use a second core."""
    from bateia.runtime.first_run.second_compiler import compiling_beside
    from bateia.runtime.workers import thread_count

    if rehearsal and min(thread_count(output.threads), thread_count(None)) > 1:
        return compiling_beside("bateia.cli.rehearsal", rehearsal)
    return nullcontext()


@contextmanager
def connected(
    scheduler: str | None, file: Path, output: RunFlags
) -> Iterator["tuple[Scheduler, Snapshot] | tuple[None, None]"]:
    """Give the connection, and the state of the files, which its workers read more than once."""
    from bateia.runtime.distributed.scheduler import Scheduler
    from bateia.tables.parts.snapshot import Snapshot

    if scheduler is None:
        yield None, None
        return
    if _is_pipe(file) or file.parent in (Path("/dev"), Path("/dev/fd")):
        raise InputError(Message("terminal.pipe_on_cluster", path=str(file)))
    snapshot = Snapshot(file)
    with closing(Scheduler(scheduler, output.threads)) as connection:
        yield connection, snapshot


@dataclass(frozen=True)
class _Copy:
    """A path that opens a copy, and is named in messages as its original."""

    original: Path
    copy: Path

    def __fspath__(self) -> str:
        return os.fspath(self.copy)

    def __str__(self) -> str:
        return str(self.original)


@contextmanager
def seekable(path: Path, most_bytes: int) -> Iterator["FilePath"]:
    """Give the path, or a temporary copy of a pipe, because a model is read from its end.

    The copy stops just past `most_bytes`, where its reader will refuse it.
    """
    from bateia.tables.writing.destinations import reporting_failure, scratch_folder

    if not _is_pipe(path):
        yield path
        return
    with scratch_folder() as folder:
        copy = folder / path.name
        with reporting_failure(copy), path.expanduser().open("rb") as pipe, copy.open("wb") as file:
            while file.tell() <= most_bytes and (chunk := pipe.read(_CHUNK_BYTES)):
                file.write(chunk)
        yield _Copy(path, copy)


def load_groups(
    model: Path, output: BasicFlags, threads: int | None = None
) -> "bateia.Segmentation":
    """Open a saved model of groups, and refuse any other kind."""
    limits = output.limits()
    with seekable(model, limits.model_bytes) as source:
        found = bateia.load(source, threads=threads, limits=limits)
    if not isinstance(found, bateia.Segmentation):
        raise InputError(Message("store.not_groups"))
    return found


def check_destinations(
    output: RunFlags, inputs: Sequence[Path | None], out_is_folder: bool = False
) -> None:
    """Refuse a misleading name, or one that is taken by an input or by another output.

    The data is the first of the `inputs`.
    """
    from bateia.tables.reading.folders import files_in, is_many
    from bateia.tables.writing.destinations import check_destination, check_extension
    from bateia.tables.writing.formats import check_format
    from bateia.tables.writing.parquet_parts import check_folder

    taken = [path.expanduser() for path in inputs if path]
    files = _destinations(output)
    if output.out and out_is_folder:
        check_folder(files[0], *taken)
        taken.append(files.pop(0))
    elif output.out:
        check_format(output.out)
    if files and is_many(taken[0]):
        taken += files_in(taken[0])[0]
    for path in files:
        check_destination(path, *taken)
        taken.append(path)
    if isinstance(output, ResultFlags):
        if output.save:
            check_extension(output.save, "model")
        if output.report:
            check_extension(output.report, "report")


def finish(
    found: Any,
    notes: list[str],
    output: RunFlags,
    terminal: Terminal,
    show: Callable[[Any, Terminal], None],
    more_facts: dict[str, Any] | None = None,
) -> None:
    """Print the result as JSON or for a reader, then its notes and the files written."""
    if output.json:
        terminal.json(found.to_dict() | (more_facts or {}) | {"notes": notes})
    else:
        show(found, terminal)
    terminal.notes(notes)
    terminal.wrote(_destinations(output))


def hand_over(result: Any, output: ResultFlags) -> None:
    """Save the result and write its report, where the flags ask for them."""
    from bateia.results.base import set_command

    set_command(result, as_typed.get())
    if output.save:
        result.save(output.save)
    if output.report:
        result.report(output.report)


def lines_of(path: Path, output: ResultFlags) -> list[str]:
    """Read the lines of a text file that are not blank."""
    from bateia.tables.reading.files import as_utf8, read_bytes

    content = read_bytes(path, output.limits())
    lines = as_utf8(content, None)[0].decode().splitlines() if content else []
    return [line.strip() for line in lines if line.strip()]


def _is_pipe(path: Path) -> bool:
    path = path.expanduser()
    return os.path.exists(path) and not (path.is_file() or path.is_dir())


def _destinations(output: RunFlags) -> list[Path]:
    paths = (getattr(output, name, None) for name in ("out", "save", "report"))
    return [path.expanduser() for path in paths if path]
