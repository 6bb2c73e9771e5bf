"""`bateia compare`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from bateia.cli.commands.running import as_typed, load_groups
from bateia.cli.flags import File, LookFlags, ModelFile, ReadingFlags, flag
from bateia.cli.terminal import Terminal
from bateia.text import say


@dataclass(frozen=True, kw_only=True)
class CompareFlags(LookFlags):
    """The flags of a command that writes a report, and no table or model."""

    report: Annotated[Path | None, flag("report")] = None
    threads: Annotated[int | None, flag("threads")] = None


def compare(
    model: ModelFile,
    file: File,
    /,
    *,
    before: Annotated[Path | None, Parameter(help=say("compare.before_flag"))] = None,
    id: Annotated[str | None, Parameter(help=say("compare.id_flag"))] = None,
    reading: ReadingFlags = ReadingFlags(),
    output: CompareFlags = CompareFlags(),
) -> None:
    """Say whether the rows of a file have drifted from a saved model's, a batch at a time."""
    from bateia.cli.views.comparison import show
    from bateia.results.base import set_command
    from bateia.tables.writing.destinations import check_destination, check_extension

    terminal, report = Terminal(), output.report and output.report.expanduser()
    if report:
        check_destination(report, *(path.expanduser() for path in (file, model, before) if path))
        check_extension(report, "report")
    found = load_groups(model, output, output.threads)
    options: Any = replace(reading, categories=None).given()
    with terminal.progress():
        result = found.compare(file, before=before, id=id, **options)
    if report:
        set_command(result, as_typed.get())
        result.report(report)
    unused = [say("no_effect.categories")] if reading.categories is not None else []
    notes = result.notes + unused
    if output.json:
        terminal.json(result.to_dict() | {"notes": notes})
    else:
        show(result, terminal)
    terminal.notes(notes)
    if report:
        terminal.wrote([report])
