"""`bateia sales`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import bateia
from bateia.cli.commands.plotting import PlotFlags
from bateia.cli.commands.running import (
    as_typed,
    check_destinations,
    connected,
    lines_of,
    second_compiler,
)
from bateia.cli.flags import (
    Address,
    BasketFlags,
    File,
    OrderFlags,
    ReadingFlags,
    ResultFlags,
    Seed,
    parse_k,
)
from bateia.cli.terminal import Terminal
from bateia.text import say


@dataclass(frozen=True, kw_only=True)
class PlanFlags(ResultFlags):
    """The flags of a command whose table is a workbook, and whose models go in a folder."""

    out: Annotated[Path | None, Parameter(help=say("sales.out_flag"))] = None
    save: Annotated[Path | None, Parameter(help=say("sales.save_flag"))] = None


def sales(
    file: File,
    /,
    *,
    k: Annotated[str, Parameter(help=say("sales.k_flag"))] = "auto",
    like: Annotated[Path | None, Parameter(help=say("sales.like_flag"))] = None,
    never: Annotated[Path | None, Parameter(help=say("next_flag.never"))] = None,
    seed: Seed = 0,
    scheduler: Address = None,
    baskets: BasketFlags = BasketFlags(),
    orders: OrderFlags = OrderFlags(),
    reading: ReadingFlags = ReadingFlags(),
    output: PlanFlags = PlanFlags(),
    plots: PlotFlags = PlotFlags(),
) -> None:
    """Make a shop's plan from its order export, and print, write or save it."""
    from bateia.cli.views.sales import brief_notes, show
    from bateia.results.sales import facts_of_plan

    terminal = Terminal()
    _check_destinations(output, [file, like, never])
    plots.check([file, like, never], [output.out, output.report])
    options: dict[str, Any] = baskets.given() | orders.given() | reading.given()
    options |= {"k": parse_k(k), "like": like, "seed": seed}
    options["never"] = lines_of(never, output) if never else None
    with (
        connected(scheduler, file, output) as (connection, snapshot),
        terminal.progress(),
        second_compiler(None if connection else "sales", output),
    ):
        limits, threads = output.limits(), output.threads
        shop = bateia.sales(file, scheduler=connection, limits=limits, threads=threads, **options)
        if snapshot:
            snapshot.require_unchanged()
        written, warnings = _write(shop, output)
        drawn, on_plots = plots.write(*(one for one in (shop.segments, shop.rules) if one))
        written, warnings = written + drawn, warnings + on_plots
    notes = shop.notes + warnings
    if output.json:
        terminal.json(shop.to_dict() | {"notes": notes})
    else:
        show(facts_of_plan(shop), terminal, has_files=bool(output.report or output.out))
    terminal.notes(notes if output.json else brief_notes(facts_of_plan(shop)) + warnings)
    terminal.wrote(written)


def _check_destinations(output: PlanFlags, inputs: list[Path | None]) -> None:
    from bateia.results.sales import check_model_folder, check_workbook

    if output.out:
        check_workbook(output.out)
    if output.save:
        check_model_folder(output.save.expanduser())
    check_destinations(replace(output, save=None), inputs)


def _write(shop: "bateia.Sales", output: PlanFlags) -> tuple[list[Path], list[str]]:
    """Write the files that were asked for. Give them, and the notes on which hold ids."""
    from bateia.results.base import set_command

    set_command(shop, as_typed.get())
    written, warnings, has_ids = [], [], shop.columns["customer"] is not None
    if output.report:
        shop.report(output.report)
        written.append(output.report)
    if output.out:
        shop.write(output.out)
        written.append(output.out)
        warnings += [say("sales.workbook_has_ids")] * has_ids
    if output.save:
        written += shop.save(output.save)
        warnings += [say("sales.model_has_ids")] * (has_ids and shop.recommender is not None)
    return written, warnings
