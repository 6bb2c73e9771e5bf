"""`bateia cluster`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import bateia
from bateia.cli.commands.running import run
from bateia.cli.flags import (
    ColumnFlags,
    File,
    ReadingFlags,
    ResultFlags,
    Seed,
    flag,
    parse_k,
    parse_weights,
)
from bateia.cli.terminal import Terminal

if TYPE_CHECKING:
    import polars as pl


def cluster(
    file: File,
    /,
    *,
    k: Annotated[str, flag("k")] = "auto",
    method: Annotated[str, flag("method")] = "auto",
    scale: Annotated[str, flag("scale")] = "auto",
    weights: Annotated[str | None, flag("weights")] = None,
    metric: Annotated[str, flag("metric")] = "euclidean",
    init: Annotated[str, flag("init")] = "k-means++",
    restarts: Annotated[int, flag("restarts")] = 10,
    max_iter: Annotated[int, flag("max_iter")] = 300,
    seed: Seed = 0,
    why: Annotated[int | None, flag("why_row")] = None,
    chosen: ColumnFlags = ColumnFlags(),
    reading: ReadingFlags = ReadingFlags(),
    output: ResultFlags = ResultFlags(),
) -> None:
    from bateia.cli.views.explanations import show_why
    from bateia.cli.views.groups import show
    from bateia.tables.writing import is_csv
    from bateia.workflows.reading import rows_with_groups

    def reasons(found: bateia.Segmentation) -> dict[str, Any]:
        return {} if why is None else {"why": asdict(found.why(why))}

    def fit(**shared: Any) -> bateia.Segmentation:
        found = bateia.cluster(
            file,
            k=parse_k(k),
            method=method,
            scale=scale,
            weights=parse_weights(weights),
            metric=metric,
            init=init,
            restarts=restarts,
            max_iter=max_iter,
            seed=seed,
            **chosen.given(),
            **reading.given(),
            **shared,
        )
        reasons(found)  # a row that does not exist is refused before the long work
        found.to_dict()  # computes every figure while progress is shown
        return found

    def rows(found: bateia.Segmentation, out: Path) -> "pl.DataFrame":
        options = replace(reading, categories=None).given()
        return rows_with_groups(file, found.labels, is_csv(out), output.limits(), **options)

    def show_all(found: bateia.Segmentation, terminal: Terminal) -> None:
        show(found, terminal)
        if why is not None:
            show_why(why, found.why(why), terminal)

    run(file, output, fit, rows, show_all, reasons)
