"""The commands: parse, call the library, print."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import bateia
from bateia.cli.flags import (
    BasketFlags,
    ColumnFlags,
    File,
    LookFlags,
    ReadingFlags,
    RunFlags,
    Seed,
    command_line,
    flag,
    parse_k,
    parse_weights,
)
from bateia.cli.terminal import Terminal
from bateia.text import say

if TYPE_CHECKING:
    import polars as pl

Support = Annotated[str | None, flag("min_support")]
Count = Annotated[int | None, flag("min_count")]
Size = Annotated[int | None, flag("max_size")]
Algorithm = Annotated[str, flag("algorithm")]


def inspect(
    file: File,
    /,
    *,
    chosen: ColumnFlags = ColumnFlags(),
    baskets: BasketFlags = BasketFlags(),
    reading: ReadingFlags = ReadingFlags(),
    output: LookFlags = LookFlags(),
) -> None:
    from bateia.cli.views.inspection import show
    from bateia.tables.baskets.loading import BasketReading
    from bateia.workflows import inspection

    options = BasketReading(**baskets.given(), **reading.given())
    found = inspection.inspect(file, options, output.limits(), chosen.columns, chosen.exclude)
    kept = chosen if found.next_command == "cluster" else baskets
    next_command = command_line(
        found.next_command, str(file), *found.next_flags, *kept.retyped(), *reading.retyped()
    )
    terminal = Terminal()
    if output.json:
        terminal.json(found.to_dict() | {"next": next_command})
    else:
        show(found, next_command, terminal)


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
    chosen: ColumnFlags = ColumnFlags(),
    reading: ReadingFlags = ReadingFlags(),
    output: RunFlags = RunFlags(),
) -> None:
    from bateia.cli.views.groups import show
    from bateia.tables.writing import is_csv
    from bateia.workflows.reading import rows_with_groups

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
        found.to_dict()  # computes every figure while progress is shown
        return found

    def rows(found: bateia.Segmentation, out: Path) -> "pl.DataFrame":
        options = replace(reading, categories=None).given()
        return rows_with_groups(file, found.labels, is_csv(out), output.limits(), **options)

    _run(file, output, fit, rows, show)


def itemsets(
    file: File,
    /,
    *,
    min_support: Support = None,
    min_count: Count = None,
    max_size: Size = None,
    algorithm: Algorithm = "auto",
    seed: Seed = 0,
    baskets: BasketFlags = BasketFlags(),
    reading: ReadingFlags = ReadingFlags(),
    output: RunFlags = RunFlags(),
) -> None:
    from bateia.cli.views.mining import show_itemsets

    def mine(**shared: Any) -> bateia.Itemsets:
        return bateia.itemsets(
            file,
            min_support=min_support,
            min_count=min_count,
            max_size=max_size,
            algorithm=algorithm,
            seed=seed,
            **baskets.given(),
            **reading.given(),
            **shared,
        )

    _run(file, output, mine, lambda found, _: found.table, show_itemsets)


def rules(
    file: File,
    /,
    *,
    min_support: Support = None,
    min_count: Count = None,
    min_antecedent_support: Annotated[str | None, flag("min_antecedent_support")] = None,
    min_confidence: Annotated[str | None, flag("min_confidence")] = None,
    min_lift: Annotated[str | None, flag("min_lift")] = None,
    max_size: Size = None,
    max_antecedent: Annotated[int | None, flag("max_antecedent")] = None,
    max_consequent: Annotated[int, flag("max_consequent")] = 1,
    algorithm: Algorithm = "auto",
    seed: Seed = 0,
    baskets: BasketFlags = BasketFlags(),
    reading: ReadingFlags = ReadingFlags(),
    output: RunFlags = RunFlags(),
) -> None:
    from bateia.cli.views.mining import show_rules

    def mine(**shared: Any) -> bateia.Rules:
        return bateia.rules(
            file,
            min_support=min_support,
            min_count=min_count,
            min_antecedent_support=min_antecedent_support,
            min_confidence=min_confidence,
            min_lift=min_lift,
            max_size=max_size,
            max_antecedent=max_antecedent,
            max_consequent=max_consequent,
            algorithm=algorithm,
            seed=seed,
            **baskets.given(),
            **reading.given(),
            **shared,
        )

    _run(file, output, mine, lambda found, _: found.table, show_rules)


def _run(
    file: Path,
    output: RunFlags,
    work: Callable[..., Any],
    rows: Callable[[Any, Path], "pl.DataFrame"],
    show: Callable[[Any, Terminal], None],
) -> None:
    from bateia.tables.writing import check_destination, write_table

    terminal = Terminal()
    out = output.out and output.out.expanduser()
    if out:
        check_destination(out, file.expanduser())
    with terminal.progress():
        found = work(limits=output.limits(), threads=output.threads)
        notes = found.notes
        if out:
            notes += map(str, write_table(rows(found, out), out))
    if output.json:
        terminal.json(found.to_dict() | {"notes": notes})
    else:
        show(found, terminal)
    terminal.notes(notes)
    if out:
        terminal.aside(say("terminal.wrote", path=str(out)))
