"""`bateia cluster`."""

import os
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import bateia
from bateia.cli.commands.plotting import PlotFlags
from bateia.cli.commands.running import connected, run
from bateia.cli.flags import (
    Address,
    ColumnFlags,
    CsvLikeInput,
    File,
    OutcomeFlags,
    ReadingFlags,
    ResultFlags,
    Seed,
    SurveyFlags,
    flag,
    parse_init,
    parse_k,
    parse_names,
    parse_weights,
)
from bateia.cli.terminal import Terminal
from bateia.runtime.arguments import AUTO, EUCLIDEAN
from bateia.text import Message


def cluster(
    file: File,
    /,
    *,
    k: Annotated[str, flag("k")] = AUTO,
    method: Annotated[str, flag("method")] = AUTO,
    covariance: Annotated[str, flag("covariance")] = AUTO,
    scale: Annotated[str, flag("scale")] = AUTO,
    min_size: Annotated[str | None, flag("min_size")] = None,
    weights: Annotated[str | None, flag("weights")] = None,
    metric: Annotated[str, flag("metric")] = EUCLIDEAN,
    like: Annotated[Path | None, flag("like")] = None,
    name: Annotated[list[str] | None, flag("name")] = None,
    init: Annotated[str, flag("init")] = "k-means++",
    restarts: Annotated[int, flag("restarts")] = 10,
    max_iter: Annotated[int, flag("max_iter")] = 300,
    seed: Seed = 0,
    scheduler: Address = None,
    why: Annotated[int | None, flag("why_row")] = None,
    trace: Annotated[bool, flag("trace_kmeans", show_default=False)] = False,
    scores: Annotated[bool, flag("scores", show_default=False)] = False,
    no_explain: Annotated[bool, flag("no_explain", show_default=False)] = False,
    csv_like_input: CsvLikeInput = False,
    chosen: ColumnFlags = ColumnFlags(),
    outcomes: OutcomeFlags = OutcomeFlags(),
    survey: SurveyFlags = SurveyFlags(),
    reading: ReadingFlags = ReadingFlags(),
    output: ResultFlags = ResultFlags(),
    plots: PlotFlags = PlotFlags(),
) -> None:
    """Find the groups in a table, and print, write or save them."""
    from bateia.cli.views.explanations import show_why
    from bateia.cli.views.groups import show
    from bateia.cli.views.row_scores import show_fitted_counts
    from bateia.results.kmeans_trace import facts_of_steps
    from bateia.results.segmentation import facts_of, fitted_scores, unexplained
    from bateia.tables.options import Reading
    from bateia.tables.reading.sources import open_table
    from bateia.tables.writing.csv_style import CsvStyle
    from bateia.tables.writing.formats import write_batches
    from bateia.tables.writing.labelled_rows import group_columns, rows_with_groups

    options: Any = replace(reading, categories=None).given()
    names = parse_names(name)
    style = CsvStyle(csv_like_input, reading.decimal)

    @cache
    def table() -> Any:
        """The one reading of the input, so that the rows written are the rows fitted."""
        return open_table(file, Reading(**options), output.limits())

    def reasons(found: bateia.Segmentation) -> dict[str, Any]:
        steps = {"trace": found.trace().to_dict()} if trace else {}
        return steps if why is None else steps | {"why": asdict(found.why(why))}

    def fit(**shared: Any) -> bateia.Segmentation:
        found = bateia.cluster(
            table() if output.out and not connection else file,
            k=parse_k(k),
            method=method,
            covariance=covariance,
            min_size=min_size,
            scale=scale,
            weights=parse_weights(weights),
            metric=metric,
            like=like,
            init=parse_init(init),
            restarts=restarts,
            max_iter=max_iter,
            seed=seed,
            scheduler=connection,
            **chosen.given(),
            **outcomes.given(),
            **survey.parsed(),
            **reading.given(),
            **shared,
        )
        found = (unexplained(found) if no_explain else found).rename(names)
        reasons(found)  # a missing row or an impossible trace is refused before the long work
        found.to_dict()  # computes every figure while progress is shown
        return found

    def write(found: bateia.Segmentation, out: Path) -> list[Message]:
        if connection and snapshot:
            from bateia.workflows.scoring import Scoring

            scoring = Scoring(found, options, scores=scores)
            scoring.run_on(connection, file, out, snapshot)
            return style.notes(None) + scoring.score_notes
        own_names = facts_of(found, in_full=False)[0].own_names
        answers, notes = group_columns(found.labels, own_names), list[Message]()
        if scores:
            scored, notes = fitted_scores(found)
            answers = scored.to_dict()
        rows = rows_with_groups(table(), answers, out.suffix, Reading(**options))
        style.see(table())
        return write_batches([rows], out, style) + style.notes(out) + notes

    def show_all(found: bateia.Segmentation, terminal: Terminal) -> None:
        if trace:
            terminal.trace(facts_of_steps(found.trace()).lines())
        show(found, terminal)
        show_fitted_counts(facts_of(found, in_full=True)[1], found.k, terminal)
        if why is not None:
            show_why(why, found.why(why), terminal)

    with connected(scheduler, file, output) as (connection, snapshot):
        unused = [] if output.out else style.notes(None)
        unused += [Message("row_scores.no_effect")] if scores and not output.out else []
        inputs = [file, Path(init) if os.path.exists(os.path.expanduser(init)) else None]
        run(
            inputs,
            output,
            fit,
            write,
            show_all,
            reasons,
            snapshot,
            bool(connection),
            unused,
            plots,
            rehearsal="cluster" if method == AUTO and not connection else None,
        )
