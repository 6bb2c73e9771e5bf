"""`bateia predict`."""

from collections import deque
from dataclasses import replace
from typing import Annotated, Any

import bateia
from bateia.cli.commands.running import check_destinations, connected, finish
from bateia.cli.flags import Address, File, ModelFile, ReadingFlags, RunFlags, flag
from bateia.cli.terminal import Terminal
from bateia.text import Message


def predict(
    model: ModelFile,
    file: File,
    /,
    *,
    why: Annotated[bool, flag("why", show_default=False)] = False,
    scheduler: Address = None,
    reading: ReadingFlags = ReadingFlags(),
    output: RunFlags = RunFlags(),
) -> None:
    from bateia.cli.views.scoring import show
    from bateia.tables.folders import is_many
    from bateia.tables.part_files import write_parts
    from bateia.tables.writing import is_csv, write_batches
    from bateia.workflows.scoring import Scoring

    terminal, out = Terminal(), output.out and output.out.expanduser()
    in_parts = scheduler is not None or bool(out and not out.suffix and is_many(file.expanduser()))
    check_destinations(output, file, model, out_is_folder=in_parts)
    found = bateia.load(model, threads=output.threads, limits=output.limits())
    if not isinstance(found, bateia.Segmentation):
        raise bateia.InputError(Message("store.not_groups"))
    options: Any = replace(reading, categories=None).given()
    scoring, written = Scoring(found, options, why, keeps_all=output.json), []
    with connected(scheduler, output) as connection, terminal.progress():
        if connection:
            scoring.run_on(connection, file, out)
        elif not out:
            deque(scoring.run(file, as_text=True), 0)
        elif in_parts:
            write_parts(scoring.run(file, as_text=False), out)
        else:
            written = write_batches(scoring.run(file, is_csv(out)), out)
    finish(scoring, [*scoring.notes, *map(str, written)], output, terminal, show)
