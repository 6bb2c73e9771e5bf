"""`bateia predict`."""

from collections import deque
from dataclasses import replace
from typing import Annotated

import bateia
from bateia.cli.commands.running import check_destinations, finish
from bateia.cli.flags import File, ModelFile, ReadingFlags, RunFlags, flag
from bateia.cli.terminal import Terminal
from bateia.text import Message


def predict(
    model: ModelFile,
    file: File,
    /,
    *,
    why: Annotated[bool, flag("why", show_default=False)] = False,
    reading: ReadingFlags = ReadingFlags(),
    output: RunFlags = RunFlags(),
) -> None:
    from bateia.cli.views.scoring import show
    from bateia.tables.writing import is_csv, write_batches
    from bateia.workflows.scoring import Scoring

    terminal, out = Terminal(), output.out
    check_destinations(output, file, model)
    found = bateia.load(model, threads=output.threads, limits=output.limits())
    if not isinstance(found, bateia.Segmentation):
        raise bateia.InputError(Message("store.not_groups"))
    scoring = Scoring(found, why, keeps_all=output.json)
    with terminal.progress():
        rows = scoring.run(file, replace(reading, categories=None).given(), not out or is_csv(out))  # type: ignore[arg-type]
        written = write_batches(rows, out) if out else deque(rows, 0)
    finish(scoring, [*scoring.notes, *map(str, written)], output, terminal, show)
