"""`bateia explain`."""

from pathlib import Path
from typing import Annotated, Any

import bateia
from bateia.cli.commands.plotting import PlotFlags
from bateia.cli.commands.running import run
from bateia.cli.flags import (
    ColumnFlags,
    File,
    LookFlags,
    OutcomeFlags,
    ReadingFlags,
    ResultFlags,
    Seed,
    flag,
)


def explain(
    file: File,
    /,
    *,
    groups: Annotated[str, flag("groups")],
    seed: Seed = 0,
    report: Annotated[Path | None, flag("report")] = None,
    threads: Annotated[int | None, flag("threads")] = None,
    chosen: ColumnFlags = ColumnFlags(),
    outcomes: OutcomeFlags = OutcomeFlags(),
    reading: ReadingFlags = ReadingFlags(),
    output: LookFlags = LookFlags(),
    plots: PlotFlags = PlotFlags(),
) -> None:
    """Describe the segments that a column of the table already holds."""
    from bateia.cli.views.groups import show_existing

    def describe(**shared: Any) -> Any:
        given = chosen.given() | outcomes.given() | reading.given()
        found = bateia.explain(file, groups, seed=seed, **given, **shared)
        found.to_dict()  # computes every figure while progress is shown
        return found

    flags = ResultFlags(**vars(output), report=report, threads=threads)
    run([file], flags, describe, lambda *_: [], show_existing, plots=plots)
