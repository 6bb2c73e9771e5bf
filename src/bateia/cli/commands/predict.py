"""`bateia predict`."""

from collections import deque
from dataclasses import replace
from typing import Annotated, Any

from bateia.cli.commands.running import check_destinations, connected, finish, load_groups
from bateia.cli.flags import Address, CsvLikeInput, File, ModelFile, ReadingFlags, RunFlags, flag
from bateia.cli.terminal import Terminal
from bateia.text import Message


def predict(
    model: ModelFile,
    file: File,
    /,
    *,
    why: Annotated[bool, flag("why", show_default=False)] = False,
    scores: Annotated[bool, flag("scores", show_default=False)] = False,
    scheduler: Address = None,
    csv_like_input: CsvLikeInput = False,
    reading: ReadingFlags = ReadingFlags(),
    output: RunFlags = RunFlags(),
) -> None:
    """Assign the rows of a file to a saved model's groups, a batch at a time."""
    from bateia.cli.views.scoring import show
    from bateia.tables.reading.folders import is_many
    from bateia.tables.writing.csv_style import CsvStyle
    from bateia.tables.writing.formats import write_batches
    from bateia.tables.writing.parquet_parts import write_parts
    from bateia.workflows.scoring import Scoring

    terminal, out = Terminal(), output.out and output.out.expanduser()
    in_parts = scheduler is not None or bool(out and not out.suffix and is_many(file.expanduser()))
    check_destinations(output, [file, model], out_is_folder=in_parts)
    found = load_groups(model, output, output.threads)
    options: Any = replace(reading, categories=None).given()
    scoring, written = Scoring(found, options, why, keeps_all=output.json, scores=scores), []
    style = CsvStyle(csv_like_input, reading.decimal)
    with connected(scheduler, file, output) as (connection, snapshot), terminal.progress():
        if connection and snapshot:
            scoring.run_on(connection, file, out, snapshot)
        elif not out:
            deque(scoring.run(file, ".csv"), 0)
        elif in_parts:
            write_parts(scoring.run(file, ".parquet"), out)
        else:
            written = write_batches(scoring.run(file, out.suffix, style.see), out, style)
    unused = [Message("no_effect.categories")] if reading.categories is not None else []
    unused += style.notes(out)
    finish(scoring, [*scoring.notes, *map(str, unused + written)], output, terminal, show)
